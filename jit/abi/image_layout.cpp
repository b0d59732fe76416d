// Every image is in row-major order, whether or not it `isLinear`: a slice is a single region, and a run is a row.
#include "jit/abi/image_layout.h"

#include "jit/abi/align.h"

namespace lanewise::abi {
namespace {

constexpr uint32_t kCacheLine = 64;
constexpr uint32_t kAliasingPitch = 1024;

struct Padding {
  uint32_t rowAlignment;
  uint32_t levelAlignment;
  uint32_t overrun;
};

Padding paddingOf(const ImageShape& shape) {
  if (formatOf(shape.format).isCompressed() && !shape.hasBlockTexelViews) return {1, 1, 0};
  return {16, kImageAlignment, kImageOverrun};
}

/// Rows a large power of two apart would compete for the same few cache sets, so those get one line more. Slightly
/// longer rows get the same pitch, or they would need less memory.
uint32_t rowPitchOf(uint32_t rowBytes, uint32_t alignment) {
  const auto pitch = static_cast<uint32_t>(roundUp(rowBytes, alignment));
  return pitch < kAliasingPitch ? pitch : std::max(pitch, pitch - pitch % kAliasingPitch + kCacheLine);
}

uint64_t endOf(const ImageShape& shape, Aspect aspect) { return layoutOf(shape, aspect, shape.levels - 1).end(); }

uint64_t sizeOfTexels(const ImageShape& shape) {
  const Aspect last = formatOf(shape.format).hasStencil() ? Aspect::Stencil : Aspect::Color;
  const Padding padding = paddingOf(shape);
  return roundUp(endOf(shape, last) + padding.overrun, padding.levelAlignment);
}

ImageShape shapeOfPlane(const ImageShape& shape, uint32_t plane) {
  const Format& format = formatOf(shape.format);
  if (plane == 0)
    return {.format = format.lumaFormat, .extent = shape.extent, .layers = shape.layers, .isLinear = shape.isLinear};
  const auto shrink = [](uint32_t size, uint32_t shift) { return (size + shift) >> shift; };
  const Extent extent{shrink(shape.extent.width, format.chromaShift[0]),
                      shrink(shape.extent.height, format.chromaShift[1])};
  return {.format = format.chromaFormat, .extent = extent, .layers = shape.layers, .isLinear = shape.isLinear};
}

uint64_t startOfPlane(const ImageShape& shape, uint32_t plane) {
  uint64_t start = 0;
  for (uint32_t i = 0; i < plane; ++i) start += sizeOfTexels(shapeOfPlane(shape, i));
  return start;
}

}  // namespace

struct LayoutRules {
  /// Lays out the levels of a plane that starts at `start`, and returns the last one asked for.
  static LevelLayout walkLevels(const ImageShape& shape, const Format& plane, uint64_t start, uint32_t lastLevel) {
    const Padding padding = paddingOf(shape);
    LevelLayout layout;
    layout.end_ = start;
    layout.texelBytes_ = plane.bytes;
    for (uint32_t level = 0; level <= lastLevel; ++level) {
      const Extent extent = shape.extentOf(level);
      layout.offset_ = roundUp(layout.end_, padding.levelAlignment);
      layout.columns_ = plane.blocksIn(extent.width);
      layout.rowPitch_ = rowPitchOf(layout.columns_ * plane.bytes, padding.rowAlignment);
      layout.slicePitch_ = layout.rowPitch_ * plane.blocksIn(extent.height);
      layout.samplePitch_ = layout.slicePitch_ * extent.depth * shape.layers;
      layout.end_ = layout.offset_ + layout.samplePitch_ * shape.samples;
    }
    return layout;
  }

  static LinearLayout publish(const LevelLayout& level) {
    return {level.offset_, level.slicePitch_, static_cast<uint32_t>(level.rowPitch_)};
  }

  static void setEntry(ViewLayout& view, uint32_t index, const LevelLayout& level, uint64_t offset) {
    if (index == 0) view.samplePitch = static_cast<uint32_t>(level.samplePitch_);
    view.offsets[index] = static_cast<uint32_t>(offset);
    view.rowPitches[index] = static_cast<uint32_t>(level.rowPitch_);
  }
};

LevelLayout LevelLayout::packed(uint32_t texelBytes, uint32_t columns, uint32_t rows) {
  LevelLayout layout;
  layout.texelBytes_ = texelBytes;
  layout.columns_ = columns;
  layout.rowPitch_ = uint64_t{columns} * texelBytes;
  layout.slicePitch_ = layout.rowPitch_ * rows;
  return layout;
}

uint64_t LevelLayout::offsetOf(uint32_t x, uint32_t y, uint32_t slice, uint32_t sample) const {
  return offset_ + sample * samplePitch_ + slice * slicePitch_ + y * rowPitch_ + uint64_t{x} * texelBytes_;
}

ImageRegion LevelLayout::firstRegionOf(const TexelRect& rect, uint32_t slice, uint32_t sample) const {
  return {rect, offsetOf(rect.x, rect.y, slice, sample), rowPitch_};
}

TexelRun LevelLayout::runFrom(uint64_t offset) const {
  return {offset_ + roundUp(std::clamp(offset, offset_, end_) - offset_, rowPitch_), uint64_t{columns_} * texelBytes_,
          rowPitch_};
}

LevelLayout layoutOf(const ImageShape& shape, Aspect aspect, uint32_t level) {
  const Format& format = formatOf(shape.format);
  const bool followsDepth = aspect == Aspect::Stencil && format.hasDepth() && format.hasStencil();
  return LayoutRules::walkLevels(shape, format.plane(aspect), followsDepth ? endOf(shape, Aspect::Depth) : 0, level);
}

LinearLayout linearLayoutOf(const ImageShape& shape, Aspect aspect, uint32_t level) {
  return LayoutRules::publish(layoutOf(shape, aspect, level));
}

ViewLayout layoutOfView(const ImageShape& shape, Aspect aspect, uint32_t firstLevel, uint32_t levels,
                        uint32_t firstSlice) {
  const uint64_t start = layoutOf(shape, aspect, firstLevel).offsetOf(0, 0, firstSlice);
  ViewLayout view;
  for (uint32_t i = 0; i <= levels; ++i) {
    const LevelLayout level = layoutOf(shape, aspect, firstLevel + std::min(i, levels - 1));
    LayoutRules::setEntry(view, i, level, level.offsetOf(0, 0, firstSlice) - start);
  }
  return view;
}

ViewLayout layoutOfPlanes(const ImageShape& shape, uint32_t firstLayer) {
  const uint64_t start = layoutOf(shapeOfPlane(shape, 0), Aspect::Color, 0).offsetOf(0, 0, firstLayer);
  ViewLayout view;
  for (uint32_t i = 0; i < formatOf(shape.format).planes; ++i) {
    const LevelLayout plane = layoutOf(shapeOfPlane(shape, i), Aspect::Color, 0);
    LayoutRules::setEntry(view, i, plane, startOfPlane(shape, i) + plane.offsetOf(0, 0, firstLayer) - start);
  }
  return view;
}

uint64_t sizeOf(const ImageShape& shape) {
  if (const Format& format = formatOf(shape.format); format.isPlanar()) return startOfPlane(shape, format.planes);
  return sizeOfTexels(shape);
}

Image planeOf(const Image& image, uint32_t plane) {
  return {shapeOfPlane(image.shape, plane), image.memory + startOfPlane(image.shape, plane)};
}

Image blocksAsTexels(const Image& image, uint32_t level, uint32_t format) {
  const Format& stored = formatOf(image.shape.format);
  const Extent extent = image.shape.extentOf(level);
  Image texels = image;
  texels.memory += layoutOf(image.shape, Aspect::Color, level).offsetOf(0, 0, 0);
  texels.shape.format = format;
  texels.shape.extent = {stored.blocksIn(extent.width), stored.blocksIn(extent.height), extent.depth};
  texels.shape.levels = 1;
  return texels;
}

}  // namespace lanewise::abi
