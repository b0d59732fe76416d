#include "runtime/vulkan/resources/image.h"

#include <bit>

#include "runtime/exec/transfer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/present/swapchain.h"
#include "runtime/vulkan/resources/device_memory.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

std::optional<exec::TextureCache::Writers> writersOf(const VkImageCreateInfo& info) {
  if (!abi::formatOf(info.format).isCompressed() || (info.usage & VK_IMAGE_USAGE_SAMPLED_BIT) == 0) return {};
  // Without one of these, a write to the image's memory by other means leaves its contents undefined.
  constexpr VkImageCreateFlags kShared = VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT;
  const auto* external = find<VkExternalMemoryImageCreateInfo>(info.pNext);
  const bool isShared = info.tiling != VK_IMAGE_TILING_OPTIMAL || (info.flags & kShared) != 0 ||
                        (external != nullptr && external->handleTypes != 0);
  return isShared ? exec::TextureCache::Writers::Any : exec::TextureCache::Writers::Transfers;
}

abi::ImageShape shapeOf(const VkImageCreateInfo& info) {
  const auto* alias = find<VkImageSwapchainCreateInfoKHR>(info.pNext);
  const bool isPresented = alias != nullptr && alias->swapchain != VK_NULL_HANDLE;
  return {.format = static_cast<uint32_t>(info.format),
          .extent = {info.extent.width, info.extent.height, info.extent.depth},
          .levels = info.mipLevels,
          .layers = info.arrayLayers,
          .samples = static_cast<uint32_t>(info.samples),
          .hasBlockTexelViews = (info.flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT) != 0,
          .isLinear = info.tiling != VK_IMAGE_TILING_OPTIMAL || isPresented};
}

constexpr VkImageUsageFlags kReadsOfAttachments =
    VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
constexpr VkImageAspectFlags kPlanes =
    VK_IMAGE_ASPECT_PLANE_0_BIT | VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_PLANE_2_BIT;

}  // namespace

abi::Aspect firstAspect(VkImageAspectFlags aspects) {
  return (aspects & kPlanes) != 0 ? abi::Aspect::Color : static_cast<abi::Aspect>(aspects & -aspects);
}

Image::Image(Device& device, const VkImageCreateInfo& info)
    : texels{shapeOf(info)},
      mayBeReadAsAttachment((info.usage & kReadsOfAttachments) != 0),
      writers(writersOf(info)),
      heapSlots(device.heapTable) {
  if (!abi::formatOf(info.format).isDefined()) {
    throw Error(VK_ERROR_FORMAT_NOT_SUPPORTED,
                "images of VkFormat " + std::to_string(info.format) + " are not supported");
  }
  if (abi::sizeOf(texels.shape) > abi::kMaxImageBytes) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

VkImageSubresourceRange Image::resolve(VkImageSubresourceRange range) const {
  // Seen as an array, a 3D image has a layer for each depth slice.
  const uint32_t layers = texels.shape.layers * texels.shape.extentOf(range.baseMipLevel).depth;
  range.levelCount = std::min(range.levelCount, texels.shape.levels - range.baseMipLevel);
  range.layerCount = std::min(range.layerCount, layers - range.baseArrayLayer);
  return range;
}

abi::Image Image::partOf(VkImageAspectFlags aspects) const {
  if (!abi::formatOf(texels.shape.format).isPlanar() || !std::has_single_bit(aspects & kPlanes)) return texels;
  return abi::planeOf(texels, std::countr_zero((aspects & kPlanes) / VK_IMAGE_ASPECT_PLANE_0_BIT));
}

ImageView::ImageView(Device&, const VkImageViewCreateInfo& info)
    : image(from(info.image)->partOf(info.subresourceRange.aspectMask)),
      mayBeReadAsAttachment(from(info.image)->mayBeReadAsAttachment) {
  const VkImageSubresourceRange range = from(info.image)->resolve(info.subresourceRange);
  const auto swizzle = [](VkComponentSwizzle component) { return static_cast<abi::Swizzle>(component); };
  const SamplerYcbcrConversion* conversion = conversionIn(info.pNext);
  const auto [r, g, b, a] = conversion != nullptr ? conversion->components : info.components;
  const bool is3D = info.viewType == VK_IMAGE_VIEW_TYPE_3D;
  view = {.format = static_cast<uint32_t>(info.format),
          .aspect = firstAspect(range.aspectMask),
          .is3D = is3D,
          .firstLevel = range.baseMipLevel,
          .levels = range.levelCount,
          .firstLayer = range.baseArrayLayer,
          .layers = is3D ? 1 : range.layerCount,
          .swizzle = {swizzle(r), swizzle(g), swizzle(b), swizzle(a)}};
  if (const auto* limit = find<VkImageViewMinLodCreateInfoEXT>(info.pNext)) view.minLod = limit->minLod;
  descriptor = abi::describeView(image, view);
  if (const auto* slices = find<VkImageViewSlicedCreateInfoEXT>(info.pNext)) {
    abi::ViewInfo part = view;
    part.firstLayer = slices->sliceOffset;
    sliced = std::make_unique<abi::ImageDescriptor>(abi::describeView(image, part));
    sliced->slices = std::min(slices->sliceCount, descriptor.slices - slices->sliceOffset);
  }
}

std::array<uint32_t, 4> clearBits(const VkClearValue& value, abi::Aspect aspect) {
  const auto words = std::bit_cast<std::array<uint32_t, 4>>(value);
  if (aspect == abi::Aspect::Color) return words;
  return {words[aspect == abi::Aspect::Depth ? 0 : 1]};
}

void api::getImageMemoryRequirements(Device&, Image& image, VkMemoryRequirements& requirements) {
  requirements = requirementsOf(abi::sizeOf(image.texels.shape));
}

void api::getImageMemoryRequirements2(Device&, const VkImageMemoryRequirementsInfo2& info,
                                      VkMemoryRequirements2& requirements) {
  fillRequirements(abi::sizeOf(from(info.image)->texels.shape), requirements);
}

void api::getDeviceImageMemoryRequirements(Device&, const VkDeviceImageMemoryRequirements& info,
                                           VkMemoryRequirements2& requirements) {
  fillRequirements(abi::sizeOf(shapeOf(*info.pCreateInfo)), requirements);
}

void api::bindImageMemory(Device& device, Image& image, DeviceMemory& memory, VkDeviceSize offset) {
  image.texels.memory = memory.bytes.data() + offset;
  if (image.writers) image.cached = device.textures.add(image.texels, *image.writers);
  image.texels.decoded = image.cached.get();
}

void api::bindImageMemory2(Device& device, std::span<const VkBindImageMemoryInfo> infos) {
  for (const VkBindImageMemoryInfo& info : infos) {
    if (const auto* alias = find<VkBindImageMemorySwapchainInfoKHR>(info.pNext)) {
      from(info.image)->texels.memory = from(alias->swapchain)->slots[alias->imageIndex].frame->pixels();
    } else {
      bindImageMemory(device, *from(info.image), *from(info.memory), info.memoryOffset);
    }
    reportBound(info.pNext);
  }
}

void api::getImageSubresourceLayout(Device&, Image& image, const VkImageSubresource& subresource,
                                    VkSubresourceLayout& layout) {
  const abi::Image part = image.partOf(subresource.aspectMask);
  const abi::ImageShape& shape = part.shape;
  const abi::LinearLayout level = abi::linearLayoutOf(shape, firstAspect(subresource.aspectMask), subresource.mipLevel);
  layout = {.offset = static_cast<uint64_t>(part.memory - image.texels.memory) + level.offset +
                      subresource.arrayLayer * level.slicePitch,
            .size = level.slicePitch * shape.extentOf(subresource.mipLevel).depth,
            .rowPitch = level.rowPitch,
            .arrayPitch = level.slicePitch,
            .depthPitch = level.slicePitch};
}

void api::getImageSubresourceLayout2(Device& device, Image& image, const VkImageSubresource2& subresource,
                                     VkSubresourceLayout2& layout) {
  const auto [aspects, level, layer] = subresource.imageSubresource;
  getImageSubresourceLayout(device, image, subresource.imageSubresource, layout.subresourceLayout);
  // The host's copies take packed texels, also when it asks for the device's own arrangement.
  if (auto* copied = find<VkSubresourceHostMemcpySize>(layout.pNext)) {
    const exec::Subresource part{image.partOf(aspects), firstAspect(aspects), level, layer};
    copied->size = exec::bytesIn({}, {.subresource = part, .extent = part.image.shape.extentOf(level)});
  }
}

void api::getDeviceImageSubresourceLayout(Device& device, const VkDeviceImageSubresourceInfo& info,
                                          VkSubresourceLayout2& layout) {
  Image image(device, *info.pCreateInfo);
  getImageSubresourceLayout2(device, image, *info.pSubresource, layout);
}

}  // namespace lanewise::vulkan
