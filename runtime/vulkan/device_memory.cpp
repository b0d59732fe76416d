#include "runtime/vulkan/device_memory.h"

#include "runtime/vulkan/limits.h"

namespace lanewise::vulkan {

DeviceMemory::DeviceMemory(Device&, const VkMemoryAllocateInfo& info) {
  if (info.allocationSize > heapBytes()) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  try {
    bytes = exec::HostMemory(info.allocationSize);
  } catch (const std::bad_alloc&) {
    throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
}

VkMemoryRequirements requirementsOf(VkDeviceSize size) {
  static_assert(exec::kCacheLineBytes % abi::kImageAlignment == 0);
  return {.size = size, .alignment = exec::kCacheLineBytes, .memoryTypeBits = 1};
}

void fillRequirements(VkDeviceSize size, VkMemoryRequirements2& requirements) {
  requirements.memoryRequirements = requirementsOf(size);
  if (auto* dedicated = find<VkMemoryDedicatedRequirements>(requirements.pNext)) {
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
  }
}

void api::mapMemory(Device&, DeviceMemory& memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void** data) {
  *data = memory.bytes.data() + offset;
}

void api::unmapMemory(Device&, DeviceMemory&) {}
void api::flushMappedMemoryRanges(Device&, std::span<const VkMappedMemoryRange>) {}
void api::invalidateMappedMemoryRanges(Device&, std::span<const VkMappedMemoryRange>) {}
void api::getDeviceMemoryCommitment(Device&, DeviceMemory& memory, VkDeviceSize& bytes) { bytes = memory.bytes.size(); }

}  // namespace lanewise::vulkan
