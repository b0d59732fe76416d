// VkBuffer and VkBufferView.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/abi/image_descriptor.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Buffer : Object {
  Buffer(Device& parent, const VkBufferCreateInfo& info);
  ~Buffer();

  /// `length` may be VK_WHOLE_SIZE.
  std::span<std::byte> range(VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE) const;

  Device& device;
  VkDeviceSize size;
  std::byte* memory = nullptr;
};

/// A null buffer gives the null descriptor. Kernels reach no further than their limit into any other.
abi::BufferDescriptor describeBuffer(const Buffer* buffer, VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE);

struct BufferView : Object {
  BufferView(Device&, const VkBufferViewCreateInfo& info);
  abi::TexelBufferDescriptor descriptor;
};

}  // namespace lanewise::vulkan
