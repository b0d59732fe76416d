// Which images and buffer views can be made, going by the format table.
#include <algorithm>
#include <bit>

#include "runtime/raster/framebuffer.h"
#include "runtime/rays/build/primitives.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/vulkan/entry/object.h"
#include "runtime/vulkan/resources/device_memory.h"
#include "runtime/vulkan/state/wide_formats.h"

namespace lanewise::vulkan {
namespace {

/// The first form of the flags has room for 31 of them.
constexpr VkFormatFeatureFlags2 kOldFeatures = 0x7fffffff;

constexpr VkFormatFeatureFlags2 kAttachmentFeatures =
    VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;

/// A usage needs one of these features.
constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags2> kUsages[] = {
    {VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT},
    {VK_IMAGE_USAGE_TRANSFER_DST_BIT, VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT},
    {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
    {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, kAttachmentFeatures},
    {VK_IMAGE_USAGE_HOST_TRANSFER_BIT, VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT},
};

constexpr VkImageCreateFlags kUnsupportedFlags =
    VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT | VK_IMAGE_CREATE_SPARSE_ALIASED_BIT |
    VK_IMAGE_CREATE_PROTECTED_BIT | VK_IMAGE_CREATE_DISJOINT_BIT;

/// Mesa's Zink stores OpenGL's L4A4 texels in R4G4 images with the two halves swapped, if it finds that format with
/// optimal tiling. Vulkan does not require it, and linear images are as fast.
VkFormatFeatureFlags2 imageFeaturesOf(VkFormat format, VkImageTiling tiling) {
  const bool isWithheld = format == VK_FORMAT_R4G4_UNORM_PACK8 && tiling == VK_IMAGE_TILING_OPTIMAL;
  return isWithheld ? 0 : abi::imageFeaturesOf(abi::formatOf(format));
}

/// With extended usage, it is enough that some view of the image has the feature.
VkFormatFeatureFlags2 featuresOfViews(const abi::Format& format, VkImageCreateFlags flags) {
  VkFormatFeatureFlags2 features = abi::imageFeaturesOf(format);
  if ((flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) == 0 || !format.isColor()) return features;
  if (format.isPlanar()) return features | abi::imageFeaturesOf(abi::formatOf(format.lumaFormat));
  const bool blocksAsTexels = (flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT) != 0;
  for (const abi::Format& view : abi::allFormats()) {
    const bool sameBlocks = view.compression == format.compression || (blocksAsTexels && !view.isCompressed());
    if (view.isColor() && view.bytes == format.bytes && sameBlocks) features |= abi::imageFeaturesOf(view);
  }
  return features;
}

bool isSupported(const VkPhysicalDeviceImageFormatInfo2& info) {
  const abi::Format& format = abi::formatOf(info.format);
  const auto* external = find<VkPhysicalDeviceExternalImageFormatInfo>(info.pNext);
  if (imageFeaturesOf(info.format, info.tiling) == 0 || (info.flags & kUnsupportedFlags) != 0) return false;
  if (external != nullptr && external->handleType != 0 &&
      externalPropertiesOf(external->handleType).externalMemoryFeatures == 0) {
    return false;
  }
  if (info.type != VK_IMAGE_TYPE_2D && format.isPlanar()) return false;

  const auto* stencil = find<VkImageStencilUsageCreateInfo>(info.pNext);
  const VkImageUsageFlags usage = info.usage | (stencil != nullptr ? stencil->stencilUsage : 0);
  const VkFormatFeatureFlags2 features = featuresOfViews(format, info.flags);
  return std::ranges::all_of(kUsages, [&](const auto& row) { return !(usage & row.first) || features & row.second; });
}

bool canMultisample(const VkPhysicalDeviceImageFormatInfo2& info) {
  return info.type == VK_IMAGE_TYPE_2D && info.tiling == VK_IMAGE_TILING_OPTIMAL &&
         (info.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) == 0 &&
         (abi::imageFeaturesOf(abi::formatOf(info.format)) & kAttachmentFeatures) != 0;
}

VkFormatFeatureFlags2 bufferFeaturesOf(VkFormat format) {
  const abi::Format& row = abi::formatOf(format);
  return abi::bufferFeaturesOf(row) |
         (rays::isVertexFormat(row) ? VK_FORMAT_FEATURE_2_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR : 0) |
         (wideChannelsOf(format) != 0 ? VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT : 0);
}

VkExtent3D largestExtent(VkImageType type) {
  if (type == VK_IMAGE_TYPE_3D) return {kMaxVolumeSide, kMaxVolumeSide, kMaxVolumeSide};
  return {kMaxImageSide, type == VK_IMAGE_TYPE_2D ? kMaxImageSide : 1, 1};
}

void describe(const VkPhysicalDeviceImageFormatInfo2& info, VkImageFormatProperties& properties) {
  properties = {};
  if (!isSupported(info)) throw Error(VK_ERROR_FORMAT_NOT_SUPPORTED);
  properties.maxExtent = largestExtent(info.type);
  properties.maxMipLevels = std::bit_width(properties.maxExtent.width);
  properties.maxArrayLayers = info.type == VK_IMAGE_TYPE_3D ? 1 : kMaxImageLayers;
  if (abi::formatOf(info.format).isPlanar()) properties.maxMipLevels = 1;
  properties.sampleCounts = canMultisample(info) ? kSampleCounts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT};
  properties.maxResourceSize = abi::kMaxImageBytes;
}

}  // namespace

void api::getPhysicalDeviceFormatProperties(PhysicalDevice&, VkFormat format, VkFormatProperties& properties) {
  const auto old = [](VkFormatFeatureFlags2 features) {
    return static_cast<VkFormatFeatureFlags>(features & kOldFeatures);
  };
  properties = {old(imageFeaturesOf(format, VK_IMAGE_TILING_LINEAR)),
                old(imageFeaturesOf(format, VK_IMAGE_TILING_OPTIMAL)), old(bufferFeaturesOf(format))};
}

void api::getPhysicalDeviceFormatProperties2(PhysicalDevice& physicalDevice, VkFormat format,
                                             VkFormatProperties2& properties) {
  getPhysicalDeviceFormatProperties(physicalDevice, format, properties.formatProperties);
  if (auto* wide = find<VkFormatProperties3>(properties.pNext)) {
    wide->linearTilingFeatures = imageFeaturesOf(format, VK_IMAGE_TILING_LINEAR);
    wide->optimalTilingFeatures = imageFeaturesOf(format, VK_IMAGE_TILING_OPTIMAL);
    wide->bufferFeatures = bufferFeaturesOf(format);
  }
  if (auto* resolve = find<VkSubpassResolvePerformanceQueryEXT>(properties.pNext)) {
    const bool isDrawn = (imageFeaturesOf(format, VK_IMAGE_TILING_OPTIMAL) & kAttachmentFeatures) != 0;
    resolve->optimal = isDrawn && raster::resolvesInTile(abi::formatOf(format));
  }
}

void api::getPhysicalDeviceImageFormatProperties(PhysicalDevice&, VkFormat format, VkImageType type,
                                                 VkImageTiling tiling, VkImageUsageFlags usage,
                                                 VkImageCreateFlags flags, VkImageFormatProperties& properties) {
  describe({.format = format, .type = type, .tiling = tiling, .usage = usage, .flags = flags}, properties);
}

void api::getPhysicalDeviceImageFormatProperties2(PhysicalDevice&, const VkPhysicalDeviceImageFormatInfo2& info,
                                                  VkImageFormatProperties2& properties) {
  if (auto* external = find<VkExternalImageFormatProperties>(properties.pNext)) {
    const auto* asked = find<VkPhysicalDeviceExternalImageFormatInfo>(info.pNext);
    external->externalMemoryProperties =
        asked != nullptr ? externalPropertiesOf(asked->handleType) : VkExternalMemoryProperties{};
  }
  if (auto* conversion = find<VkSamplerYcbcrConversionImageFormatProperties>(properties.pNext)) {
    conversion->combinedImageSamplerDescriptorCount = 1;
  }
  if (auto* copies = find<VkHostImageCopyDevicePerformanceQuery>(properties.pNext)) {
    copies->optimalDeviceAccess = copies->identicalMemoryLayout = VK_TRUE;
  }
  describe(info, properties.imageFormatProperties);
}

}  // namespace lanewise::vulkan
