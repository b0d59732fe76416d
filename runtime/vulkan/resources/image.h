// VkImage and VkImageView. Every tiling and every layout is the same arrangement of memory.
#pragma once

#include <optional>

#include "jit/abi/image_descriptor.h"
#include "runtime/exec/texture_cache.h"
#include "runtime/vulkan/descriptors/heap_table.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct Image : Object {
  Image(Device&, const VkImageCreateInfo& info);

  /// The same range, with counts in place of VK_REMAINING_*.
  VkImageSubresourceRange resolve(VkImageSubresourceRange range) const;
  /// The plane that the aspects name, if they name one, and otherwise the whole image.
  abi::Image partOf(VkImageAspectFlags aspects) const;

  abi::Image texels;
  bool mayBeReadAsAttachment;  ///< By a pass that draws to it.
  /// Only for a compressed image that shaders may sample.
  std::optional<exec::TextureCache::Writers> writers;
  std::unique_ptr<exec::CachedTexture> cached;
  HeapTable::Owner heapSlots;
};

struct ImageView : Object {
  ImageView(Device&, const VkImageViewCreateInfo& info);

  abi::Image image;
  bool mayBeReadAsAttachment;
  abi::ViewInfo view;
  abi::ImageDescriptor descriptor;
  std::unique_ptr<abi::ImageDescriptor> sliced;  ///< For storage, if that sees only some slices.
};

/// A plane of a video format is colour. A view of both depth and stencil is never sampled, and an attachment reaches
/// both whichever is named.
abi::Aspect firstAspect(VkImageAspectFlags aspects);

template <typename Visit>
void forEachAspect(VkImageAspectFlags aspects, const Visit& visit) {
  if (firstAspect(aspects) == abi::Aspect::Color) return void(visit(abi::Aspect::Color));
  for (const abi::Aspect aspect : {abi::Aspect::Depth, abi::Aspect::Stencil}) {
    if ((aspects & static_cast<VkImageAspectFlags>(aspect)) != 0) visit(aspect);
  }
}

/// A clear value as the four words that jit/abi takes for one aspect.
std::array<uint32_t, 4> clearBits(const VkClearValue& value, abi::Aspect aspect);

}  // namespace lanewise::vulkan
