// Commands that copy, fill, clear, blit and resolve.
#include "runtime/vulkan/commands/cmd_transfer.h"

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/resources/buffer.h"
#include "runtime/vulkan/resources/image_regions.h"

namespace lanewise::vulkan {
namespace {

struct CopyBytes {
  std::span<const std::byte> source;
  std::byte* target;
  void run(Execution& execution) const { exec::copyBytes(execution.workers, source.data(), target, source.size()); }
};

struct FillWords {
  std::span<std::byte> target;
  uint32_t word;
  void run(Execution& execution) const {
    exec::fillWords(execution.workers, target.data(), target.size() / 4 * 4, word);
  }
};

struct Upload {
  exec::BufferTexels buffer;
  exec::ImageBox box;
  void run(Execution& execution) const { exec::copyBufferToImage(execution.workers, buffer, box); }
};

struct Download {
  exec::BufferTexels buffer;
  exec::ImageBox box;
  void run(Execution& execution) const { exec::copyImageToBuffer(execution.workers, box, buffer); }
};

struct CopyImage : ImageCopy {
  void run(Execution& execution) const { exec::copyImage(execution.workers, source, target, offset); }
};

struct ResolveImage : ImageCopy {
  exec::ResolveMode mode;
  void run(Execution& execution) const {
    exec::resolveImage(execution.workers, execution.imageRoutines, source, target, offset, mode);
  }
};

struct BlitImage {
  exec::Blit blit;
  void run(Execution& execution) const { exec::blitImage(execution.workers, execution.imageRoutines, blit); }
};

template <typename Regions>
void recordBufferCopies(CommandBuffer& commands, const Buffer& source, const Buffer& target, Regions regions) {
  for (const auto& region : regions) {
    commands.record(CopyBytes{source.range(region.srcOffset, region.size), target.memory + region.dstOffset});
  }
}

template <typename Command, typename Regions>
void recordBufferImageCopies(CommandBuffer& commands, const Buffer& buffer, const Image& image, Regions regions) {
  for (const auto& region : regions) {
    commands.record(Command{{buffer.memory + region.bufferOffset, region.bufferRowLength, region.bufferImageHeight},
                            boxOf(image, region)});
  }
}

template <typename Command>
void recordMemoryImageCopies(CommandBuffer& commands, const VkCopyDeviceMemoryImageInfoKHR* info) {
  if (info == nullptr) return;
  for (const VkDeviceMemoryImageCopyKHR& region : regionsOf(*info)) {
    const exec::ImageBox box = boxOf(*from(info->image), region);
    const uint64_t size = exec::bytesIn({nullptr, region.addressRowLength, region.addressImageHeight}, box);
    std::byte* texels = exactBytesAt(commands.device, region.addressRange.address, size).data();
    commands.record(Command{{texels, region.addressRowLength, region.addressImageHeight}, box});
  }
}

template <typename Regions>
void recordImageCopies(CommandBuffer& commands, const Image& source, const Image& target, Regions regions) {
  forEachCopy(source, target, regions, [&](const ImageCopy& copy) { commands.record(CopyImage{copy}); });
}

template <typename Regions>
void recordResolves(CommandBuffer& commands, const Image& source, const Image& target, Regions regions,
                    const VkResolveImageModeInfoKHR* modes) {
  forEachCopy(source, target, regions, [&](const ImageCopy& copy) {
    const VkResolveModeFlagBits mode = modes == nullptr                             ? VK_RESOLVE_MODE_AVERAGE_BIT
                                       : copy.target.aspect == abi::Aspect::Stencil ? modes->stencilResolveMode
                                                                                    : modes->resolveMode;
    if (mode != VK_RESOLVE_MODE_NONE) commands.record(ResolveImage{copy, static_cast<exec::ResolveMode>(mode)});
  });
}

/// Layers are blitted as the slices of one box, so they can go to a 3D image or come from one.
std::array<exec::Offset, 2> cornersOf(const Image& image, const VkImageSubresourceLayers& layers,
                                      std::span<const VkOffset3D, 2> offsets) {
  std::array corners{offsetOf(offsets[0]), offsetOf(offsets[1])};
  corners[1].z += static_cast<int32_t>(layerCountOf(image, layers) - 1);
  return corners;
}

template <typename Regions>
void recordBlits(CommandBuffer& commands, const Image& source, const Image& target, Regions regions, VkFilter filter) {
  for (const auto& region : regions) {
    forEachAspect(region.srcSubresource.aspectMask, [&](abi::Aspect aspect) {
      commands.record(BlitImage{{.source = subresourceOf(source, aspect, region.srcSubresource),
                                 .target = subresourceOf(target, aspect, region.dstSubresource),
                                 .sourceCorners = cornersOf(source, region.srcSubresource, region.srcOffsets),
                                 .targetCorners = cornersOf(target, region.dstSubresource, region.dstOffsets),
                                 .filter = static_cast<abi::Filter>(filter)}});
    });
  }
}

void recordClears(CommandBuffer& commands, const Image& image, const VkClearValue& value,
                  std::span<const VkImageSubresourceRange> ranges) {
  const abi::ImageShape& shape = image.texels.shape;
  for (const VkImageSubresourceRange& given : ranges) {
    const VkImageSubresourceRange range = image.resolve(given);
    for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + range.levelCount; ++level) {
      forEachAspect(range.aspectMask, [&](abi::Aspect aspect) {
        const exec::ImageBox box{.subresource = {image.texels, aspect, level, range.baseArrayLayer},
                                 .extent = shape.extentOf(level),
                                 .layers = std::min(range.layerCount, shape.layers)};
        commands.record(ClearImage{box, clearBits(value, aspect)});
      });
    }
  }
}

}  // namespace

void ClearImage::run(Execution& execution) const { exec::clearImage(execution.workers, box, value); }

void api::cmdUpdateBuffer(CommandBuffer& commands, Buffer& target, VkDeviceSize offset,
                          std::span<const std::byte> data) {
  commands.record(CopyBytes{commands.keep(data), target.memory + offset});
}

void api::cmdFillBuffer(CommandBuffer& commands, Buffer& target, VkDeviceSize offset, VkDeviceSize size,
                        uint32_t word) {
  commands.record(FillWords{target.range(offset, size), word});
}

void api::cmdUpdateMemory(CommandBuffer& commands, const VkDeviceAddressRangeKHR& target, VkAddressCommandFlagsKHR,
                          std::span<const std::byte> data) {
  commands.record(CopyBytes{commands.keep(data), exactBytesAt(commands.device, target.address, data.size()).data()});
}

void api::cmdFillMemory(CommandBuffer& commands, const VkDeviceAddressRangeKHR& target, VkAddressCommandFlagsKHR,
                        uint32_t word) {
  commands.record(FillWords{exactBytesAt(commands.device, target.address, target.size), word});
}

void api::cmdClearColorImage(CommandBuffer& commands, Image& image, VkImageLayout, const VkClearColorValue* color,
                             std::span<const VkImageSubresourceRange> ranges) {
  recordClears(commands, image, {.color = *color}, ranges);
}

void api::cmdClearDepthStencilImage(CommandBuffer& commands, Image& image, VkImageLayout,
                                    const VkClearDepthStencilValue& value,
                                    std::span<const VkImageSubresourceRange> ranges) {
  recordClears(commands, image, {.depthStencil = value}, ranges);
}

void api::cmdCopyBuffer(CommandBuffer& commands, Buffer& source, Buffer& target,
                        std::span<const VkBufferCopy> regions) {
  recordBufferCopies(commands, source, target, regions);
}

void api::cmdCopyBuffer2(CommandBuffer& commands, const VkCopyBufferInfo2& info) {
  recordBufferCopies(commands, *from(info.srcBuffer), *from(info.dstBuffer), regionsOf(info));
}

void api::cmdCopyBufferToImage(CommandBuffer& commands, Buffer& buffer, Image& image, VkImageLayout,
                               std::span<const VkBufferImageCopy> regions) {
  recordBufferImageCopies<Upload>(commands, buffer, image, regions);
}

void api::cmdCopyBufferToImage2(CommandBuffer& commands, const VkCopyBufferToImageInfo2& info) {
  recordBufferImageCopies<Upload>(commands, *from(info.srcBuffer), *from(info.dstImage), regionsOf(info));
}

void api::cmdCopyImageToBuffer(CommandBuffer& commands, Image& image, VkImageLayout, Buffer& buffer,
                               std::span<const VkBufferImageCopy> regions) {
  recordBufferImageCopies<Download>(commands, buffer, image, regions);
}

void api::cmdCopyImageToBuffer2(CommandBuffer& commands, const VkCopyImageToBufferInfo2& info) {
  recordBufferImageCopies<Download>(commands, *from(info.dstBuffer), *from(info.srcImage), regionsOf(info));
}

void api::cmdCopyMemory(CommandBuffer& commands, const VkCopyDeviceMemoryInfoKHR* info) {
  if (info == nullptr) return;
  for (const VkDeviceMemoryCopyKHR& region : regionsOf(*info)) {
    const auto [address, size] = region.srcRange;
    commands.record(CopyBytes{exactBytesAt(commands.device, address, size),
                              exactBytesAt(commands.device, region.dstRange.address, size).data()});
  }
}

void api::cmdCopyMemoryToImage(CommandBuffer& commands, const VkCopyDeviceMemoryImageInfoKHR* info) {
  recordMemoryImageCopies<Upload>(commands, info);
}

void api::cmdCopyImageToMemory(CommandBuffer& commands, const VkCopyDeviceMemoryImageInfoKHR* info) {
  recordMemoryImageCopies<Download>(commands, info);
}

void api::cmdCopyImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                       std::span<const VkImageCopy> regions) {
  recordImageCopies(commands, source, target, regions);
}

void api::cmdCopyImage2(CommandBuffer& commands, const VkCopyImageInfo2& info) {
  recordImageCopies(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info));
}

void api::cmdResolveImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                          std::span<const VkImageResolve> regions) {
  recordResolves(commands, source, target, regions, nullptr);
}

void api::cmdResolveImage2(CommandBuffer& commands, const VkResolveImageInfo2& info) {
  recordResolves(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info),
                 find<VkResolveImageModeInfoKHR>(info.pNext));
}

void api::cmdBlitImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                       std::span<const VkImageBlit> regions, VkFilter filter) {
  recordBlits(commands, source, target, regions, filter);
}

void api::cmdBlitImage2(CommandBuffer& commands, const VkBlitImageInfo2& info) {
  recordBlits(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info), info.filter);
}

}  // namespace lanewise::vulkan
