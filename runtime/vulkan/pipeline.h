// VkPipeline: a compute program, or a graphics program with its state.
#pragma once

#include <memory>

#include "jit/compiler/compute_program.h"
#include "runtime/vulkan/graphics_pipeline.h"

namespace lanewise::vulkan {

struct Pipeline : Object {
  Pipeline(Device& device, const VkComputePipelineCreateInfo& info, const PipelineCache* cache);
  Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, const PipelineCache* cache);

  std::optional<compiler::ComputeProgram> compute;
  std::unique_ptr<const GraphicsPipeline> graphics;
};

}  // namespace lanewise::vulkan
