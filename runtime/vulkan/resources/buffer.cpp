#include "runtime/vulkan/resources/buffer.h"

#include <algorithm>

#include "runtime/exec/dispatch.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/vulkan/resources/device_memory.h"

namespace lanewise::vulkan {
namespace {

/// The address of an acceleration structure must be a multiple of 256.
VkDeviceSize alignmentOf(const VkBufferCreateInfo& info) {
  const auto* wide = find<VkBufferUsageFlags2CreateInfo>(info.pNext);
  const VkBufferUsageFlags2 usage = wide != nullptr ? wide->usage : info.usage;
  return (usage & VK_BUFFER_USAGE_2_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR) != 0 ? 256 : exec::kCacheLineBytes;
}

}  // namespace

Buffer::Buffer(Device& parent, const VkBufferCreateInfo& info)
    : device(parent), size(info.size), alignment(alignmentOf(info)) {
  if (size > heapBytes()) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

Buffer::~Buffer() {
  if (device.checkedBuffers) device.checkedBuffers->remove(this);
}

std::span<std::byte> Buffer::range(VkDeviceSize offset, VkDeviceSize length) const {
  offset = std::min(offset, size);
  return {memory + offset, std::min(length, size - offset)};
}

VkDeviceAddress Buffer::address() const {
  if (allocation == nullptr) throw Error(VK_ERROR_UNKNOWN, "a buffer has no address until memory is bound to it");
  return device.addresses.addressOf(allocation, allocation->bytes) + (memory - allocation->bytes.data());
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
  requirements.alignment = buffer.alignment;
}

void api::getBufferMemoryRequirements2(Device&, const VkBufferMemoryRequirementsInfo2& info,
                                       VkMemoryRequirements2& requirements) {
  fillRequirements(from(info.buffer)->size, requirements);
  requirements.memoryRequirements.alignment = from(info.buffer)->alignment;
}

void api::getDeviceBufferMemoryRequirements(Device&, const VkDeviceBufferMemoryRequirements& info,
                                            VkMemoryRequirements2& requirements) {
  fillRequirements(info.pCreateInfo->size, requirements);
  requirements.memoryRequirements.alignment = alignmentOf(*info.pCreateInfo);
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
  const VkDeviceAddress address = buffer->address();
  if (device.checkedBuffers) device.checkedBuffers->add(buffer, address, buffer->size);
  return address;
}

}  // namespace lanewise::vulkan
