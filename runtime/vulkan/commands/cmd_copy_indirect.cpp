// Copies whose regions are in device memory. Shaders may have written those, so one that leaves its allocation or its
// image is left out.
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/image_regions.h"

namespace lanewise::vulkan {
namespace {

template <typename Region>
struct Regions {
  VkStridedDeviceAddressRangeKHR range;
  uint32_t count;

  /// Calls `visit(region, index)`.
  template <typename Visit>
  void forEach(Execution& execution, const Visit& visit) const {
    execution.awaitWrites();
    const std::span records = execution.device.addresses.bytesAt(range.address);
    for (size_t index = 0; index < count; ++index) {
      if (index * range.stride + sizeof(Region) > records.size())
        return execution.reportSkipped("a region of an indirect copy lies outside any allocation");
      visit(load<Region>(&records[index * range.stride]), index);
    }
  }
};

struct CopyMemory {
  Regions<VkCopyMemoryIndirectCommandKHR> regions;

  void run(Execution& execution) const {
    regions.forEach(execution, [&](const VkCopyMemoryIndirectCommandKHR& region, size_t) {
      const std::span source = execution.device.addresses.bytesAt(region.srcAddress, region.size);
      const std::span target = execution.device.addresses.bytesAt(region.dstAddress, region.size);
      if (source.size() != region.size || target.size() != region.size)
        return execution.reportSkipped("a region of vkCmdCopyMemoryIndirectKHR passes the end of an allocation");
      exec::copyBytes(execution.workers, source.data(), target.data(), region.size);
    });
  }
};

bool isInImage(const exec::ImageBox& box) {
  const abi::ImageShape& shape = box.subresource.image.shape;
  const abi::Extent level = shape.extentOf(box.subresource.level);
  const auto fits = [](int64_t start, uint64_t length, uint64_t size) { return start >= 0 && start + length <= size; };
  const auto isAligned = [&](int32_t at) { return at % abi::formatOf(shape.format).blockSide() == 0; };
  return fits(box.offset.x, box.extent.width, level.width) && fits(box.offset.y, box.extent.height, level.height) &&
         fits(box.offset.z, box.extent.depth, level.depth) && isAligned(box.offset.x) && isAligned(box.offset.y);
}

struct CopyMemoryToImage {
  Regions<VkCopyMemoryToImageIndirectCommandKHR> regions;
  const Image* image;
  std::span<const VkImageSubresourceLayers> subresources;

  void run(Execution& execution) const {
    regions.forEach(execution, [&](VkCopyMemoryToImageIndirectCommandKHR region, size_t index) {
      region.imageSubresource = subresources[index];
      // The slices of a 3D image are given as layers.
      if (image->texels.shape.extent.depth > 1) {
        auto& [aspects, level, first, count] = region.imageSubresource;
        region.imageExtent.depth = image->resolve({aspects, level, 1, first, std::exchange(count, 1)}).layerCount;
        region.imageOffset.z = static_cast<int32_t>(std::exchange(first, 0));
      }
      const exec::ImageBox box = boxOf(*image, region);
      const std::span source = execution.device.addresses.bytesAt(region.srcAddress);
      const exec::BufferTexels texels{source.data(), region.bufferRowLength, region.bufferImageHeight};
      if (!isInImage(box) || exec::bytesIn(texels, box) > source.size()) {
        return execution.reportSkipped(
            "a region of vkCmdCopyMemoryToImageIndirectKHR passes the end of its image or its allocation");
      }
      exec::copyBufferToImage(execution.workers, texels, box);
    });
  }
};

}  // namespace

void api::cmdCopyMemoryIndirect(CommandBuffer& commands, const VkCopyMemoryIndirectInfoKHR& info) {
  commands.record(CopyMemory{{info.copyAddressRange, info.copyCount}});
}

void api::cmdCopyMemoryToImageIndirect(CommandBuffer& commands, const VkCopyMemoryToImageIndirectInfoKHR& info) {
  commands.record(CopyMemoryToImage{{info.copyAddressRange, info.copyCount},
                                    from(info.dstImage),
                                    commands.keep(items(info.pImageSubresources, info.copyCount))});
}

}  // namespace lanewise::vulkan
