// Which images and buffer views can be made, going by the format table.
#include <algorithm>
#include <bit>

#include "runtime/vulkan/device_memory.h"
#include "runtime/vulkan/limits.h"
#include "runtime/vulkan/object.h"
#include "runtime/vulkan/state_conversion.h"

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
};

constexpr VkImageCreateFlags kUnsupportedFlags =
    VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT | VK_IMAGE_CREATE_SPARSE_ALIASED_BIT |
    VK_IMAGE_CREATE_PROTECTED_BIT | VK_IMAGE_CREATE_DISJOINT_BIT;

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
  if (abi::imageFeaturesOf(format) == 0 || (info.flags & kUnsupportedFlags) != 0) return false;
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
  return abi::bufferFeaturesOf(abi::formatOf(format)) |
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
  if (abi::formatOf(info.format).isPlanar()) properties.maxMipLevels = properties.maxArrayLayers = 1;
  properties.sampleCounts = canMultisample(info) ? kSampleCounts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT};
  properties.maxResourceSize = abi::kMaxImageBytes;
}

}  // namespace

void api::getPhysicalDeviceFormatProperties(PhysicalDevice&, VkFormat format, VkFormatProperties& properties) {
  const auto image = static_cast<VkFormatFeatureFlags>(abi::imageFeaturesOf(abi::formatOf(format)) & kOldFeatures);
  const auto buffer = static_cast<VkFormatFeatureFlags>(bufferFeaturesOf(format) & kOldFeatures);
  properties = {image, image, buffer};
}

void api::getPhysicalDeviceFormatProperties2(PhysicalDevice& physicalDevice, VkFormat format,
                                             VkFormatProperties2& properties) {
  getPhysicalDeviceFormatProperties(physicalDevice, format, properties.formatProperties);
  if (auto* wide = find<VkFormatProperties3>(properties.pNext)) {
    wide->linearTilingFeatures = wide->optimalTilingFeatures = abi::imageFeaturesOf(abi::formatOf(format));
    wide->bufferFeatures = bufferFeaturesOf(format);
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
  describe(info, properties.imageFormatProperties);
}

}  // namespace lanewise::vulkan
