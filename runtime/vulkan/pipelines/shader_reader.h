// Reads the shaders of one pipeline, from a cache where that has them.
#pragma once

#include "jit/compiler/stage.h"
#include "runtime/vulkan/pipelines/shader_module.h"

namespace lanewise::vulkan {

class ShaderReader {
 public:
  /// What `read` throws for a shader that no cache has, if the flags forbid compiling.
  struct CompileRequired {};

  ShaderReader(Device& device, const PipelineCache* cache, VkPipelineCreateFlags2 flags);

  /// The layout may be null.
  std::unique_ptr<compiler::CompiledStage> read(ShaderStage stage, const PipelineLayout* layout);

  /// Those of the device, with the application's cache ahead of the disk's.
  const compiler::Options& options() const { return options_; }
  /// Whether there were shaders, and the application's cache had them all.
  bool hitCache() const { return shaders_ != 0 && hits_ == shaders_; }

 private:
  Device& device_;
  const compiler::KernelCache* cache_;
  VkPipelineCreateFlags2 flags_;
  compiler::Options options_;
  unsigned shaders_ = 0;
  unsigned hits_ = 0;
};

}  // namespace lanewise::vulkan
