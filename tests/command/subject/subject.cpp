// A Vulkan program for programs_test.cpp to capture. Each test case is a way to run it, and the variable FAULT plants a
// fault. The validation layer lies below the capture layer, so a mistake of that one fails the program.
#include <unistd.h>

#include <csignal>

#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

bool hasFault(std::string_view name) { return std::getenv("FAULT") != nullptr && std::getenv("FAULT") == name; }

struct Subject : Gpu {
  void labelled(VkCommandBuffer commands, const char* text, const Recorder& recorder) {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, text};
    CALL_EXTENSION(vkCmdBeginDebugUtilsLabelEXT, commands, &label);
    recorder(commands);
    CALL_EXTENSION(vkCmdEndDebugUtilsLabelEXT, commands);
    barrier(commands);
  }

  void name(VkObjectType type, const void* handle, const char* text) {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type,
                                             reinterpret_cast<uint64_t>(handle), text};
    REQUIRE_VK(CALL_EXTENSION(vkSetDebugUtilsObjectNameEXT, device, &info));
  }

  // Adds a pushed number to each of four words.
  const std::string kAdd = R"(
    layout(local_size_x = 4) in;
    layout(push_constant) uniform Push { uint more; };
    layout(binding = 0) buffer Words { uint words[]; };
    void main() { words[gl_GlobalInvocationID.x] += more; })";

  void add(VkCommandBuffer commands, const Layout& sets, uint32_t more) {
    vkCmdPushConstants(commands, sets.handle, VK_SHADER_STAGE_ALL, 0, sizeof more, &more);
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
  }
};

// A dispatch fills a palette, one pass paints with it, and another inverts that picture.
TEST_CASE_FIXTURE(Subject, "scene") {
  const Buffer palette = buffer(std::vector<float>(64));
  const Image painted = image(VK_FORMAT_R8G8B8A8_UNORM, 64, 48), inverted = image(VK_FORMAT_R8G8B8A8_UNORM, 64, 48);
  name(VK_OBJECT_TYPE_IMAGE, painted.handle, "<img src=x>");
  const Layout storage = layout({kStorage}), sampled = layout({VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE});
  VkDescriptorSet colors = setOf(storage, {palette}), picture = allocateSet(sampled);
  write(picture, 0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, painted.view, kGeneral});
  VkPipeline fill = computePipeline(storage, R"(
    layout(local_size_x = 64) in;
    layout(push_constant) uniform Push { float shift; };
    layout(binding = 0) buffer Palette { float shades[]; };
    void main() { shades[gl_LocalInvocationIndex] = gl_LocalInvocationIndex / 64.0 + shift; })");
  const Targets first({painted}), second({inverted});
  VkPipeline paint = graphicsPipeline(*this, storage, first,
                                      {.fragmentShader = std::string(R"(
    layout(binding = 0) readonly buffer Palette { float shades[]; };
    layout(location = 0) out vec4 color;
    void main() { color = vec4(shades[uint(gl_FragCoord.x)], )") +
                                                         (hasFault("shader") ? "0.4" : "0.2") + ", 0, 1); }"});
  name(VK_OBJECT_TYPE_PIPELINE, paint, "paint\033[2J");
  VkPipeline invert = graphicsPipeline(*this, sampled, second, {.fragmentShader = R"(
    #extension GL_EXT_samplerless_texture_functions : require
    layout(binding = 0) uniform texture2D picture;
    layout(location = 0) out vec4 color;
    void main() { color = 1 - texelFetch(picture, ivec2(gl_FragCoord.xy), 0); })"});

  const auto pass = [](const Targets& targets, VkPipeline pipeline, const Layout& sets, VkDescriptorSet set) {
    return [=, &targets, &sets](VkCommandBuffer commands) {
      targets.begin(commands);
      bindWithSet(commands, kGraphics, pipeline, sets, set);
      vkCmdDraw(commands, 3, 1, 0, 0);
      vkCmdEndRendering(commands);
    };
  };
  run([&](VkCommandBuffer commands) {
    labelled(commands, "Palette", [&](VkCommandBuffer) {
      const float shift = hasFault("chance") ? static_cast<float>(getpid()) * 1000 * (getpid() % 2 * 2 - 1) : 0;
      bindWithSet(commands, kCompute, fill, storage, colors);
      vkCmdPushConstants(commands, storage.handle, VK_SHADER_STAGE_ALL, 0, sizeof shift, &shift);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    if (hasFault("detour")) labelled(commands, "Detour", pass(second, paint, storage, colors));
    labelled(commands, "<script>Paint</script> & \"more\"", pass(first, paint, storage, colors));
  });
  if (hasFault("crash")) raise(SIGKILL);
  if (hasFault("hang")) {
    VkPipeline endless =
        computePipeline(storage, "layout(binding = 0) coherent buffer B { uint x; }; void main() { while (x != 1); }");
    run([&](VkCommandBuffer commands) {
      labelled(commands, "Endless", [&](VkCommandBuffer) {
        bindWithSet(commands, kCompute, endless, storage, colors);
        vkCmdDispatch(commands, 1, 1, 1);
      });
    });
  }
  run([&](VkCommandBuffer commands) { labelled(commands, "Invert", pass(second, invert, sampled, picture)); });
  if (std::getenv("FAULT") == nullptr) CHECK(read(inverted)[0] == 0x00FFCCFF);
}

// Steps 1 to 4 each reach their buffer in another way, and the fifth writes a storage image.
TEST_CASE_FIXTURE(Subject, "bindings") {
  const Buffer data = buffer(Words(128, 5));
  const VkDescriptorBufferInfo four{data.handle, 0, 16};
  const uint32_t wrong = hasFault("values") ? 1000 : 0;

  const Layout dynamic = layout({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC});
  VkDescriptorSet written = allocateSet(dynamic), copied = allocateSet(dynamic);
  write(written, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, four);
  const VkCopyDescriptorSet copy{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written, 0, 0, copied, 0, 0, 1};
  vkUpdateDescriptorSets(device, 0, nullptr, 1, &copy);
  VkPipeline offsetPipeline = computePipeline(dynamic, kAdd);
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  VkCommandBuffer secondary = record(
      [&](VkCommandBuffer commands) {
        const uint32_t offset = 256;
        vkCmdBindPipeline(commands, kCompute, offsetPipeline);
        vkCmdBindDescriptorSets(commands, kCompute, dynamic.handle, 0, 1, &copied, 1, &offset);
        add(commands, dynamic, 1 + wrong);
      },
      &nothing);

  const Layout pushed =
      layout({{0, kStorage, 1, VK_SHADER_STAGE_ALL}}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT);
  VkPipeline pushPipeline = computePipeline(pushed, kAdd);
  const VkDescriptorUpdateTemplateEntry entry{0, 0, 1, kStorage};
  VkDescriptorUpdateTemplate entries =
      make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 1, &entry,
            VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS, VK_NULL_HANDLE, kCompute, pushed.handle});
  Layout shortLived = pushed;
  const VkPipelineLayoutCreateInfo alike{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &pushed.setLayout, 1, &kPushConstants};
  REQUIRE_VK(vkCreatePipelineLayout(device, &alike, nullptr, &shortLived.handle));

  const Image picture = image(VK_FORMAT_R32_UINT, 2, 2);
  const Layout storage = layout({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  VkDescriptorSet pictureSet = allocateSet(storage);
  write(pictureSet, 0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, picture.view, kGeneral});
  VkPipeline store = computePipeline(storage, R"(
    layout(push_constant) uniform Push { uint value; };
    layout(binding = 0, r32ui) uniform uimage2D picture;
    void main() { imageStore(picture, ivec2(1), uvec4(value)); })");
  // What a step leaves alone may differ.
  upload(picture, buffer(Words(4, getpid())));

  VkCommandBuffer all = record([&](VkCommandBuffer commands) {
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdBindPipeline(commands, kCompute, pushPipeline);
    const VkWriteDescriptorSet one{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, {}, 0, 0, 1, kStorage, nullptr, &four};
    CALL_EXTENSION(vkCmdPushDescriptorSetKHR, commands, kCompute, pushed.handle, 0, 1, &one);
    add(commands, pushed, 10 + wrong);
    const VkDescriptorBufferInfo others{data.handle, 128, 16};
    CALL_EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR, commands, entries, pushed.handle, 0, &others);
    add(commands, pushed, 20 + wrong);
    add(commands, shortLived, 300 + wrong);
    bindWithSet(commands, kCompute, store, storage, pictureSet);
    add(commands, storage, 7 + wrong);
  });
  vkDestroyPipelineLayout(device, shortLived.handle, nullptr);
  submit(all);
  REQUIRE_VK(vkQueueWaitIdle(queue));
  // Under a comparison, these hold even with the fault, since each output is replaced.
  const Words words = data.values();
  CHECK(Words{words[0], words[32], words[64], words[4], read(picture)[3]} == Words{15, 325, 6, 5, 7});
}

TEST_CASE_FIXTURE(Subject, "late signal") {
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore semaphore =
      make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
  const Buffer data = buffer(Words(4));
  const Layout sets = layout({kStorage});
  VkPipeline pipeline = computePipeline(sets, kAdd);
  VkDescriptorSet set = setOf(sets, {data});
  const VkCommandBufferSubmitInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           record([&](VkCommandBuffer target) {
                                             bindWithSet(target, kCompute, pipeline, sets, set);
                                             add(target, sets, 3);
                                           })};
  const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, 1,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &commands};
  VkFence done = fence();
  REQUIRE_VK(vkQueueSubmit2(queue, 1, &batch, done));
  const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 1};
  REQUIRE_VK(vkSignalSemaphore(device, &signal));
  REQUIRE_VK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX));
  CHECK(data.values() == Words(4, 3));
}

// Unlabelled dispatches with outputs of one size, which only their shaders tell apart.
TEST_CASE_FIXTURE(Subject, "alike") {
  const Layout sets = layout({kStorage});
  const auto fill = [&](VkCommandBuffer commands, const Buffer& target, const std::string& values) {
    VkPipeline pipeline = computePipeline(
        sets, "layout(binding = 0) buffer B { vec4 v[]; }; void main() { v[0] = vec4(" + values + "); }");
    bindWithSet(commands, kCompute, pipeline, sets, setOf(sets, {target}));
    vkCmdDispatch(commands, 1, 1, 1);
  };
  const Buffer first = buffer(Words(4)), second = buffer(Words(4)), third = buffer(Words(4));
  run([&](VkCommandBuffer commands) {
    if (hasFault("extra")) fill(commands, first, "9");
    fill(commands, second, hasFault("near") ? "1.0005" : "1");
    fill(commands, third, hasFault("beside a sentinel") ? "3e38, -1e4, 2, -1000" : "3e38, -1e4, 2, 3");
  });
  CHECK(first.values<float>()[0] == (hasFault("extra") ? 9 : 0));
}

// A pass stores four samples of a format with ten bits, and a command resolves them.
TEST_CASE_FIXTURE(Subject, "resolve") {
  constexpr VkFormat kFormat = VK_FORMAT_A2B10G10R10_UNORM_PACK32;
  const Image samples = image(kFormat, 256, 256, {.samples = VK_SAMPLE_COUNT_4_BIT}), plain = image(kFormat, 256, 256);
  const Targets targets({samples});
  const std::string red = hasFault("patch")       ? "max(at.x, at.y) < 20 ? 1 : 0.5"
                          : hasFault("scattered") ? "at.x % 16 + at.y % 16 == 0 ? 1 : 0.5"
                          : hasFault("lighter")   ? "at.x % 8 + at.y % 16 == 0 ? 1 : 0.5"
                          : hasFault("noisy")     ? "at.x % 8 + at.y % 16 == 0 ? at.x / 8 % 2 : 0.5"
                          : hasFault("rounding")  ? "0.503"
                                                  : "0.5";
  PipelineState state{.fragmentShader =
                          "layout(location = 0) out vec4 color;"
                          "void main() { ivec2 at = ivec2(gl_FragCoord); color = vec4(" +
                          red + ", 0, 0, 1); }"};
  state.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  VkPipeline pipeline = graphicsPipeline(*this, layout({kStorage}), targets, state);
  run([&](VkCommandBuffer commands) {
    targets.begin(commands);
    vkCmdBindPipeline(commands, kGraphics, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    barrier(commands);
    const VkImageSubresourceLayers color{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageResolve whole{color, {}, color, {}, {256, 256, 1}};
    vkCmdResolveImage(commands, samples.handle, kGeneral, plain.handle, kGeneral, 1, &whole);
  });
}

TEST_CASE("addresses") {
  Gpu gpu({}, false);
  const Layout sets = gpu.layout({kStorage});
  VkPipeline pipeline =
      gpu.computePipeline(sets, "layout(binding = 0) buffer B { uint x; }; void main() { atomicAdd(x, 1); }");
  const Buffer sum = gpu.buffer(Words(1)), counts = gpu.buffer(Words{hasFault("count") ? 4U : 3U, 1, 1});
  const VkDispatchIndirect2InfoKHR info{
      VK_STRUCTURE_TYPE_DISPATCH_INDIRECT_2_INFO_KHR, nullptr, {gpu.addressOf(counts.handle), counts.bytes.size()}};
  gpu.run([&](VkCommandBuffer commands) {
    bindWithSet(commands, kCompute, pipeline, sets, gpu.setOf(sets, {sum}));
    DEVICE_FUNCTION(gpu, vkCmdDispatchIndirect2KHR)(commands, &info);
  });
  CHECK(sum.values() == Words{3});
}

// Each dispatch leaves 256 KiB that no earlier one did, and the program never ends.
TEST_CASE_FIXTURE(Subject, "endless") {
  const Layout sets = layout({kStorage});
  VkPipeline pipeline = computePipeline(sets, kAdd);
  VkDescriptorSet set = setOf(sets, {buffer(Words(1 << 16))});
  while (true) {
    run([&](VkCommandBuffer commands) {
      bindWithSet(commands, kCompute, pipeline, sets, set);
      add(commands, sets, hasFault("repeats") ? 0 : 1);
    });
  }
}

}  // namespace
}  // namespace lanewise::test
