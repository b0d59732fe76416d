// The limits that both capabilities/ and the driver's code need.
#pragma once

#include <vulkan/vulkan_core.h>

#include "jit/abi/graphics_state.h"
#include "jit/abi/image_layout.h"
#include "runtime/exec/machine.h"

namespace lanewise::vulkan {

inline constexpr uint32_t kApiVersion = VK_MAKE_API_VERSION(0, 1, 4, VK_HEADER_VERSION);
inline constexpr VkQueueFlags kQueueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
inline constexpr uint32_t kMaxImageSide = 1U << (abi::kMaxImageLevels - 1);
inline constexpr uint32_t kMaxVolumeSide = 2048;
inline constexpr uint32_t kMaxImageLayers = 2048;
inline constexpr VkSampleCountFlags kSampleCounts = 2 * abi::kMaxSamples - 1;
/// Those whose locations can be set. A lone sample is always at the pixel's centre.
inline constexpr VkSampleCountFlags kLocatedSampleCounts = kSampleCounts & ~VK_SAMPLE_COUNT_1_BIT;
/// Descriptors are plain memory, so these only keep a set's size within 31 bits.
inline constexpr uint32_t kManyDescriptors = 1U << 20;
inline constexpr uint32_t kMaxSetDescriptors = 8 * kManyDescriptors;
inline constexpr uint32_t kMaxInlineBlockBytes = 4096;
inline constexpr uint32_t kBindingAlignment = 16;
/// More than all the outputs that a mesh shader can have, so it is no limit of its own.
inline constexpr uint32_t kMaxMeshOutputBytes = 1 << 20;

/// The size of the one heap, which is all the memory that the process may use.
inline VkDeviceSize heapBytes() { return exec::usableMemoryBytes(); }

}  // namespace lanewise::vulkan
