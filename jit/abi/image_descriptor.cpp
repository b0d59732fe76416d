#include "jit/abi/image_descriptor.h"

namespace lanewise::abi {
namespace {

/// Spells each swizzle one way, so that equal views share code.
std::array<Swizzle, 4> canonical(std::array<Swizzle, 4> swizzle) {
  for (size_t i = 0; i < swizzle.size(); ++i) {
    if (static_cast<size_t>(swizzle[i]) == static_cast<size_t>(Swizzle::R) + i) swizzle[i] = Swizzle::Identity;
  }
  return swizzle;
}

/// An uncompressed view of a compressed image has a texel for each block.
Extent extentOf(const ImageShape& shape, const ViewInfo& view) {
  const Extent extent = shape.extentOf(view.firstLevel);
  if (formatOf(view.format).isCompressed()) return extent;
  const Format& stored = formatOf(shape.format);
  return {stored.blocksIn(extent.width), stored.blocksIn(extent.height), extent.depth};
}

/// A view of another signedness would decode the same blocks to other texels.
bool decodeAlike(const Format& a, const Format& b) {
  return a.compression == b.compression && a.isSigned() == b.isSigned();
}

/// The view of an image's decoded texels that looks the same as a view of its blocks.
ViewInfo ofDecodedTexels(ViewInfo view) {
  const Format& blocks = formatOf(view.format);
  view.format = blocks.decodedFormat;
  if (blocks.channels[3].bits != 0) return view;
  if (view.swizzle[3] == Swizzle::Identity) view.swizzle[3] = Swizzle::A;
  std::ranges::replace(view.swizzle, Swizzle::A, Swizzle::One);
  return view;
}

ImageDescriptor describePlanes(const Image& image, const ViewInfo& view) {
  const Format& format = formatOf(image.shape.format);
  ImageDescriptor descriptor = describeView(planeOf(image, 0), {.format = format.lumaFormat, .swizzle = view.swizzle});
  descriptor.texels.state.format = format.index;
  for (uint32_t i = 1; i < format.planes; ++i) {
    const Image plane = planeOf(image, i);
    descriptor.offsets[i] = static_cast<uint32_t>(plane.memory - image.memory);
    descriptor.rowPitches[i] = layoutOf(plane.shape, Aspect::Color, 0).rowPitch;
  }
  return descriptor;
}

}  // namespace

ImageDescriptor describeView(const Image& image, const ViewInfo& view) {
  if (formatOf(image.shape.format).isPlanar()) return describePlanes(image, view);
  if (image.shape.keepsDecoded && decodeAlike(formatOf(image.shape.format), formatOf(view.format))) {
    return describeView(decodedTexelsOf(image), ofDecodedTexels(view));
  }
  const Extent extent = extentOf(image.shape, view);
  const LevelLayout first = layoutOf(image.shape, view.aspect, view.firstLevel);
  const uint64_t start = first.offsetOf(0, 0, view.firstLayer);
  const float minLod = std::max(view.minLod - static_cast<float>(view.firstLevel), 0.0F);
  const ViewState state{.format = formatOf(view.format).plane(view.aspect).index,
                        .singleLevel = view.levels == 1,
                        .is3D = view.is3D,
                        .hasMinLod = minLod > 0,
                        .swizzle = canonical(view.swizzle)};
  ImageDescriptor descriptor{
      .texels = {image.memory + start, state, extent.width, static_cast<uint32_t>(sizeOf(image.shape) - start)},
      .height = extent.height,
      .slices = view.is3D ? extent.depth : view.layers,
      .levelCount = view.levels,
      .samples = image.shape.samples,
      .samplePitch = static_cast<uint32_t>(first.samplePitch),
      .minLod = minLod};
  for (uint32_t i = 0; i <= view.levels; ++i) {
    const LevelLayout level = layoutOf(image.shape, view.aspect, view.firstLevel + std::min(i, view.levels - 1));
    descriptor.offsets[i] = static_cast<uint32_t>(level.offsetOf(0, 0, view.firstLayer) - start);
    descriptor.rowPitches[i] = level.rowPitch;
  }
  return descriptor;
}

TexelBufferDescriptor describeTexelBuffer(std::byte* base, uint64_t bytes, uint32_t format) {
  const Format& texel = formatOf(format);
  if (!texel.isDefined()) return {};
  const auto width = static_cast<uint32_t>(std::min<uint64_t>(bytes / texel.bytes, kMaxTexelBufferElements));
  return {base, {.format = texel.index}, width, width * texel.bytes};
}

}  // namespace lanewise::abi
