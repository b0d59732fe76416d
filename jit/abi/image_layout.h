// Where each texel of an image is. Planes (colour or depth, then stencil) hold levels, levels hold samples, samples
// hold slices (array layers or depth), and slices hold rows of texels or compressed blocks.
#pragma once

#include <algorithm>
#include <cstddef>

#include "jit/abi/format.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxImageLevels = 15;
/// Generated code addresses texels with signed 32-bit offsets. Refuse an image whose `sizeOf` is above this.
inline constexpr uint64_t kMaxImageBytes = uint64_t{1} << 31;
inline constexpr uint32_t kImageAlignment = 64;
/// A load that starts at a texel may run this far past it, since every image ends in as much padding.
inline constexpr uint32_t kImageOverrun = 128;

struct Extent {
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  bool operator==(const Extent&) const = default;
};

struct ImageShape {
  uint32_t format = 0;  ///< The VkFormat.
  Extent extent;
  uint32_t levels = 1;
  uint32_t layers = 1;
  uint32_t samples = 1;
  /// A compressed image may be followed by its texels, decoded, which are much faster to sample. Transfers keep them
  /// current, so nothing else may write such an image.
  bool keepsDecoded = false;

  /// The uncompressed image that a compressed one decodes to.
  ImageShape decoded() const { return {formatOf(format).decodedFormat, extent, levels, layers}; }
  Extent extentOf(uint32_t level) const {
    const auto shrink = [level](uint32_t size) { return std::max(size >> level, 1U); };
    return {shrink(extent.width), shrink(extent.height), shrink(extent.depth)};
  }
};

/// One level of one aspect. No image has both depth and layers, so a slice is either.
struct LevelLayout {
  uint64_t offset = 0;
  uint64_t samplePitch = 0;
  uint64_t slicePitch = 0;
  uint32_t rowPitch = 0;
  uint32_t blockBytes = 0;

  /// From the image's start. For a compressed format, x and y count blocks.
  uint64_t offsetOf(uint32_t x, uint32_t y, uint32_t slice, uint32_t sample = 0) const {
    return offset + sample * samplePitch + slice * slicePitch + uint64_t{y} * rowPitch + uint64_t{x} * blockBytes;
  }
};

LevelLayout layoutOf(const ImageShape& shape, Aspect aspect, uint32_t level);
/// The memory that the image needs, padding included.
uint64_t sizeOf(const ImageShape& shape);

/// An image that is bound to memory.
struct Image {
  ImageShape shape;
  std::byte* memory = nullptr;
};

/// A plane of a video format is an image of its own, with one level and one layer. The planes follow each other.
Image planeOf(const Image& image, uint32_t plane);
/// See ImageShape::keepsDecoded.
Image decodedTexelsOf(const Image& image);

}  // namespace lanewise::abi
