// VkPipeline: a compute program, or a graphics program with its state.
#pragma once

#include <memory>

#include "jit/compiler/stage.h"
#include "runtime/vulkan/pipelines/graphics_pipeline.h"

namespace lanewise::vulkan {

struct Execution;

struct Pipeline : Object {
  Pipeline(Device& device, const VkComputePipelineCreateInfo& info, ShaderReader& reader);
  Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader);

  void bind(Execution& execution) const;

  std::unique_ptr<compiler::CompiledStage> compute;
  std::unique_ptr<const GraphicsPipeline> graphics;
};

}  // namespace lanewise::vulkan
