// With a timeout, a shader that never ends loses the device, which can then be taken apart.
#include "tests/vulkan/fixture/drawing.h"
#include "tests/wsi/chain.h"

namespace lanewise::test {
namespace {

const std::string kWord = "layout(binding = 0) buffer B { uint word; };";
/// Only even numbers follow 0.
const std::string kSpin = "uint x = word; while (x != 1) x = x * 3 + 2; word = x;";

struct Impatient : Gpu {
  explicit Impatient(const char* tier, const char* timeout = "0.05")
      : Gpu({{"LANEWISE_TIMEOUT", timeout}, {"LANEWISE_TIER", tier}, {"LANEWISE_THREADS", "3"}}, false) {}

  VkPipeline named(const char* name, const std::string& glsl) {
    const VkPipelineShaderStageCreateInfo shader = stage(shader::Stage::Compute, glsl);
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_SHADER_MODULE, reinterpret_cast<uint64_t>(shader.module),
                                             name};
    EXTENSION_FUNCTION(*this, vkSetDebugUtilsObjectNameEXT)(device, &info);
    return computePipeline(one, shader);
  }

  /// Returns the driver's one message.
  std::string loseDevice(const Recorder& recorder) {
    VkFence done = fence();
    submit(record(recorder), done);
    CHECK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
    CHECK(vkDeviceWaitIdle(device) == VK_ERROR_DEVICE_LOST);
    const std::vector<std::string> messages = takeMessages();
    REQUIRE(messages.size() == 1);
    return messages[0];
  }

  Layout one = layout({kStorage});
  Buffer word = buffer({0});
  VkDescriptorSet set = setOf(one, {word});
};

TEST_CASE("an endless compute shader is stopped and named, in every tier") {
  const std::string endless[] = {
      "void main() {" + kSpin + "}",
      "layout(local_size_x = 100) in; void main() { if (gl_LocalInvocationIndex == 70) {" + kSpin + "} }",
      "layout(local_size_x = 256) in; void main() { while (atomicOr(word, 0) == 0) barrier(); }",
      // Nothing uses what these compute.
      "void main() { uint x = word; while (x != 1) x = x * 3 + 2; }", "void main() { while (word == 0) {} word = 2; }",
      // No one loop is long.
      R"(#define R(i) for (uint i = word; i < 200; ++i)
         void main() { R(a) R(b) R(c) R(d) R(e) R(f) atomicAnd(word, 1); })"};
  for (const char* tier : {"auto", "interpreter", "quick", "compiler"}) {
    for (const std::string& glsl : endless) {
      INFO(tier, ": ", glsl);
      Impatient gpu(tier);
      VkPipeline pipeline = gpu.named("100% {busy}", kWord + "\n" + glsl);
      CHECK(gpu.loseDevice([&](VkCommandBuffer commands) {
        bindWithSet(commands, kCompute, pipeline, gpu.one, gpu.set);
        vkCmdDispatch(commands, 1000, 1, 1);
      }) == "compute shader \"100% {busy}\" was stopped, since it had not ended after 0.05 s");
    }
  }
}

TEST_CASE("so is an endless vertex or fragment shader") {
  const std::string endless = kWord + "void main() {" + kSpin + "}";
  for (const auto& [stage, state] : {std::pair("vertex shader", PipelineState{.vertexShader = endless}),
                                     std::pair("fragment shader", PipelineState{.fragmentShader = endless})}) {
    Impatient gpu("auto");
    const Targets targets({gpu.image(VK_FORMAT_R32_UINT, 300, 300)});
    VkPipeline pipeline = graphicsPipeline(gpu, gpu.one, targets, state);
    const std::string message = gpu.loseDevice([&](VkCommandBuffer commands) {
      targets.begin(commands);
      bindWithSet(commands, kGraphics, pipeline, gpu.one, gpu.set);
      vkCmdDraw(commands, 3, 5000, 0, 0);
      vkCmdEndRendering(commands);
    });
    CHECK_MESSAGE(message.starts_with(stage), message);
  }
}

TEST_CASE("once the device is lost, every wait, submission and presentation says so") {
  constexpr VkResult kLost = VK_ERROR_DEVICE_LOST;
  Impatient gpu("auto");
  Chain chain(gpu, headlessSurface(gpu));
  chain.resize({4, 4});
  REQUIRE_VK(chain.prepare(0));
  VkPipeline pipeline = gpu.named("endless", kWord + "void main() {" + kSpin + "}");
  VkQueryPool pool = gpu.queryPool(VK_QUERY_TYPE_TIMESTAMP, 1);
  gpu.loseDevice([&](VkCommandBuffer commands) {
    bindWithSet(commands, kCompute, pipeline, gpu.one, gpu.set);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
  });

  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore timeline =
      gpu.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
  const uint64_t never = 1;
  const VkSemaphoreWaitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &never};
  uint32_t time = 0;
  CHECK(vkWaitSemaphores(gpu.device, &wait, UINT64_MAX) == kLost);
  CHECK(vkGetQueryPoolResults(gpu.device, pool, 0, 1, 4, &time, 4, VK_QUERY_RESULT_WAIT_BIT) == kLost);
  CHECK(vkGetFenceStatus(gpu.device, gpu.fence()) == kLost);
  CHECK(vkQueueWaitIdle(gpu.queue) == kLost);
  CHECK(vkQueueSubmit(gpu.queue, 0, nullptr, VK_NULL_HANDLE) == kLost);
  CHECK(chain.prepare(0) == kLost);
  CHECK(chain.present() == kLost);
}

TEST_CASE("a long loop runs to its end, with no timeout and within one") {
  constexpr uint32_t kIterations = 20'000'000;
  uint32_t expected = 0;
  for (uint32_t i = 0; i < kIterations; ++i) expected = expected * 3 + i;
  for (const char* timeout : {"0", "600"}) {
    Impatient gpu("auto", timeout);
    VkPipeline pipeline = gpu.named(
        "long", kWord + "void main() { uint x = word; for (uint i = 0; i < 20000000; ++i) x = x * 3 + i; word = x; }");
    gpu.runCompute(pipeline, gpu.one, gpu.set);
    CHECK(gpu.word.values() == Words{expected});
  }
}

}  // namespace
}  // namespace lanewise::test
