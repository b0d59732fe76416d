// Commands that copy, fill, clear, blit and resolve. The two forms of each region have the same members, so one
// template reads both.
#include "runtime/vulkan/cmd_transfer.h"

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/image.h"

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

struct CopyImage {
  exec::ImageBox source;
  exec::Subresource target;
  exec::Offset offset;
  void run(Execution& execution) const { exec::copyImage(execution.workers, source, target, offset); }
};

struct ResolveImage {
  exec::ImageBox source;
  exec::Subresource target;
  exec::Offset offset;
  void run(Execution& execution) const {
    exec::resolveImage(execution.workers, execution.imageRoutines, source, target, offset);
  }
};

struct BlitImage {
  exec::Blit blit;
  void run(Execution& execution) const { exec::blitImage(execution.workers, execution.imageRoutines, blit); }
};

exec::Offset offsetOf(const VkOffset3D& offset) { return {offset.x, offset.y, offset.z}; }

exec::Subresource subresourceOf(const Image& image, abi::Aspect aspect, const VkImageSubresourceLayers& layers) {
  return {image.partOf(layers.aspectMask), aspect, layers.mipLevel, layers.baseArrayLayer};
}

exec::ImageBox boxOf(const Image& image, abi::Aspect aspect, const VkImageSubresourceLayers& layers,
                     const VkOffset3D& offset, const VkExtent3D& extent) {
  // In a copy from an array to a 3D image, the depth repeats the count of layers.
  const uint32_t depth = layers.layerCount > 1 ? 1 : extent.depth;
  return {
      subresourceOf(image, aspect, layers), offsetOf(offset), {extent.width, extent.height, depth}, layers.layerCount};
}

template <typename Regions>
void recordBufferCopies(CommandBuffer& commands, const Buffer& source, const Buffer& target, Regions regions) {
  for (const auto& region : regions) {
    commands.record(CopyBytes{source.range(region.srcOffset, region.size), target.memory + region.dstOffset});
  }
}

template <typename Command, typename Regions>
void recordBufferImageCopies(CommandBuffer& commands, const Buffer& buffer, const Image& image, Regions regions) {
  for (const auto& region : regions) {
    const auto aspect = firstAspect(region.imageSubresource.aspectMask);
    commands.record(Command{{buffer.memory + region.bufferOffset, region.bufferRowLength, region.bufferImageHeight},
                            boxOf(image, aspect, region.imageSubresource, region.imageOffset, region.imageExtent)});
  }
}

template <typename Command, typename Regions>
void recordImageCopies(CommandBuffer& commands, const Image& source, const Image& target, Regions regions) {
  for (const auto& region : regions) {
    forEachAspect(region.srcSubresource.aspectMask, [&](abi::Aspect aspect) {
      commands.record(Command{boxOf(source, aspect, region.srcSubresource, region.srcOffset, region.extent),
                              subresourceOf(target, aspect, region.dstSubresource), offsetOf(region.dstOffset)});
    });
  }
}

template <typename Regions>
void recordBlits(CommandBuffer& commands, const Image& source, const Image& target, Regions regions, VkFilter filter) {
  for (const auto& region : regions) {
    forEachAspect(region.srcSubresource.aspectMask, [&](abi::Aspect aspect) {
      commands.record(BlitImage{{.source = subresourceOf(source, aspect, region.srcSubresource),
                                 .target = subresourceOf(target, aspect, region.dstSubresource),
                                 .sourceCorners = {offsetOf(region.srcOffsets[0]), offsetOf(region.srcOffsets[1])},
                                 .targetCorners = {offsetOf(region.dstOffsets[0]), offsetOf(region.dstOffsets[1])},
                                 .layers = region.srcSubresource.layerCount,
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

template <typename Info>
auto regionsOf(const Info& info) {
  return items(info.pRegions, info.regionCount);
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

void api::cmdCopyImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                       std::span<const VkImageCopy> regions) {
  recordImageCopies<CopyImage>(commands, source, target, regions);
}

void api::cmdCopyImage2(CommandBuffer& commands, const VkCopyImageInfo2& info) {
  recordImageCopies<CopyImage>(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info));
}

void api::cmdResolveImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                          std::span<const VkImageResolve> regions) {
  recordImageCopies<ResolveImage>(commands, source, target, regions);
}

void api::cmdResolveImage2(CommandBuffer& commands, const VkResolveImageInfo2& info) {
  recordImageCopies<ResolveImage>(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info));
}

void api::cmdBlitImage(CommandBuffer& commands, Image& source, VkImageLayout, Image& target, VkImageLayout,
                       std::span<const VkImageBlit> regions, VkFilter filter) {
  recordBlits(commands, source, target, regions, filter);
}

void api::cmdBlitImage2(CommandBuffer& commands, const VkBlitImageInfo2& info) {
  recordBlits(commands, *from(info.srcImage), *from(info.dstImage), regionsOf(info), info.filter);
}

}  // namespace lanewise::vulkan
