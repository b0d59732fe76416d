// VkPipelineCache. Its data is Vulkan's header, and then the kernels of jit/compiler/kernel_cache.h.
#pragma once

#include <atomic>

#include "jit/compiler/kernel_cache.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct PipelineCache : Object {
  PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info);

  /// Pipelines share it, because some kernels are compiled only when a draw or dispatch shows what they need.
  std::shared_ptr<compiler::MemoryCache> kernels = std::make_shared<compiler::MemoryCache>();

  /// The size that the application was last told, or 0 if one of its commands has changed the cache since. Vulkan lets
  /// it count on that size, so kernels that draws and dispatches add meanwhile are left for the next query.
  std::atomic<size_t> announcedSize = 0;
};

}  // namespace lanewise::vulkan
