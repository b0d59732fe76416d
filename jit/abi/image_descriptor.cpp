#include "jit/abi/image_descriptor.h"

#include "jit/abi/decoded_texels.h"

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

DecodedTexels* decodedTexelsOf(const Image& image, const Format& viewed) {
  static constinit DecodedTexels none{
      .request = [](DecodedTexels*, const uint32_t*, uint64_t, uint64_t) -> uint64_t { return 0; }};
  // A view of another signedness would decode the same blocks to other texels.
  const Format& stored = formatOf(image.shape.format);
  const bool decodesAlike = stored.compression == viewed.compression && stored.isSigned() == viewed.isSigned();
  return image.decoded != nullptr && decodesAlike ? image.decoded : &none;
}

ImageDescriptor describePlanes(const Image& image, const ViewInfo& view) {
  const Format& format = formatOf(image.shape.format);
  ImageDescriptor descriptor = describeView(
      planeOf(image, 0),
      {.format = format.lumaFormat, .firstLayer = view.firstLayer, .layers = view.layers, .swizzle = view.swizzle});
  descriptor.texels.state.format = format.index;
  descriptor.layout = layoutOfPlanes(image.shape, view.firstLayer);
  return descriptor;
}

}  // namespace

ImageDescriptor describeView(const Image& image, const ViewInfo& view) {
  if (formatOf(image.shape.format).isPlanar()) return describePlanes(image, view);
  const Extent extent = extentOf(image.shape, view);
  const uint64_t start = layoutOf(image.shape, view.aspect, view.firstLevel).offsetOf(0, 0, view.firstLayer);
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
      .minLod = minLod,
      .layout = layoutOfView(image.shape, view.aspect, view.firstLevel, view.levels, view.firstLayer)};
  if (formatOf(view.format).isCompressed()) {
    descriptor.decoded = decodedTexelsOf(image, formatOf(view.format));
    descriptor.start = static_cast<uint32_t>(start);
    descriptor.chunkShift = descriptor.decoded->chunkShift;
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
