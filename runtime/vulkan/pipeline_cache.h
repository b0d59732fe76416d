// VkPipelineCache. Its data is Vulkan's header, and then the kernels of jit/compiler/kernel_cache.h.
#pragma once

#include "jit/compiler/kernel_cache.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct PipelineCache : Object {
  PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info);

  /// Pipelines share it, because some kernels are compiled only when a draw or dispatch shows what they need.
  std::shared_ptr<compiler::MemoryCache> kernels = std::make_shared<compiler::MemoryCache>();
};

}  // namespace lanewise::vulkan
