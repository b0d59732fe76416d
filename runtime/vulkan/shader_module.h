// VkShaderModule. The words are only kept: what they mean depends on the pipeline's entry point and constants.
#pragma once

#include "frontend/frontend.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct ShaderModule : Object {
  ShaderModule(Device&, const VkShaderModuleCreateInfo& info)
      : words(info.pCode, info.pCode + info.codeSize / sizeof(uint32_t)) {}

  std::vector<uint32_t> words;
};

/// The result points into the module.
frontend::Source sourceOf(const VkPipelineShaderStageCreateInfo& info);

}  // namespace lanewise::vulkan
