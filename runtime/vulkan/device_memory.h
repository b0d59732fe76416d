// VkDeviceMemory. There is one type, and it is always mapped and coherent.
#pragma once

#include <optional>

#include "runtime/exec/host_memory.h"
#include "runtime/exec/shared_memory.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct DeviceMemory : Object {
  DeviceMemory(Device& parent, const VkMemoryAllocateInfo& info);
  ~DeviceMemory();

  Device& device;
  std::span<std::byte> bytes;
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
