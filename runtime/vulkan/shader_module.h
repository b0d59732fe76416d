// VkShaderModule. The words are only kept: what they mean depends on the pipeline's entry point and constants.
#pragma once

#include <memory>

#include "frontend/frontend.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

using SharedWords = std::shared_ptr<const std::vector<uint32_t>>;

struct ShaderModule : Object {
  ShaderModule(Device&, const VkShaderModuleCreateInfo& info);
  SharedWords words;
  std::string name;  ///< From VK_EXT_debug_utils.
};

/// A stage of a pipeline.
struct ShaderStage {
  /// `pipelineChain` is the pNext of the pipeline's create info.
  ShaderStage(const Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipelineChain);

  SharedWords words;
  frontend::Source source;
};

}  // namespace lanewise::vulkan
