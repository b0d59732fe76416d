#include "runtime/vulkan/pipeline_cache.h"

#include <cstring>

#include "runtime/vulkan/device.h"
#include "runtime/vulkan/property_values.h"

namespace lanewise::vulkan {

VkResult api::getPipelineCacheData(Device& device, PipelineCache&, size_t& size, void* data) {
  VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, kVendorId, kDeviceId};
  assign(header.pipelineCacheUUID, pipelineCacheUuid(device.settings));
  if (data != nullptr && size < sizeof header) {
    size = 0;
    return VK_INCOMPLETE;
  }
  size = sizeof header;
  if (data != nullptr) std::memcpy(data, &header, size);
  return VK_SUCCESS;
}

void api::mergePipelineCaches(Device&, PipelineCache&, std::span<const VkPipelineCache>) {}

}  // namespace lanewise::vulkan
