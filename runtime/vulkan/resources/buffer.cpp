#include "runtime/vulkan/resources/buffer.h"

#include <algorithm>

#include "runtime/exec/dispatch.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/vulkan/resources/device_memory.h"

namespace lanewise::vulkan {

Buffer::Buffer(Device& parent, const VkBufferCreateInfo& info) : device(parent), size(info.size) {
  if (size > heapBytes()) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

Buffer::~Buffer() {
  if (device.checkedBuffers) device.checkedBuffers->remove(this);
}

std::span<std::byte> Buffer::range(VkDeviceSize offset, VkDeviceSize length) const {
  offset = std::min(offset, size);
  return {memory + offset, std::min(length, size - offset)};
}

abi::BufferDescriptor describeBuffer(const Buffer* buffer, VkDeviceSize offset, VkDeviceSize length) {
  if (buffer == nullptr) return {};
  const std::span<std::byte> bytes = buffer->range(offset, std::min<VkDeviceSize>(length, exec::kMaxBufferBytes));
  return {bytes.data(), static_cast<uint32_t>(bytes.size())};
}

std::span<std::byte> exactBytesAt(const Device& device, VkDeviceAddress address, VkDeviceSize size) {
  const std::span bytes = device.addresses.bytesAt(address, size);
  if (bytes.size() != size)
    throw Error(VK_ERROR_UNKNOWN,
                "a command's " + std::to_string(size) + " bytes at a device address are not all in one allocation");
  return bytes;
}

abi::BufferDescriptor describeRange(const Device& device, VkDeviceAddress address, VkDeviceSize size) {
  const std::span bytes = device.addresses.bytesAt(address, std::min<VkDeviceSize>(size, exec::kMaxBufferBytes));
  return {bytes.data(), static_cast<uint32_t>(bytes.size())};
}

BufferView::BufferView(Device&, const VkBufferViewCreateInfo& info) {
  const std::span<std::byte> bytes = from(info.buffer)->range(info.offset, info.range);
  descriptor = abi::describeTexelBuffer(bytes.data(), bytes.size(), info.format);
}

void api::getBufferMemoryRequirements(Device&, Buffer& buffer, VkMemoryRequirements& requirements) {
  requirements = requirementsOf(buffer.size);
}

void api::getBufferMemoryRequirements2(Device&, const VkBufferMemoryRequirementsInfo2& info,
                                       VkMemoryRequirements2& requirements) {
  fillRequirements(from(info.buffer)->size, requirements);
}

void api::getDeviceBufferMemoryRequirements(Device&, const VkDeviceBufferMemoryRequirements& info,
                                            VkMemoryRequirements2& requirements) {
  fillRequirements(info.pCreateInfo->size, requirements);
}

void api::bindBufferMemory(Device&, Buffer& buffer, DeviceMemory& memory, VkDeviceSize offset) {
  buffer.memory = memory.bytes.data() + offset;
  buffer.allocation = &memory;
}

void api::bindBufferMemory2(Device& device, std::span<const VkBindBufferMemoryInfo> infos) {
  for (const auto& info : infos) {
    bindBufferMemory(device, *from(info.buffer), *from(info.memory), info.memoryOffset);
    reportBound(info.pNext);
  }
}

VkDeviceAddress api::getBufferDeviceAddress(Device& device, const VkBufferDeviceAddressInfo& info) {
  const Buffer* buffer = from(info.buffer);
  if (buffer->allocation == nullptr)
    throw Error(VK_ERROR_UNKNOWN, "a buffer has no address until memory is bound to it");
  const std::span<std::byte> whole = buffer->allocation->bytes;
  const uint64_t address = device.addresses.addressOf(buffer->allocation, whole) + (buffer->memory - whole.data());
  if (device.checkedBuffers) device.checkedBuffers->add(buffer, address, buffer->size);
  return address;
}

}  // namespace lanewise::vulkan
