#include "runtime/vulkan/resources/device_memory.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <system_error>

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/limits.h"

namespace lanewise::vulkan {
namespace {

constexpr auto kOpaqueFile = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kHostAllocation = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr VkMemoryPropertyFlags kMemoryProperties =
    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
    VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr uint32_t kMemoryTypeBits = 0b1;

/// Of all devices together, since they share the heap. An import adds nothing to it.
std::atomic<VkDeviceSize> bytesInUse = 0;

/// An import, unless the structure is absent or names no kind of handle.
template <typename Import>
const Import* importOf(const VkMemoryAllocateInfo& info) {
  const auto* given = find<Import>(info.pNext);
  return given != nullptr && given->handleType != 0 ? given : nullptr;
}

/// The application keeps its descriptor if this fails.
void importFile(DeviceMemory& memory, const VkImportMemoryFdInfoKHR& given, VkDeviceSize size) try {
  if (given.handleType != kOpaqueFile) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  memory.bytes = memory.shared.emplace(exec::File::duplicate(given.fd), size).bytes();
  close(given.fd);
} catch (const std::system_error& error) {
  throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE, error.what());
}

void allocate(DeviceMemory& memory, const VkMemoryAllocateInfo& info) try {
  memory.claim.emplace(info.allocationSize);
  const auto* exported = find<VkExportMemoryAllocateInfo>(info.pNext);
  if (exported != nullptr && (exported->handleTypes & kOpaqueFile) != 0) {
    memory.bytes = memory.shared.emplace(info.allocationSize).bytes();
  } else {
    memory.owned = exec::HostMemory(info.allocationSize);
    memory.bytes = {memory.owned.data(), memory.owned.size()};
  }
} catch (const std::bad_alloc&) {
  throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
} catch (const std::system_error& error) {
  throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY, error.what());
}

}  // namespace

HeapClaim::HeapClaim(VkDeviceSize bytes) : bytes_(bytes) {
  const VkDeviceSize heap = heapBytes();
  VkDeviceSize used = bytesInUse;
  do {
    if (used + bytes > heap) {
      throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                  fmt::format("{} bytes cannot be allocated: {} of the heap's {} are in use", bytes, used, heap));
    }
  } while (!bytesInUse.compare_exchange_weak(used, used + bytes));
}

HeapClaim::~HeapClaim() { bytesInUse -= bytes_; }

DeviceMemory::DeviceMemory(Device& parent, const VkMemoryAllocateInfo& info) : device(parent) {
  if (info.allocationSize > heapBytes()) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  if (const auto* host = importOf<VkImportMemoryHostPointerInfoEXT>(info)) {
    bytes = {static_cast<std::byte*>(host->pHostPointer), info.allocationSize};
  } else if (const auto* file = importOf<VkImportMemoryFdInfoKHR>(info)) {
    importFile(*this, *file, info.allocationSize);
  } else {
    allocate(*this, info);
  }
}

DeviceMemory::~DeviceMemory() {
  const uint64_t address = device.addresses.remove(this);
  if (address != 0 && device.checkedBuffers) device.checkedBuffers->removeAllIn(address, bytes.size());
}

VkExternalMemoryProperties externalPropertiesOf(VkExternalMemoryHandleTypeFlagBits type) {
  const VkExternalMemoryHandleTypeFlags types = type;
  if (type == kOpaqueFile) {
    return {VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT, types, types};
  }
  if (type == kHostAllocation) return {VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT, 0, types};
  return {0, 0, types};
}

void reportBound(const void* chain) {
  if (const auto* status = find<VkBindMemoryStatusKHR>(chain)) *status->pResult = VK_SUCCESS;
}

VkMemoryRequirements requirementsOf(VkDeviceSize size) {
  static_assert(exec::kCacheLineBytes % abi::kImageAlignment == 0);
  return {.size = size, .alignment = exec::kCacheLineBytes, .memoryTypeBits = kMemoryTypeBits};
}

void fillRequirements(VkDeviceSize size, VkMemoryRequirements2& requirements) {
  requirements.memoryRequirements = requirementsOf(size);
  if (auto* dedicated = find<VkMemoryDedicatedRequirements>(requirements.pNext)) {
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
  }
}

void api::getPhysicalDeviceMemoryProperties(PhysicalDevice&, VkPhysicalDeviceMemoryProperties& properties) {
  properties = {.memoryTypeCount = 1,
                .memoryTypes = {{kMemoryProperties, 0}},
                .memoryHeapCount = 1,
                .memoryHeaps = {{heapBytes(), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void api::getPhysicalDeviceMemoryProperties2(PhysicalDevice& physicalDevice,
                                             VkPhysicalDeviceMemoryProperties2& properties) {
  getPhysicalDeviceMemoryProperties(physicalDevice, properties.memoryProperties);
  if (auto* budget = find<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(properties.pNext)) {
    const VkDeviceSize used = bytesInUse;
    *budget = {budget->sType, budget->pNext, {std::min(used + exec::Machine().freeMemoryBytes(), heapBytes())}, {used}};
  }
}

void api::getPhysicalDeviceExternalBufferProperties(PhysicalDevice&, const VkPhysicalDeviceExternalBufferInfo& info,
                                                    VkExternalBufferProperties& properties) {
  properties.externalMemoryProperties = externalPropertiesOf(info.handleType);
  if ((info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0) {
    properties.externalMemoryProperties = {.compatibleHandleTypes = info.handleType};
  }
}

void api::getMemoryHostPointerProperties(Device&, VkExternalMemoryHandleTypeFlagBits type, const void*,
                                         VkMemoryHostPointerPropertiesEXT& properties) {
  if (type != kHostAllocation) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  properties.memoryTypeBits = kMemoryTypeBits;
}

void api::getMemoryFd(Device&, const VkMemoryGetFdInfoKHR& info, int& descriptor) {
  descriptor = exec::File::duplicate(from(info.memory)->shared.value().file()).release();
}

/// Opaque files may not be asked about, and there is no other kind.
void api::getMemoryFdProperties(Device&, VkExternalMemoryHandleTypeFlagBits, int, VkMemoryFdPropertiesKHR&) {
  throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
}

void api::mapMemory(Device&, DeviceMemory& memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void** data) {
  *data = memory.bytes.data() + offset;
}

void api::mapMemory2(Device& device, const VkMemoryMapInfoKHR& info, void** data) {
  mapMemory(device, *from(info.memory), info.offset, info.size, info.flags, data);
}

void api::unmapMemory2(Device&, const VkMemoryUnmapInfoKHR&) {}
void api::unmapMemory(Device&, DeviceMemory&) {}
void api::flushMappedMemoryRanges(Device&, std::span<const VkMappedMemoryRange>) {}
void api::invalidateMappedMemoryRanges(Device&, std::span<const VkMappedMemoryRange>) {}
void api::getDeviceMemoryCommitment(Device&, DeviceMemory& memory, VkDeviceSize& bytes) { bytes = memory.bytes.size(); }

/// The kernel pages all memory alike, and a priority is only a hint.
void api::setDeviceMemoryPriority(Device&, DeviceMemory&, float) {}

}  // namespace lanewise::vulkan
