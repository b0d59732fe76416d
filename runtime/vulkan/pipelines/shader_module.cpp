#include "runtime/vulkan/pipelines/shader_module.h"

#include <algorithm>
#include <cstring>

#include "runtime/vulkan/descriptors/heap_mapping.h"
#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

SharedWords wordsOf(const VkShaderModuleCreateInfo& info) {
  const std::span words(info.pCode, info.codeSize / sizeof(uint32_t));
  return std::make_shared<std::vector<uint32_t>>(words.begin(), words.end());
}

SharedWords wordsOf(const VkPipelineShaderStageCreateInfo& info) {
  if (info.module != VK_NULL_HANDLE) return from(info.module)->words;
  if (const auto* inlined = find<VkShaderModuleCreateInfo>(info.pNext)) return wordsOf(*inlined);
  throw Error(VK_ERROR_UNKNOWN, "a pipeline's stage has no shader module");
}

/// What a stage asks for replaces what its pipeline does, and either may leave a choice to the device.
frontend::Robustness robustnessOf(const frontend::Robustness& device, const void* stageChain,
                                  const void* pipelineChain) {
  const auto* asked = find<VkPipelineRobustnessCreateInfoEXT>(stageChain);
  if (asked == nullptr) asked = find<VkPipelineRobustnessCreateInfoEXT>(pipelineChain);
  if (asked == nullptr) return device;
  const auto isRobust = [&](VkPipelineRobustnessBufferBehaviorEXT behavior) {
    return behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT
               ? device.buffers
               : behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
  };
  frontend::Robustness robustness = device;
  robustness.buffers = isRobust(asked->storageBuffers) || isRobust(asked->uniformBuffers);
  if (asked->images != VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DEVICE_DEFAULT_EXT)
    robustness.images = asked->images != VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT;
  return robustness;
}

}  // namespace

std::optional<ir::Stage> stageOf(VkShaderStageFlagBits bit) {
  constexpr std::pair<VkShaderStageFlagBits, ir::Stage> kStages[] = {
      {VK_SHADER_STAGE_VERTEX_BIT, ir::Stage::Vertex},
      {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, ir::Stage::TessellationControl},
      {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, ir::Stage::TessellationEvaluation},
      {VK_SHADER_STAGE_GEOMETRY_BIT, ir::Stage::Geometry},
      {VK_SHADER_STAGE_FRAGMENT_BIT, ir::Stage::Fragment},
      {VK_SHADER_STAGE_TASK_BIT_EXT, ir::Stage::Task},
      {VK_SHADER_STAGE_MESH_BIT_EXT, ir::Stage::Mesh},
      {VK_SHADER_STAGE_COMPUTE_BIT, ir::Stage::Compute},
      {VK_SHADER_STAGE_RAYGEN_BIT_KHR, ir::Stage::RayGeneration},
      {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, ir::Stage::Intersection},
      {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, ir::Stage::AnyHit},
      {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, ir::Stage::ClosestHit},
      {VK_SHADER_STAGE_MISS_BIT_KHR, ir::Stage::Miss},
      {VK_SHADER_STAGE_CALLABLE_BIT_KHR, ir::Stage::Callable}};
  for (const auto& [known, stage] : kStages) {
    if (known == bit) return stage;
  }
  return std::nullopt;
}

ShaderModule::ShaderModule(Device&, const VkShaderModuleCreateInfo& info) : words(wordsOf(info)) {}

ShaderStage::ShaderStage(Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipelineChain)
    : words(wordsOf(info)),
      source{.words = *words, .entryPoint = info.pName},
      heapMappings(heapMappingsIn(device, info.pNext)) {
  if (info.module != VK_NULL_HANDLE) source.name = from(info.module)->name;
  const auto* named = find<VkDebugUtilsObjectNameInfoEXT>(info.pNext);
  if (named != nullptr && named->pObjectName != nullptr) source.name = named->pObjectName;
  source.robustness = robustnessOf(device.robustness, info.pNext, pipelineChain);
  source.stage = stageOf(info.stage);
  if (!source.stage)
    throw Error(VK_ERROR_UNKNOWN, "the shader stage " + std::to_string(info.stage) + " is not supported");
  if (const auto* required = find<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(info.pNext)) {
    source.subgroupSize = required->requiredSubgroupSize;
  }
  if (const VkSpecializationInfo* constants = info.pSpecializationInfo) {
    for (const VkSpecializationMapEntry& entry : items(constants->pMapEntries, constants->mapEntryCount)) {
      uint64_t& bits = source.specialization[entry.constantID];
      std::memcpy(&bits, static_cast<const std::byte*>(constants->pData) + entry.offset,
                  std::min(entry.size, sizeof bits));
    }
  }
}

}  // namespace lanewise::vulkan
