// VkPipeline: a compute program, a graphics program with its state, or a ray-tracing program.
#pragma once

#include <memory>

#include "jit/compiler/stage.h"
#include "runtime/vulkan/pipelines/graphics_pipeline.h"
#include "runtime/vulkan/pipelines/ray_tracing_pipeline.h"

namespace lanewise::vulkan {

struct Execution;

struct Pipeline : Object {
  Pipeline(Device& device, const VkComputePipelineCreateInfo& info, ShaderReader& reader);
  Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader);
  Pipeline(Device& device, const VkRayTracingPipelineCreateInfoKHR& info, ShaderReader& reader);

  void bind(Execution& execution) const;

  std::unique_ptr<compiler::CompiledStage> compute;
  std::unique_ptr<const GraphicsPipeline> graphics;
  std::unique_ptr<const RayTracingPipeline> rayTracing;
};

}  // namespace lanewise::vulkan
