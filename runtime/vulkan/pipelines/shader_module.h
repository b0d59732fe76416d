// VkShaderModule. The words are only kept: what they mean depends on the pipeline's entry point and constants.
#pragma once

#include <memory>

#include "jit/abi/heaps.h"
#include "jit/frontend/frontend.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

using SharedWords = std::shared_ptr<const std::vector<uint32_t>>;

struct ShaderModule : Object {
  ShaderModule(Device&, const VkShaderModuleCreateInfo& info);
  SharedWords words;
  std::string name;  ///< From VK_EXT_debug_utils.
};

/// Absent for a stage that the driver does not have.
std::optional<ir::Stage> stageOf(VkShaderStageFlagBits bit);

/// A stage of a pipeline, or a shader object.
struct ShaderStage {
  /// `pipelineChain` is the pNext of the pipeline's create info.
  ShaderStage(Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipelineChain);

  SharedWords words;
  frontend::Source source;
  std::vector<abi::HeapMapping> heapMappings;
};

}  // namespace lanewise::vulkan
