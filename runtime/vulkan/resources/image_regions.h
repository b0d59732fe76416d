// The regions of copies, in the terms of runtime/exec. All forms of a region have the same members, so one template
// reads them.
#pragma once

#include <bit>

#include "runtime/exec/transfer.h"
#include "runtime/vulkan/resources/image.h"

namespace lanewise::vulkan {

template <typename Info>
auto regionsOf(const Info& info) {
  return items(info.pRegions, info.regionCount);
}

inline exec::Offset offsetOf(const VkOffset3D& offset) { return {offset.x, offset.y, offset.z}; }

inline uint32_t layerCountOf(const Image& image, const VkImageSubresourceLayers& layers) {
  return layers.layerCount == VK_REMAINING_ARRAY_LAYERS ? image.texels.shape.layers - layers.baseArrayLayer
                                                        : layers.layerCount;
}

inline exec::Subresource subresourceOf(const Image& image, abi::Aspect aspect, const VkImageSubresourceLayers& layers) {
  return {image.partOf(layers.aspectMask), aspect, layers.mipLevel, layers.baseArrayLayer};
}

inline exec::ImageBox boxOf(const Image& image, abi::Aspect aspect, const VkImageSubresourceLayers& layers,
                            const VkOffset3D& offset, const VkExtent3D& extent) {
  // In a copy from an array to a 3D image, the depth repeats the count of layers.
  const uint32_t count = layerCountOf(image, layers);
  return {subresourceOf(image, aspect, layers),
          offsetOf(offset),
          {extent.width, extent.height, count > 1 ? 1 : extent.depth},
          count};
}

/// Of a copy between an image and a buffer or the host's memory.
template <typename Region>
exec::ImageBox boxOf(const Image& image, const Region& region) {
  return boxOf(image, firstAspect(region.imageSubresource.aspectMask), region.imageSubresource, region.imageOffset,
               region.imageExtent);
}

struct ImageCopy {
  exec::ImageBox source;
  exec::Subresource target;
  exec::Offset offset;
};

/// Calls `visit` with an ImageCopy for each aspect of each region. A lone aspect may go to another, as depth to colour.
template <typename Regions, typename Visit>
void forEachCopy(const Image& source, const Image& target, Regions regions, const Visit& visit) {
  for (const auto& region : regions) {
    const VkImageAspectFlags written = region.dstSubresource.aspectMask;
    forEachAspect(region.srcSubresource.aspectMask, [&](abi::Aspect aspect) {
      visit(ImageCopy{
          boxOf(source, aspect, region.srcSubresource, region.srcOffset, region.extent),
          subresourceOf(target, std::has_single_bit(written) ? firstAspect(written) : aspect, region.dstSubresource),
          offsetOf(region.dstOffset)});
    });
  }
}

}  // namespace lanewise::vulkan
