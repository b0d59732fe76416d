// Resources reach a shader by each of the commands that push or bind them, and compressed textures by each path.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr VkShaderStageFlags kStage = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkDescriptorType kTexture = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

void checkPushes(bool extensible) {
  Gpu gpu;
  const Layout pushed = gpu.layout({{0, kStorage, 1, kStage}}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
  VkPipeline pipeline = gpu.computePipeline(pushed, R"(
    layout(push_constant) uniform P { uint a, b; };
    layout(binding = 0) buffer B { uint word; };
    void main() { word += 10 * a + b; })");
  const Buffer words[] = {gpu.buffer({100}), gpu.buffer({200})};
  const VkDescriptorBufferInfo ranges[] = {{words[0].handle, 0, 4}, {words[1].handle, 0, 4}};
  const VkWriteDescriptorSet first{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .descriptorCount = 1,
                                   .descriptorType = kStorage,
                                   .pBufferInfo = ranges};
  const VkDescriptorUpdateTemplateEntry entry{0, 0, 1, kStorage, sizeof ranges[0], sizeof ranges[0]};
  VkDescriptorUpdateTemplate second =
      gpu.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 1, &entry,
                VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, pushed.setLayout, kCompute, pushed.handle, 0});
  const uint32_t constants[] = {1, 2, 3};
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kCompute, pipeline);
    vkCmdPushConstants(commands, pushed.handle, VK_SHADER_STAGE_ALL, 0, 8, constants);
    if (extensible) {
      const VkPushDescriptorSetInfo direct{
          VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_INFO, nullptr, kStage, pushed.handle, 0, 1, &first};
      const VkPushConstantsInfo b{
          VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO, nullptr, pushed.handle, VK_SHADER_STAGE_ALL, 4, 4, &constants[2]};
      const VkPushDescriptorSetWithTemplateInfo templated{
          VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO, nullptr, second, pushed.handle, 0, ranges};
      EXTENSION_FUNCTION(gpu, vkCmdPushDescriptorSet2KHR)(commands, &direct);
      vkCmdDispatch(commands, 1, 1, 1);
      EXTENSION_FUNCTION(gpu, vkCmdPushConstants2KHR)(commands, &b);
      EXTENSION_FUNCTION(gpu, vkCmdPushDescriptorSetWithTemplate2KHR)(commands, &templated);
    } else {
      EXTENSION_FUNCTION(gpu, vkCmdPushDescriptorSetKHR)(commands, kCompute, pushed.handle, 0, 1, &first);
      vkCmdDispatch(commands, 1, 1, 1);
      vkCmdPushConstants(commands, pushed.handle, VK_SHADER_STAGE_ALL, 4, 4, &constants[2]);
      EXTENSION_FUNCTION(gpu, vkCmdPushDescriptorSetWithTemplateKHR)(commands, second, pushed.handle, 0, ranges);
    }
    vkCmdDispatch(commands, 1, 1, 1);
  });
  CHECK(words[0].values() == Words{112});
  CHECK(words[1].values() == Words{213});
}

TEST_CASE("constants and descriptors are pushed, directly and through a template") { checkPushes(false); }
TEST_CASE("constants and descriptors are pushed by the extensible commands") { checkPushes(true); }

/// Two BC1 textures of two plain blocks each: red and green, and blue and white.
struct Compressed : Gpu {
  Image texture(uint32_t left, uint32_t right) {
    const Image made = image(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 8, 4);
    upload(made, buffer({left, 0, right, 0}));
    return made;
  }

  /// Invocation i samples `texture`, an expression of `which`, at u = 0.25 or 1.25. `which` comes from the buffer.
  VkPipelineShaderStageCreateInfo reader(const std::string& declarations, const std::string& texture) {
    return stage(shader::Stage::Compute, "#extension GL_EXT_nonuniform_qualifier : require\n" + declarations + R"(
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer R { uint results[]; };
      void main() {
        uint i = gl_LocalInvocationIndex, which = results[i];
        results[i] = packUnorm4x8(textureLod()" +
                                             texture + ", vec2(0.25 + i / 2, 0.5), 0)); }");
  }

  /// Set 0 is in a descriptor buffer, and set 1 is an embedded sampler.
  void checkDescriptorBuffer(bool extensible) {
    constexpr VkDescriptorSetLayoutCreateFlags kInBuffer = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    const VkDescriptorSetLayout sets[] = {
        layout({{0, kStorage, 1, kStage}, {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 2, kStage}}, kInBuffer).setLayout,
        layout({{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, kStage, &clamping}},
               kInBuffer | VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT)
            .setLayout};
    const Layout both{make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, sets})};
    VkPipeline pipeline = computePipeline(
        both,
        reader("layout(binding = 1) uniform texture2D t[2]; layout(set = 1, binding = 0) uniform sampler s;",
               "nonuniformEXT(sampler2D(t[nonuniformEXT(which)], s))"),
        VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);

    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    vkGetPhysicalDeviceProperties2(physicalDevice, &properties);
    VkDeviceSize setBytes = 0;
    EXTENSION_FUNCTION(*this, vkGetDescriptorSetLayoutSizeEXT)(device, sets[0], &setBytes);
    const VkDeviceSize start = 256;
    const Buffer table = bufferOfBytes(std::vector<std::byte>(start + setBytes), kUsage);
    const auto describe = [&](uint32_t binding, size_t element, VkDescriptorType type, VkDescriptorDataEXT data,
                              size_t size) {
      VkDeviceSize offset = 0;
      EXTENSION_FUNCTION(*this, vkGetDescriptorSetLayoutBindingOffsetEXT)(device, sets[0], binding, &offset);
      REQUIRE(offset + (element + 1) * size <= setBytes);
      const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, type, data};
      EXTENSION_FUNCTION(*this, vkGetDescriptorEXT)(device, &info, size, &table.bytes[start + offset + element * size]);
    };
    const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                           addressOf(results.handle), 16};
    describe(0, 0, kStorage, {.pStorageBuffer = &range}, sizes.robustStorageBufferDescriptorSize);
    for (const size_t i : {0, 1})
      describe(1, i, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, {.pSampledImage = &textures[i]},
               sizes.sampledImageDescriptorSize);

    run([&](VkCommandBuffer commands) {
      const VkDescriptorBufferBindingInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                  addressOf(table.handle), kUsage};
      const uint32_t index = 0;
      vkCmdBindPipeline(commands, kCompute, pipeline);
      EXTENSION_FUNCTION(*this, vkCmdBindDescriptorBuffersEXT)(commands, 1, &info);
      if (extensible) {
        const VkSetDescriptorBufferOffsetsInfoEXT offsets{VK_STRUCTURE_TYPE_SET_DESCRIPTOR_BUFFER_OFFSETS_INFO_EXT,
                                                          nullptr,
                                                          kStage,
                                                          both.handle,
                                                          0,
                                                          1,
                                                          &index,
                                                          &start};
        const VkBindDescriptorBufferEmbeddedSamplersInfoEXT embedded{
            VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_BUFFER_EMBEDDED_SAMPLERS_INFO_EXT, nullptr, kStage, both.handle, 1};
        EXTENSION_FUNCTION(*this, vkCmdSetDescriptorBufferOffsets2EXT)(commands, &offsets);
        EXTENSION_FUNCTION(*this, vkCmdBindDescriptorBufferEmbeddedSamplers2EXT)(commands, &embedded);
      } else {
        EXTENSION_FUNCTION(*this, vkCmdSetDescriptorBufferOffsetsEXT)(commands, kCompute, both.handle, 0, 1, &index,
                                                                      &start);
        EXTENSION_FUNCTION(*this, vkCmdBindDescriptorBufferEmbeddedSamplersEXT)(commands, kCompute, both.handle, 1);
      }
      vkCmdDispatch(commands, 1, 1, 1);
    });
    CHECK(results.values() == expected);
  }

  VkSampler clamping =
      make(vkCreateSampler, vkDestroySampler,
           {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
  VkDescriptorImageInfo textures[2] = {{clamping, texture(0xf800, 0x07e0).view, kGeneral},
                                       {clamping, texture(0x001f, 0xffff).view, kGeneral}};
  Buffer results = buffer({1, 0, 0, 1});
  Words expected{0xffff0000, 0xff0000ff, 0xff00ff00, 0xffffffff};
};

TEST_CASE_FIXTURE(Compressed, "compressed textures are sampled through an index that is known only at run time") {
  const Layout array = layout({{0, kStorage, 1, kStage}, {1, kTexture, 2, kStage}}, 0);
  VkDescriptorSet set = setOf(array, {results});
  const VkWriteDescriptorSet both{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, 0, 2, kTexture, textures};
  vkUpdateDescriptorSets(device, 1, &both, 0, nullptr);
  runCompute(computePipeline(array, reader("layout(binding = 1) uniform sampler2D t[2];", "t[nonuniformEXT(which)]")),
             array, set);
  CHECK(results.values() == expected);
}

TEST_CASE_FIXTURE(Compressed, "compressed textures are sampled through a descriptor buffer and an embedded sampler") {
  checkDescriptorBuffer(false);
}

TEST_CASE_FIXTURE(Compressed, "a descriptor buffer and an embedded sampler are bound by the extensible commands") {
  checkDescriptorBuffer(true);
}

}  // namespace
}  // namespace lanewise::test
