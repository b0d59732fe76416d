// VkImage and VkImageView. Every tiling and every layout is the same arrangement of memory.
#pragma once

#include "jit/abi/image_descriptor.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Image : Object {
  Image(Device&, const VkImageCreateInfo& info);

  /// The same range, with counts in place of VK_REMAINING_*.
  VkImageSubresourceRange resolve(VkImageSubresourceRange range) const;

  abi::Image texels;
};

struct ImageView : Object {
  ImageView(Device&, const VkImageViewCreateInfo& info);

  abi::Image image;
  abi::ViewInfo view;
  abi::ImageDescriptor descriptor;
};

template <typename Visit>
void forEachAspect(VkImageAspectFlags aspects, const Visit& visit) {
  for (const abi::Aspect aspect : {abi::Aspect::Color, abi::Aspect::Depth, abi::Aspect::Stencil}) {
    if ((aspects & static_cast<VkImageAspectFlags>(aspect)) != 0) visit(aspect);
  }
}

/// A clear value as the four words that jit/abi takes for one aspect.
std::array<uint32_t, 4> clearBits(const VkClearValue& value, abi::Aspect aspect);

}  // namespace lanewise::vulkan
