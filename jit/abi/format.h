// The one table of texel and vertex formats. Its rows are generated from vk.xml.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace lanewise::abi {

/// How a channel's bits are read. The alpha of an sRGB format is Unorm.
enum class Numeric : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Ufloat, Sfloat, Srgb };

enum class Compression : uint8_t {
  // clang-format off
  None, Bc1, Bc1Alpha, Bc2, Bc3, Bc4, Bc5, Bc6h, Bc7, Etc2, Etc2Punchthrough, Etc2Alpha, EacR, EacRg,
  // clang-format on
};

/// The values are those of VkImageAspectFlagBits.
enum class Aspect : uint8_t { Color = 1, Depth = 2, Stencil = 4 };

/// Bits of a texel, taken as one little-endian number. A channel that the format lacks has none.
struct Channel {
  uint8_t offset = 0;
  uint8_t bits = 0;
};

struct Format {
  std::string_view name = "UNDEFINED";
  uint32_t number = 0;  ///< The VkFormat.
  uint8_t index = 0;    ///< In allFormats(): a short name for keys.
  uint8_t bytes = 0;    ///< Of a texel, or of a compressed block.
  Numeric numeric = Numeric::Unorm;
  /// Red, green, blue and alpha. Depth and stencil are red. Those of a compressed format are in its decoded texel.
  std::array<Channel, 4> channels{};
  bool sharedExponent = false;
  Compression compression = Compression::None;
  uint32_t decodedFormat = 0;  ///< What a compressed block's texels become.
  uint32_t depthFormat = 0;    ///< Of the plane that holds depth, if there is one.
  uint32_t stencilFormat = 0;
  /// A video format has a plane of luma and one or two of chroma. Of its channels only the sizes count.
  uint8_t planes = 1;
  std::array<uint8_t, 2> chromaShift{};  ///< 1 along each axis on which chroma has half the resolution.
  uint32_t lumaFormat = 0;
  uint32_t chromaFormat = 0;

  bool isDefined() const { return number != 0; }
  bool isCompressed() const { return compression != Compression::None; }
  bool is64Bit() const { return channels[0].bits == 64; }
  bool isPlanar() const { return planes > 1; }
  bool isScaled() const { return numeric == Numeric::Uscaled || numeric == Numeric::Sscaled; }
  bool isInteger() const { return numeric == Numeric::Uint || numeric == Numeric::Sint; }
  bool isFloat() const { return numeric == Numeric::Ufloat || numeric == Numeric::Sfloat; }
  bool isSigned() const {
    return numeric == Numeric::Snorm || numeric == Numeric::Sscaled || numeric == Numeric::Sint ||
           numeric == Numeric::Sfloat;
  }
  bool hasDepth() const { return depthFormat != 0; }
  bool hasStencil() const { return stencilFormat != 0; }
  bool isColor() const { return !hasDepth() && !hasStencil(); }
  /// The texels along each side of a block.
  uint32_t blockSide() const { return isCompressed() ? 4 : 1; }
  uint32_t blocksIn(uint32_t texels) const { return (texels + blockSide() - 1) / blockSide(); }
  /// The format that an aspect is stored in. Depth and stencil never share a plane, so ask for this before reading
  /// `bytes` or `channels` of a format that may have both.
  const Format& plane(Aspect aspect) const;
};

/// Row 0 is the undefined format.
std::span<const Format> allFormats();
/// The row of a VkFormat, or the undefined one if the driver does not have it.
const Format& formatOf(uint32_t number);

/// What a format can be used for, as VkFormatFeatureFlags2. Linear and optimal tiling are the same.
uint64_t imageFeaturesOf(const Format& format);
uint64_t bufferFeaturesOf(const Format& format);

}  // namespace lanewise::abi
