// VkPipeline: a compute kernel, or a graphics program with its state.
#pragma once

#include <memory>

#include "jit/compiler/compiler.h"
#include "runtime/vulkan/graphics_pipeline.h"

namespace lanewise::vulkan {

struct Pipeline : Object {
  Pipeline(Device& device, const VkComputePipelineCreateInfo& info);
  Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info);

  compiler::ComputeKernel kernel;
  std::unique_ptr<const GraphicsPipeline> graphics;
};

}  // namespace lanewise::vulkan
