// A part of a buffer or of an image, and the commands that move its bytes to and from a staging buffer.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace lanewise::calls {

struct Functions;

struct Region {
  uint64_t resource = 0;    // A VkBuffer, or a VkImage if `texels` names an aspect.
  VkDeviceSize offset = 0;  // In a buffer.
  VkDeviceSize bytes = 0;
  VkBufferImageCopy texels{};
  VkImageAspectFlags imageAspects = 0;  // All that the image has.

  bool isImage() const { return texels.imageSubresource.aspectMask != 0; }
};

struct StagingPlace {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  uint8_t* mapped = nullptr;
};

// Orders all earlier commands before all later ones, and before the host.
void recordBarrier(const Functions& functions, VkCommandBuffer commands);
void recordTransition(const Functions& functions, VkCommandBuffer commands, const Region& region, VkImageLayout from,
                      VkImageLayout to);

enum class Direction { Download, Upload };

// An image is in `layout` before and after. The caller sets the barriers around it.
void recordTransfer(const Functions& functions, VkCommandBuffer commands, Direction direction, const Region& region,
                    VkImageLayout layout, const StagingPlace& staging);

}  // namespace lanewise::calls
