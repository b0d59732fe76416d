// Copies that the application's thread does itself, without the queue and its workers.
#include "runtime/exec/workers.h"
#include "runtime/vulkan/resources/image_regions.h"

namespace lanewise::vulkan {
namespace {

template <typename Region>
exec::BufferTexels texelsOf(const Region& region) {
  return {const_cast<std::byte*>(static_cast<const std::byte*>(region.pHostPointer)), region.memoryRowLength,
          region.memoryImageHeight};
}

}  // namespace

void api::copyMemoryToImage(Device&, const VkCopyMemoryToImageInfo& info) {
  exec::Workers thisThread(1);
  for (const auto& region : regionsOf(info))
    exec::copyBufferToImage(thisThread, texelsOf(region), boxOf(*from(info.dstImage), region));
}

void api::copyImageToMemory(Device&, const VkCopyImageToMemoryInfo& info) {
  exec::Workers thisThread(1);
  for (const auto& region : regionsOf(info))
    exec::copyImageToBuffer(thisThread, boxOf(*from(info.srcImage), region), texelsOf(region));
}

void api::copyImageToImage(Device&, const VkCopyImageToImageInfo& info) {
  exec::Workers thisThread(1);
  forEachCopy(*from(info.srcImage), *from(info.dstImage), regionsOf(info),
              [&](const ImageCopy& copy) { exec::copyImage(thisThread, copy.source, copy.target, copy.offset); });
}

/// Every layout is the same arrangement of memory.
void api::transitionImageLayout(Device&, std::span<const VkHostImageLayoutTransitionInfo>) {}

}  // namespace lanewise::vulkan
