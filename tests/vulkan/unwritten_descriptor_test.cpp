// Checking mode reports a descriptor that was never written, and otherwise it acts as the null descriptor.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

constexpr VkDescriptorType kSampler = VK_DESCRIPTOR_TYPE_SAMPLER;
constexpr VkDescriptorType kSampled = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
constexpr VkDescriptorType kInline = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;

/// A descriptor of binding 1, and an expression that uses it.
struct Use {
  VkDescriptorType type;
  const char* declaration;
  const char* expression;
  const char* kind;
};

constexpr Use kWord{kStorage, ") buffer B { uint word; }", "word", "a buffer"};
constexpr Use kBlock{kInline, ") uniform B { uint word; }", "word", "a buffer"};
constexpr Use kUses[] = {
    kWord,
    kBlock,
    {kStorage, ") buffer B { uint words[]; }", "atomicAdd(words[0], 1)", "a buffer"},
    {kStorage, ") buffer B { uint words[]; }", "words.length()", "a buffer"},
    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, ") buffer B { uint word; }", "word", "a buffer"},
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, ") uniform B { uint word; }", "word", "a buffer"},
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, ") uniform B { uint word; }", "word", "a buffer"},
    {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, ") uniform usamplerBuffer t", "texelFetch(t, 0).x", "a texel buffer"},
    {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, ", r32ui) uniform uimageBuffer t", "imageLoad(t, 0).x", "a texel buffer"},
    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, ", r32ui) uniform uimage2D t", "imageAtomicAdd(t, ivec2(0), 1u)", "an image"},
    {kSampled, ") uniform texture2D t", "textureSize(t, 0).x", "an image"},
    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, ") uniform usampler2D t", "textureLod(t, vec2(0), 0).x", "an image"},
    {kSampler, ") uniform sampler s", "textureLod(usampler2D(known, s), vec2(0), 0).x", "a sampler"},
};

/// Binding 0 takes the result, binding 1 is under test, and binding 2 is the null view.
struct Checked : Gpu {
  explicit Checked(const char* checks = "1") : Gpu({{"LANEWISE_CHECK", checks}}, false) {}

  void prepare(const Use& use, uint32_t count = 1, VkDescriptorSetLayoutCreateFlags flags = 0) {
    type = use.type;
    sets = layout({{0, kStorage, 1, VK_SHADER_STAGE_ALL},
                   {1, type, type == kInline ? 4 : count, VK_SHADER_STAGE_ALL},
                   {2, kSampled, 1, VK_SHADER_STAGE_ALL}},
                  flags);
    // Each place reports once for a device, so every module differs.
    pipeline = computePipeline(sets, std::string(R"(
      #extension GL_EXT_samplerless_texture_functions : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) buffer R { uint result; uint index; uint serial)") +
                                         std::to_string(++serial) + R"(; };
      layout(binding = 2) uniform utexture2D known;
      layout(binding = 1)" + use.declaration +
                                         "; void main() { result = " + use.expression + "; }");
  }

  VkDescriptorSet complete(VkDescriptorSet set) {
    write(set, 0, kStorage, VkDescriptorBufferInfo{results.handle, 0, VK_WHOLE_SIZE});
    write(set, 2, kSampled, VkDescriptorImageInfo{});
    return set;
  }
  VkDescriptorSet makeSet() { return complete(allocateSet(sets)); }

  /// Writes the null descriptor, or else a sampler or zeros.
  void fill(VkDescriptorSet set, uint32_t element = 0) {
    const uint32_t zero = 0;
    const VkWriteDescriptorSetInlineUniformBlock bytes{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                                                       nullptr, 4, &zero};
    const VkDescriptorImageInfo image{sampler};
    const VkDescriptorBufferInfo range{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    VkBufferView view = VK_NULL_HANDLE;
    const VkWriteDescriptorSet update{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &bytes, set, 1, element, elements(), type, &image, &range, &view};
    vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
  }

  void copy(VkDescriptorSet from, VkDescriptorSet to) const {
    const VkCopyDescriptorSet info{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, from, 1, 0, to, 1, 0, elements()};
    vkUpdateDescriptorSets(device, 0, nullptr, 1, &info);
  }

  uint32_t elements() const { return type == kInline ? 4 : 1; }

  /// All the reports of one dispatch, each on a line and without its place.
  std::string reportsAfter(const Recorder& bind) {
    run([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kCompute, pipeline);
      bind(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    std::string all;
    for (const std::string& message : takeMessages()) {
      all += message.substr(message.find(": ", message.find("compute shader")) + 2) + "\n";
    }
    return all;
  }

  std::string reportsWith(VkDescriptorSet set) {
    const bool isDynamic =
        type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const uint32_t offset = 0;
    return reportsAfter([&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kCompute, sets.handle, 0, 1, &set, isDynamic ? 1 : 0, &offset);
    });
  }

  Buffer results = buffer({7, 0, 0});
  VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
  VkDescriptorType type = kStorage;
  Layout sets;
  VkPipeline pipeline = VK_NULL_HANDLE;
  uint32_t serial = 0;
};

std::string reportOf(const std::string& kind, uint32_t element = 0) {
  return "unwritten descriptor: it uses " + kind + " descriptor that was never written, element " +
         std::to_string(element) + " in binding 1 of set 0, in invocation (0, 0, 0)\n";
}

TEST_CASE_FIXTURE(Checked, "an unwritten descriptor of any type is reported, and a written null one is not") {
  for (const Use& use : kUses) {
    INFO(use.type, ": ", std::string(use.expression));
    prepare(use);
    VkDescriptorSet written = makeSet();
    fill(written);
    CHECK(reportsWith(written) == "");
    CHECK(reportsWith(makeSet()) == reportOf(use.kind));
  }
}

TEST_CASE_FIXTURE(Checked, "a copy of a descriptor is unwritten just if its source is") {
  for (const Use& use : kUses) {
    INFO(use.type, ": ", std::string(use.expression));
    prepare(use);
    VkDescriptorSet written = makeSet();
    VkDescriptorSet target = makeSet();
    fill(written);
    copy(written, target);
    CHECK(reportsWith(target) == "");
    copy(makeSet(), target);
    CHECK(reportsWith(target) == reportOf(use.kind));
  }
}

TEST_CASE("outside checking mode an unwritten descriptor reads as zero") {
  Checked gpu("0");
  for (const Use& use : kUses) {
    gpu.prepare(use);
    gpu.results.bytes[0] = std::byte{7};
    CHECK(gpu.reportsWith(gpu.makeSet()) == "");
    CHECK(gpu.results.values()[0] == 0);
  }
}

TEST_CASE_FIXTURE(Checked, "of a partly written array, only an element that is accessed is reported") {
  for (const Use& use :
       {Use{kStorage, ") buffer B { uint word; } all[]", "index < 9 ? all[index].word + 1 : all[0].word + 2",
            "a buffer"},
        Use{kSampled, ") uniform utexture2D all[]", "texelFetch(all[index], ivec2(0), 0).x", "an image"}}) {
    prepare(use, 4);
    VkDescriptorSet set = makeSet();
    fill(set, 2);
    results.bytes[4] = std::byte{2};
    CHECK(reportsWith(set) == "");
    results.bytes[4] = std::byte{3};
    CHECK(reportsWith(set) == reportOf(use.kind, 3));
  }
}

TEST_CASE_FIXTURE(Checked, "a set from a pool that was reset has none of the earlier descriptors") {
  prepare(kWord);
  const std::vector<VkDescriptorPoolSize> sizes{{kStorage, 2}, {kSampled, 1}};
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                         &sets.setLayout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  REQUIRE_VK(vkAllocateDescriptorSets(device, &info, &set));
  fill(complete(set));
  CHECK(reportsWith(set) == "");
  REQUIRE_VK(vkResetDescriptorPool(device, pool, 0));
  REQUIRE_VK(vkAllocateDescriptorSets(device, &info, &set));
  CHECK(reportsWith(complete(set)) == reportOf("a buffer"));
}

TEST_CASE_FIXTURE(Checked, "a descriptor that was not pushed, or only with another layout, is reported") {
  constexpr VkDescriptorSetLayoutCreateFlags kPush = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  const auto push = [&](VkCommandBuffer commands, const Layout& with, uint32_t binding) {
    const VkDescriptorBufferInfo range{results.handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet update{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, binding, 0, 1,
                                      with.bindings[binding].descriptorType,  nullptr, &range};
    EXTENSION_FUNCTION(*this, vkCmdPushDescriptorSetKHR)(commands, kCompute, with.handle, 0, 1, &update);
  };
  const auto reportsAfterPushing = [&](const Layout* earlier) {
    return reportsAfter([&](VkCommandBuffer commands) {
      if (earlier != nullptr) push(commands, *earlier, 1);
      push(commands, sets, 0);
    });
  };
  prepare({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kBlock.declaration, "word"}, 1, kPush);
  const Layout other = sets;
  CHECK(reportsAfterPushing(&other) == "");
  CHECK(reportsAfterPushing(nullptr) == reportOf("a buffer"));
  prepare(kWord, 1, kPush);
  CHECK(reportsAfterPushing(&other) == reportOf("a buffer"));
}

TEST_CASE_FIXTURE(Checked, "a descriptor buffer's zeros are reported, and its null descriptors are not") {
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  for (const Use& use : {kWord, kUses[7], kUses[10]}) {
    prepare(use, 1, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    const auto reportsOfTable = [&](bool writesNull) {
      const Buffer table = bufferOfBytes(std::vector<std::byte>(1024), kUsage);
      const auto describe = [&](uint32_t binding, const VkDescriptorAddressInfoEXT* range) {
        VkDeviceSize offset = 0;
        EXTENSION_FUNCTION(*this, vkGetDescriptorSetLayoutBindingOffsetEXT)(device, sets.setLayout, binding, &offset);
        const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                          nullptr,
                                          sets.bindings[binding].descriptorType,
                                          {.pStorageBuffer = range}};
        EXTENSION_FUNCTION(*this, vkGetDescriptorEXT)(device, &info, 256, &table.bytes[offset]);
      };
      const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                             addressOf(results.handle), 12};
      describe(0, &range);
      if (writesNull) describe(1, nullptr);
      return reportsAfter([&](VkCommandBuffer commands) {
        const VkDescriptorBufferBindingInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                    addressOf(table.handle), kUsage};
        const uint32_t first = 0;
        const VkDeviceSize start = 0;
        EXTENSION_FUNCTION(*this, vkCmdBindDescriptorBuffersEXT)(commands, 1, &info);
        EXTENSION_FUNCTION(*this, vkCmdSetDescriptorBufferOffsetsEXT)(commands, kCompute, sets.handle, 0, 1, &first,
                                                                      &start);
      });
    };
    CHECK(reportsOfTable(true) == "");
    CHECK(reportsOfTable(false) == reportOf(use.kind));
  }
}

TEST_CASE_FIXTURE(Checked, "an input attachment of a set that is not bound is reported") {
  const Targets pixel({image(VK_FORMAT_R32_UINT, 1, 1)});
  VkPipeline reads =
      graphicsPipeline(*this, layout({VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT}), pixel, {.fragmentShader = R"(
    layout(binding = 0, input_attachment_index = 0) uniform usubpassInput earlier;
    layout(location = 0) out uint color;
    void main() { color = subpassLoad(earlier).x; })"});
  draw(*this, pixel, reads, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
  const std::vector<std::string> reports = takeMessages();
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].ends_with("never written, element 0 in binding 0 of set 0, in the fragment at (0, 0)"));
}

}  // namespace
}  // namespace lanewise::test
