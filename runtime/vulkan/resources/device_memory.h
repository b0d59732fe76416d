// VkDeviceMemory. There is one type, and it is always mapped and coherent.
#pragma once

#include <optional>

#include "runtime/exec/host_memory.h"
#include "runtime/exec/shared_memory.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

/// A part of the heap. The kernel would grant any number of mappings, and end the process once they were touched.
class HeapClaim {
 public:
  /// Throws if the heap lacks the room.
  explicit HeapClaim(VkDeviceSize bytes);
  ~HeapClaim();
  HeapClaim(const HeapClaim&) = delete;
  HeapClaim& operator=(const HeapClaim&) = delete;

 private:
  VkDeviceSize bytes_;
};

struct DeviceMemory : Object {
  DeviceMemory(Device& parent, const VkMemoryAllocateInfo& info);
  ~DeviceMemory();

  Device& device;
  std::span<std::byte> bytes;
  std::optional<HeapClaim> claim;  ///< Absent for an import.
  /// Neither holds the bytes if they are the application's own.
  exec::HostMemory owned;
  std::optional<exec::SharedMemory> shared;
};

/// What can be done with a kind of handle. It has no features if the answer is nothing.
VkExternalMemoryProperties externalPropertiesOf(VkExternalMemoryHandleTypeFlagBits type);

/// Binding memory cannot fail. Says so, if the chain of a bind info asks.
void reportBound(const void* chain);

/// What a buffer or an image of this size needs.
VkMemoryRequirements requirementsOf(VkDeviceSize size);
void fillRequirements(VkDeviceSize size, VkMemoryRequirements2& requirements);

}  // namespace lanewise::vulkan
