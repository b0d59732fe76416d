#include "runtime/vulkan/resources/acceleration_structure.h"

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {

AccelerationStructure::AccelerationStructure(Device& parent, const VkAccelerationStructureCreateInfoKHR& info)
    : AccelerationStructure(parent, VkAccelerationStructureCreateInfo2KHR{.addressRange = {info.offset, info.size}}) {
  const Buffer* buffer = from(info.buffer);
  if (buffer->allocation != nullptr) {
    range.address += buffer->address();
  } else {
    unbound = buffer;
  }
}

AccelerationStructure::AccelerationStructure(Device& parent, const VkAccelerationStructureCreateInfo2KHR& info)
    : device(parent), range(info.addressRange) {
  const std::lock_guard lock(device.structureMutex);
  device.structures.insert(reinterpret_cast<uint64_t>(this));
}

AccelerationStructure::~AccelerationStructure() {
  const std::lock_guard lock(device.structureMutex);
  device.structures.erase(reinterpret_cast<uint64_t>(this));
}

VkDeviceAddressRangeKHR rangeOf(VkAccelerationStructureKHR handle) {
  const AccelerationStructure* structure = from(handle);
  if (structure == nullptr) return {};
  const VkDeviceAddress start = structure->unbound != nullptr ? structure->unbound->address() : 0;
  return {start + structure->range.address, structure->range.size};
}

std::span<std::byte> bytesOf(const Device& device, VkDeviceAddressRangeKHR range) {
  return device.addresses.bytesAt(range.address, range.size);
}

VkDeviceAddress api::getAccelerationStructureDeviceAddress(Device&,
                                                           const VkAccelerationStructureDeviceAddressInfoKHR& info) {
  return rangeOf(info.accelerationStructure).address;
}

}  // namespace lanewise::vulkan
