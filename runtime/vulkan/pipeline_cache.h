// VkPipelineCache. It holds no kernels, so its data is the header alone.
#pragma once

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct PipelineCache : Object {
  PipelineCache(Device&, const VkPipelineCacheCreateInfo&) {}
};

}  // namespace lanewise::vulkan
