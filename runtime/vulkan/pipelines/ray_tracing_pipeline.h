// A ray-tracing pipeline, or a library for one.
#pragma once

#include "runtime/rays/program.h"
#include "runtime/vulkan/pipelines/shader_reader.h"

namespace lanewise::vulkan {

class RayTracingPipeline {
 public:
  RayTracingPipeline(Device& device, const VkRayTracingPipelineCreateInfoKHR& info, ShaderReader& reader);

  const rays::Program& program() const { return program_; }

 private:
  rays::Program program_;
};

}  // namespace lanewise::vulkan
