// Formats with 64-bit channels, which only vertex attributes may have.
#pragma once

#include <vulkan/vulkan_core.h>

namespace lanewise::vulkan {

/// The channels of a format whose channels have 64 bits, or 0.
constexpr uint32_t wideChannelsOf(VkFormat format) {
  const bool isWide = format >= VK_FORMAT_R64_UINT && format <= VK_FORMAT_R64G64B64A64_SFLOAT;
  return isWide ? (format - VK_FORMAT_R64_UINT) / 3 + 1 : 0;
}

}  // namespace lanewise::vulkan
