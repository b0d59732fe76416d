// VkBuffer and VkBufferView.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/abi/image_descriptor.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct Buffer : Object {
  Buffer(Device& parent, const VkBufferCreateInfo& info);
  ~Buffer();

  /// `length` may be VK_WHOLE_SIZE.
  std::span<std::byte> range(VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE) const;
  /// Throws if no memory is bound.
  VkDeviceAddress address() const;

  Device& device;
  VkDeviceSize size;
  VkDeviceSize alignment;
  std::byte* memory = nullptr;
  const DeviceMemory* allocation = nullptr;
};

/// A null buffer gives the null descriptor. Kernels reach no further than their limit into any other.
abi::BufferDescriptor describeBuffer(const Buffer* buffer, VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE);

/// For a command that takes an address in place of a buffer. Throws unless all the bytes are in one allocation.
std::span<std::byte> exactBytesAt(const Device& device, VkDeviceAddress address, VkDeviceSize size);
/// The range is cut at the end of its allocation, and at the limit of kernels.
abi::BufferDescriptor describeRange(const Device& device, VkDeviceAddress address, VkDeviceSize size);

struct BufferView : Object {
  BufferView(Device&, const VkBufferViewCreateInfo& info);
  abi::TexelBufferDescriptor descriptor;
};

}  // namespace lanewise::vulkan
