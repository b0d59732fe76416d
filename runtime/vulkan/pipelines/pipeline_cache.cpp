#include "runtime/vulkan/pipelines/pipeline_cache.h"

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/property_values.h"

namespace lanewise::vulkan {
namespace {

std::string headerOf(const Device& device) {
  VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, kVendorId, kDeviceId};
  assign(header.pipelineCacheUUID, pipelineCacheUuid(device.settings));
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

}  // namespace

PipelineCache::PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info) {
  const std::string header = headerOf(device);
  const std::string_view data(static_cast<const char*>(info.pInitialData), info.initialDataSize);
  if (data.starts_with(header)) kernels->restore(data.substr(header.size()));
}

/// Data that is cut short after the header is still valid, since only whole kernels are restored.
VkResult api::getPipelineCacheData(Device& device, PipelineCache& cache, size_t& size, void* data) {
  const std::string saved = headerOf(device) + cache.kernels->save();
  if (data == nullptr) {
    cache.announcedSize = size = saved.size();
    return VK_SUCCESS;
  }
  if (size < sizeof(VkPipelineCacheHeaderVersionOne)) {
    size = 0;
    return VK_INCOMPLETE;
  }
  size = saved.copy(static_cast<char*>(data), size);
  return size == saved.size() || size == cache.announcedSize ? VK_SUCCESS : VK_INCOMPLETE;
}

void api::mergePipelineCaches(Device&, PipelineCache& target, std::span<const VkPipelineCache> sources) {
  target.announcedSize = 0;
  for (VkPipelineCache source : sources) target.kernels->restore(from(source)->kernels->save());
}

}  // namespace lanewise::vulkan
