#include "jit/abi/image_layout.h"

#include "jit/abi/align.h"

namespace lanewise::abi {
namespace {

constexpr uint32_t kCacheLine = 64;

/// Rows a large power of two apart would compete for the same few cache sets, so those get one line more.
uint32_t rowPitchOf(uint32_t rowBytes) {
  const auto pitch = static_cast<uint32_t>(roundUp(rowBytes, 16));
  return pitch % 1024 == 0 ? pitch + kCacheLine : pitch;
}

/// Lays out the levels of a plane that starts at `start`, and returns the last one asked for.
LevelLayout walkLevels(const ImageShape& shape, const Format& plane, uint64_t start, uint32_t lastLevel) {
  LevelLayout layout{.offset = start, .blockBytes = plane.bytes};
  for (uint32_t level = 0; level <= lastLevel; ++level) {
    const Extent extent = shape.extentOf(level);
    layout.offset = roundUp(layout.offset + layout.samplePitch * shape.samples, kImageAlignment);
    layout.rowPitch = rowPitchOf(plane.blocksIn(extent.width) * plane.bytes);
    layout.slicePitch = uint64_t{layout.rowPitch} * plane.blocksIn(extent.height);
    layout.samplePitch = layout.slicePitch * extent.depth * shape.layers;
  }
  return layout;
}

uint64_t endOf(const ImageShape& shape, Aspect aspect) {
  return layoutOf(shape, aspect, shape.levels - 1).offsetOf(0, 0, 0, shape.samples);
}

uint64_t sizeOfTexels(const ImageShape& shape) {
  const Aspect last = formatOf(shape.format).hasStencil() ? Aspect::Stencil : Aspect::Color;
  return roundUp(endOf(shape, last) + kImageOverrun, kImageAlignment);
}

ImageShape shapeOfPlane(const ImageShape& shape, uint32_t plane) {
  const Format& format = formatOf(shape.format);
  if (plane == 0) return {format.lumaFormat, shape.extent};
  const auto shrink = [](uint32_t size, uint32_t shift) { return (size + shift) >> shift; };
  return {format.chromaFormat,
          {shrink(shape.extent.width, format.chromaShift[0]), shrink(shape.extent.height, format.chromaShift[1])}};
}

uint64_t startOfPlane(const ImageShape& shape, uint32_t plane) {
  uint64_t start = 0;
  for (uint32_t i = 0; i < plane; ++i) start += sizeOfTexels(shapeOfPlane(shape, i));
  return start;
}

}  // namespace

LevelLayout layoutOf(const ImageShape& shape, Aspect aspect, uint32_t level) {
  const Format& format = formatOf(shape.format);
  const bool followsDepth = aspect == Aspect::Stencil && format.hasDepth() && format.hasStencil();
  return walkLevels(shape, format.plane(aspect), followsDepth ? endOf(shape, Aspect::Depth) : 0, level);
}

uint64_t sizeOf(const ImageShape& shape) {
  if (const Format& format = formatOf(shape.format); format.isPlanar()) return startOfPlane(shape, format.planes);
  return sizeOfTexels(shape) + (shape.keepsDecoded ? sizeOfTexels(shape.decoded()) : 0);
}

Image planeOf(const Image& image, uint32_t plane) {
  return {shapeOfPlane(image.shape, plane), image.memory + startOfPlane(image.shape, plane)};
}

Image decodedTexelsOf(const Image& image) { return {image.shape.decoded(), image.memory + sizeOfTexels(image.shape)}; }

}  // namespace lanewise::abi
