// The records of buffers that are given by their device addresses.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

#include "jit/abi/bindings.h"
#include "jit/abi/image_descriptor.h"

namespace lanewise::vulkan {

// No bytes give the null descriptor.
abi::BufferDescriptor describeBytes(std::span<std::byte> bytes);
abi::TexelBufferDescriptor describeTexels(std::span<std::byte> bytes, VkFormat format);

}  // namespace lanewise::vulkan
