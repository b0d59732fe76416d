// The descriptor records of image views and texel buffers. All zeros is the null descriptor.
#pragma once

#include "jit/abi/image_layout.h"

namespace lanewise::abi {

/// The values are those of VkComponentSwizzle.
enum class Swizzle : uint8_t { Identity, Zero, One, R, G, B, A };

/// The part of a view that code is specialized on.
struct ViewState {
  uint8_t format = 0;  ///< A Format::index, which is 0 for the null descriptor.
  bool singleLevel = false;
  bool is3D = false;
  bool hasMinLod = false;
  std::array<Swizzle, 4> swizzle{};

  /// A record that a shader never reaches may hold anything, so an index past the table is no error.
  const Format& texelFormat() const { return allFormats()[format < allFormats().size() ? format : 0]; }
  bool isNull() const { return !texelFormat().isDefined(); }
  bool operator==(const ViewState&) const = default;
};

inline constexpr uint32_t kMaxTexelBufferElements = (1U << 27) - 1;

/// It is also the start of an ImageDescriptor, which lets one piece of code read either.
struct TexelBufferDescriptor {
  std::byte* base = nullptr;
  ViewState state;
  uint32_t width = 0;  ///< In texels.
  uint32_t bytes = 0;  ///< That can be reached from `base`.
};

struct ImageDescriptor {
  TexelBufferDescriptor texels;
  uint32_t height = 0;
  uint32_t slices = 0;  ///< Depth or layers. A cube has six layers.
  uint32_t levelCount = 0;
  uint32_t samples = 0;
  float minLod = 0;  ///< Counted from the view's first level.
  ViewLayout layout;
  // Only for a compressed view.
  DecodedTexels* decoded = nullptr;  ///< Never null.
  uint32_t start = 0;                ///< From the image's memory to `base`.
  uint32_t chunkShift = 0;           ///< That of `decoded`, where it is cheaper to read.
};

struct ViewInfo {
  uint32_t format = 0;  ///< The VkFormat.
  Aspect aspect = Aspect::Color;
  bool is3D = false;  ///< If not, the layers of a view of a 3D image are its depth slices.
  uint32_t firstLevel = 0;
  uint32_t levels = 1;
  uint32_t firstLayer = 0;
  uint32_t layers = 1;
  std::array<Swizzle, 4> swizzle{};
  float minLod = 0;  ///< Counted from the image's first level.
};

ImageDescriptor describeView(const Image& image, const ViewInfo& view);
TexelBufferDescriptor describeTexelBuffer(std::byte* base, uint64_t bytes, uint32_t format);

}  // namespace lanewise::abi
