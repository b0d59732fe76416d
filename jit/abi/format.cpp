#include "jit/abi/format.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <bit>

namespace lanewise::abi {
namespace {

constexpr Format kFormats[] = {
    {},
#include "format_table.inc"
};
static_assert(std::ranges::is_sorted(kFormats, {}, &Format::number));

/// Shaders see only one channel of 64 bits.
bool isOnlyCopied(const Format& format) { return format.channels[1].bits == 64; }

/// Whether a texel is written by whole, aligned stores.
bool isWritable(const Format& format) {
  return format.isColor() && !format.isCompressed() && !format.isScaled() && std::has_single_bit(format.bytes);
}

/// Programs from Direct3D keep shadow maps in colour formats of one channel.
bool canHoldDepth(const Format& format) {
  const bool isUnormOrFloat = format.numeric == Numeric::Unorm || format.numeric == Numeric::Sfloat;
  return isUnormOrFloat && format.channels[0].bits != 0 && format.channels[1].bits == 0 && !format.isCompressed();
}

bool hasAtomics(const Format& format) { return format.channels[0].bits >= 32 && format.channels[1].bits == 0; }

constexpr uint64_t kCopies = VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT |
                             VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT |
                             VK_FORMAT_FEATURE_2_COPY_IMAGE_INDIRECT_DST_BIT_KHR;

constexpr uint64_t kWithoutFormat =
    VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;

constexpr uint64_t kConversions = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                                  VK_FORMAT_FEATURE_2_MIDPOINT_CHROMA_SAMPLES_BIT |
                                  VK_FORMAT_FEATURE_2_COSITED_CHROMA_SAMPLES_BIT |
                                  VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER_BIT;

}  // namespace

std::span<const Format> allFormats() { return kFormats; }

const Format& formatOf(uint32_t number) {
  const Format* found = std::ranges::lower_bound(kFormats, number, {}, &Format::number);
  return found != std::end(kFormats) && found->number == number ? *found : kFormats[0];
}

const Format& Format::plane(Aspect aspect) const {
  if (isColor()) return *this;
  return formatOf(aspect == Aspect::Stencil || !hasDepth() ? stencilFormat : depthFormat);
}

uint64_t imageFeaturesOf(const Format& format) {
  if (!format.isDefined() || format.isScaled()) return 0;
  uint64_t features = kCopies;
  if (isOnlyCopied(format)) return features;
  features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT;
  if (format.isPlanar()) return features | kConversions;
  if (!format.is64Bit()) features |= VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
  if (!format.is64Bit() && !format.isCompressed()) features |= VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
  if (!format.isInteger()) {
    features |=
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
  }
  if (canHoldDepth(format)) features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
  if (!format.isColor()) features |= VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
  if (!isWritable(format)) return features;

  features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat;
  if (hasAtomics(format)) features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
  if (!format.is64Bit()) features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
  if (!format.isInteger()) features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
  return features;
}

uint64_t bufferFeaturesOf(const Format& format) {
  if (!format.isDefined() || !format.isColor() || format.isCompressed() || format.isPlanar() || isOnlyCopied(format)) {
    return 0;
  }
  if (format.numeric == Numeric::Srgb) return VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
  uint64_t features = format.is64Bit() ? 0 : VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
  if (!format.isScaled()) features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
  if (!isWritable(format)) return features;

  features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat;
  if (hasAtomics(format)) features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  return features;
}

}  // namespace lanewise::abi
