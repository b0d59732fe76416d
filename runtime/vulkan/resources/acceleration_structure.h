// VkAccelerationStructureKHR. It is only a range of device addresses, whose bytes say all the rest.
#pragma once

#include "jit/abi/bindings.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct AccelerationStructure : Object {
  AccelerationStructure(Device& parent, const VkAccelerationStructureCreateInfoKHR& info);
  AccelerationStructure(Device& parent, const VkAccelerationStructureCreateInfo2KHR& info);
  ~AccelerationStructure();

  Device& device;
  /// Only if it had no memory when the structure was made. The address is then an offset into it.
  const Buffer* unbound = nullptr;
  VkDeviceAddressRangeKHR range;
};

/// That of the null handle is empty, at address 0.
VkDeviceAddressRangeKHR rangeOf(VkAccelerationStructureKHR handle);
/// They are cut short, or none, if the memory has been freed.
std::span<std::byte> bytesOf(const Device& device, VkDeviceAddressRangeKHR range);

inline abi::BufferDescriptor describeStructure(VkDeviceAddress address) {
  return {.base = reinterpret_cast<std::byte*>(address)};
}

}  // namespace lanewise::vulkan
