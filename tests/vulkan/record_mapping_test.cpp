// Descriptor heap mappings whose source is a shader record.
#include <array>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr const char* kShader = R"(
  #extension GL_EXT_ray_tracing : require
  layout(binding = 0) buffer AtAddress { uint results[]; };
  layout(binding = 1) uniform InRecord { uint inRecord; };
  layout(binding = 2) buffer InHeap { uint inHeap; };
  void main() {
    results[0] = inRecord;
    results[1] = inHeap;
  })";

VkDescriptorSetAndBindingMappingEXT mapping(uint32_t binding, VkDescriptorMappingSourceEXT source,
                                            const VkDescriptorMappingSourceDataEXT& data) {
  return {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
          nullptr,
          0,
          binding,
          1,
          VK_SPIRV_RESOURCE_TYPE_ALL_EXT,
          source,
          data};
}

VkPipeline makePipeline(Gpu& gpu) {
  const std::array mappings{
      mapping(0, VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT, {.shaderRecordAddressOffset = 8}),
      mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_DATA_EXT, {.shaderRecordDataOffset = 16}),
      mapping(2, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_SHADER_RECORD_INDEX_EXT,
              {.shaderRecordIndex = {.heapOffset = 16, .shaderRecordOffset = 4, .heapIndexStride = 32}})};
  const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
      VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, countOf(mappings),
      mappings.data()};
  VkPipelineShaderStageCreateInfo stage = gpu.stage(shader::Stage::RayGeneration, kShader);
  stage.pNext = &mapped;
  const VkRayTracingShaderGroupCreateInfoKHR group{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                   .closestHitShader = VK_SHADER_UNUSED_KHR,
                                                   .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                   .intersectionShader = VK_SHADER_UNUSED_KHR};
  const VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                               VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
  const VkRayTracingPipelineCreateInfoKHR info{
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, &flags, 0, 1, &stage, 1, &group, 1};
  VkPipeline pipeline = VK_NULL_HANDLE;
  REQUIRE_VK(DEVICE_FUNCTION(gpu, vkCreateRayTracingPipelinesKHR)(gpu.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
                                                                  nullptr, &pipeline));
  return gpu.own(vkDestroyPipeline, pipeline);
}

TEST_CASE_FIXTURE(Gpu, "a shader record can hold a buffer's address, its contents, or the index of its descriptor") {
  const Buffer results = buffer(Words(2));
  const Buffer heap = bufferOfBytes(std::vector<std::byte>(256), VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
  const VkDeviceAddressRangeEXT range{addressOf(buffer(Words{77}).handle), 4};
  const VkResourceDescriptorInfoEXT descriptor{
      VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, nullptr, kStorage, {.pAddressRange = &range}};
  const VkHostAddressRangeEXT target{&heap.bytes[16 + 3 * 32], 32};
  REQUIRE_VK(CALL_EXTENSION(vkWriteResourceDescriptorsEXT, device, 1, &descriptor, &target));

  VkPipeline pipeline = makePipeline(*this);
  struct {
    std::array<std::byte, 32> handle;
    uint32_t unused;
    uint32_t index;
    VkDeviceAddress address;
    std::array<uint32_t, 4> contents;
  } record{{}, 0, 3, addressOf(results.handle), {55}};
  REQUIRE_VK(CALL_EXTENSION(vkGetRayTracingShaderGroupHandlesKHR, device, pipeline, 0, 1, record.handle.size(),
                            record.handle.data()));
  const Buffer table =
      bufferOfBytes(std::as_bytes(std::span(&record, 1)), VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
  run([&](VkCommandBuffer commands) {
    const VkBindHeapInfoEXT info{
        VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT, nullptr, {addressOf(heap.handle), heap.bytes.size()}};
    CALL_EXTENSION(vkCmdBindResourceHeapEXT, commands, &info);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    const VkStridedDeviceAddressRegionKHR generation{addressOf(table.handle), sizeof record, sizeof record};
    const VkStridedDeviceAddressRegionKHR none{};
    CALL_EXTENSION(vkCmdTraceRaysKHR, commands, &generation, &none, &none, &none, 1, 1, 1);
  });
  CHECK(results.values() == Words{55, 77});
}

}  // namespace
}  // namespace lanewise::test
