// Where each texel of an image is. This is the only C++ that knows, and jit/stages/image/layout.h is its counterpart
// for generated code.
//
// Other code may rely on this much. Planes (colour or depth, then stencil) hold levels, levels hold samples, and
// samples hold slices (array layers or depth), which are all arranged alike. The order of the texels within a slice is
// private, so ask for it by `offsetOf` or `forEachRegion`. For a compressed format, read "block" for "texel".
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "jit/abi/format.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxImageLevels = 15;
/// Generated code addresses texels with signed 32-bit offsets. Refuse an image whose `sizeOf` is above this.
inline constexpr uint64_t kMaxImageBytes = uint64_t{1} << 31;
inline constexpr uint32_t kImageAlignment = 64;
/// A load that starts at a texel may run this far past it, since every image of texels ends in as much padding.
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
  /// Generated code loads a compressed image's blocks only through uncompressed views. Without those it has no padding.
  bool hasBlockTexelViews = false;
  /// Whether the application or a window system reads its memory, so that it must be laid out as `linearLayoutOf` says.
  bool isLinear = false;

  Extent extentOf(uint32_t level) const {
    const auto shrink = [level](uint32_t size) { return std::max(size >> level, 1U); };
    return {shrink(extent.width), shrink(extent.height), shrink(extent.depth)};
  }
};

struct TexelRect {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t columns = 0;
  uint32_t rows = 0;
};

/// A rectangle in which the texels of each row are contiguous, and the rows are evenly spaced.
struct ImageRegion : TexelRect {
  uint64_t offset = 0;  ///< Of its first texel, from the image's start.
  uint64_t rowStride = 0;

  uint64_t offsetOfRow(uint32_t row) const { return offset + row * rowStride; }
};

/// Texels of one row that are contiguous, and as many as can be.
struct TexelRun {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t paddedBytes = 0;  ///< No other run starts within these.
};

/// One level of one aspect. No image has both depth and layers, so a slice is either.
class LevelLayout {
 public:
  LevelLayout() = default;
  /// Tightly packed slices of texels in a buffer.
  static LevelLayout packed(uint32_t texelBytes, uint32_t columns, uint32_t rows);

  /// From the image's start.
  uint64_t offsetOf(uint32_t x, uint32_t y, uint32_t slice, uint32_t sample = 0) const;
  uint32_t texelBytes() const { return texelBytes_; }
  uint64_t sliceBytes() const { return slicePitch_; }
  uint64_t end() const { return end_; }

  /// Calls `visit(region)` on regions that cover `rect` once, from left to right and then downward.
  template <typename Visit>
  void forEachRegion(const TexelRect& rect, uint32_t slice, uint32_t sample, const Visit& visit) const {
    for (uint32_t y = 0; y < rect.rows;) {
      uint32_t rows = rect.rows - y;
      for (uint32_t x = 0; x < rect.columns;) {
        const ImageRegion region = firstRegionOf({rect.x + x, rect.y + y, rect.columns - x, rows}, slice, sample);
        visit(region);
        x += region.columns;
        rows = region.rows;
      }
      y += rows;
    }
  }

  /// The first run in memory that starts at `offset` or later. If there is none, its offset is `end()`.
  TexelRun runFrom(uint64_t offset) const;

 private:
  friend struct LayoutRules;

  /// The largest at the rectangle's top left corner. Regions that lie side by side have the same rows.
  ImageRegion firstRegionOf(const TexelRect& rect, uint32_t slice, uint32_t sample) const;

  uint64_t offset_ = 0;
  uint64_t end_ = 0;
  uint64_t samplePitch_ = 0;
  uint64_t slicePitch_ = 0;
  uint64_t rowPitch_ = 0;
  uint32_t columns_ = 0;
  uint32_t texelBytes_ = 0;
};

LevelLayout layoutOf(const ImageShape& shape, Aspect aspect, uint32_t level);

/// What the application or a window system is told about a level of an image that `isLinear`.
struct LinearLayout {
  uint64_t offset = 0;
  uint64_t slicePitch = 0;
  uint32_t rowPitch = 0;
};

LinearLayout linearLayoutOf(const ImageShape& shape, Aspect aspect, uint32_t level);

/// The part of a descriptor that locates a view's texels. Only jit/stages/image/layout.cpp reads it.
struct ViewLayout {
  /// An entry for each level. A filter may read one level past the view's last, with no weight, so that one is
  /// repeated. A video format has an entry for each plane instead.
  using LevelTable = std::array<uint32_t, kMaxImageLevels + 1>;

  uint32_t samplePitch = 0;
  LevelTable offsets{};  ///< From the first slice of the view's first level to its first slice of each.
  LevelTable rowPitches{};
};

ViewLayout layoutOfView(const ImageShape& shape, Aspect aspect, uint32_t firstLevel, uint32_t levels,
                        uint32_t firstSlice);
/// For a view of all the planes of a video format.
ViewLayout layoutOfPlanes(const ImageShape& shape, uint32_t firstLayer);

/// The memory that the image needs, padding included. It never shrinks as the extent grows, which Vulkan requires.
uint64_t sizeOf(const ImageShape& shape);

struct DecodedTexels;

/// An image that is bound to memory.
struct Image {
  ImageShape shape;
  std::byte* memory = nullptr;
  DecodedTexels* decoded = nullptr;  ///< Of a compressed image, if they are cached.
};

/// A plane of a video format is an image of its own, with one level and one layer. The planes follow each other.
Image planeOf(const Image& image, uint32_t plane);
/// One level of a compressed image with block-texel views, as an image of `format` with a texel for each block.
Image blocksAsTexels(const Image& image, uint32_t level, uint32_t format);

}  // namespace lanewise::abi
