#include "command/vk/storage.h"

#include <cstring>

namespace lanewise::vk {

Storage::Storage(Device& device, const workload::Resource& resource, const Usage& usage)
    : device_(device), resource_(resource) {
  if (usage.buffer) local_ = device.makeLocalBuffer(resource.data.size(), usage.buffer);
  if (usage.image) image_ = device.makeImage(describeImage(resource, usage));
  if (usage.buffer || usage.image || !resource.pointers.empty())
    staging_ = device.makeStagingBuffer(resource.data.size());
}

void Storage::reset(std::span<const Storage> all, bool last) {
  if (!staging_.handle) return;
  std::memcpy(staging_.mapped, resource_.data.data(), resource_.data.size());
  if (last) workload::discardPages(resource_.data);
  for (const workload::Pointer& pointer : resource_.pointers) {
    const VkDeviceAddress address = device_.addressOf(all[pointer.target].buffer());
    std::memcpy(staging_.mapped + pointer.byteOffset, &address, sizeof(address));
  }
  noteWrite(Form::Host);
  if (local_.handle) bringTo(Form::Buffer);
  if (image_) bringTo(Form::Image);
}

void Storage::noteWrite(Form form) {
  written_ = form != Form::Host;
  current_ = {};
  current_[static_cast<size_t>(form)] = true;
}

// Content that is on the device stays there: on a discrete GPU, the staging buffer is across the bus.
void Storage::bringTo(Form form) {
  if (isIn(form)) return;
  device_.barrier();
  const auto bufferOf = [&](bool local) { return local ? local_.handle : staging_.handle; };
  const VkBuffer source = bufferOf(isIn(Form::Buffer)), target = bufferOf(form == Form::Buffer);
  if (form == Form::Image) {
    fillImage(source);
  } else if (isIn(Form::Buffer) || isIn(Form::Host)) {
    const VkBufferCopy whole{.size = resource_.data.size()};
    vkCmdCopyBuffer(device_.commands(), source, target, 1, &whole);
  } else {
    transition(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    const std::vector<VkBufferImageCopy> copies = regions();
    vkCmdCopyImageToBuffer(device_.commands(), image_, layout_, target, countOf(copies), copies.data());
  }
  current_[static_cast<size_t>(form)] = true;
}

void Storage::bringToLayout(VkImageLayout layout) {
  bringTo(Form::Image);
  transition(layout);
}

// Vulkan cannot copy into a multisampled image, so one starts as zeros.
void Storage::fillImage(VkBuffer source) {
  transition(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  const VkImageSubresourceRange range = wholeImage();
  const VkClearValue zero{};
  if (resource_.shape.samples == 1) {
    const std::vector<VkBufferImageCopy> copies = regions();
    vkCmdCopyBufferToImage(device_.commands(), source, image_, layout_, countOf(copies), copies.data());
  } else if (aspects() == VK_IMAGE_ASPECT_COLOR_BIT) {
    vkCmdClearColorImage(device_.commands(), image_, layout_, &zero.color, 1, &range);
  } else {
    vkCmdClearDepthStencilImage(device_.commands(), image_, layout_, &zero.depthStencil, 1, &range);
  }
}

void Storage::transition(VkImageLayout layout) {
  if (layout == layout_) return;
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                     .oldLayout = layout_,
                                     .newLayout = layout,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image_,
                                     .subresourceRange = wholeImage()};
  vkCmdPipelineBarrier(device_.commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                       nullptr, 0, nullptr, 1, &barrier);
  layout_ = layout;
}

std::vector<VkBufferImageCopy> Storage::regions() const {
  std::vector<VkBufferImageCopy> copies;
  for (uint32_t level = 0; level < resource_.shape.levels; ++level) {
    for (const VkImageAspectFlags aspect :
         {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
      if ((aspects() & aspect) == 0) continue;
      const uint64_t offset = aspect == VK_IMAGE_ASPECT_STENCIL_BIT
                                  ? resource_.stencilOffset(level)
                                  : resource_.elementsBeforeLevel(level) * resource_.type.stride;
      copies.push_back({.bufferOffset = offset,
                        .imageSubresource = {aspect, level, 0, resource_.shape.layers},
                        .imageExtent = resource_.shape.extent(level)});
    }
  }
  return copies;
}

std::span<const uint8_t> Storage::hostBytes() const {
  return {staging_.mapped ? staging_.mapped : resource_.data.data(), resource_.data.size()};
}

VkImageAspectFlags Storage::aspects() const {
  const VkImageAspectFlags flags = (resource_.type.hasDepth ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                                   (resource_.type.hasStencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  return flags != 0 ? flags : VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT};
}

VkImageSubresourceRange Storage::wholeImage() const {
  return {aspects(), 0, resource_.shape.levels, 0, resource_.shape.layers};
}

VkBufferView Storage::makeTexelView() {
  return device_.make(vkCreateBufferView, vkDestroyBufferView,
                      {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                       .buffer = local_.handle,
                       .format = resource_.type.format,
                       .range = VK_WHOLE_SIZE},
                      "vkCreateBufferView");
}

VkImageView Storage::makeShaderView(uint32_t baseLevel, bool oneLevel) {
  const VkImageAspectFlags aspect = resource_.type.hasDepth ? VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : aspects();
  const workload::ImageShape& shape = resource_.shape;
  return makeView(shape.viewType, {aspect, baseLevel, oneLevel ? 1 : shape.levels - baseLevel, 0, shape.layers});
}

VkImageView Storage::makeAttachmentView(uint32_t level, uint32_t layers) {
  return makeView(layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D, {aspects(), level, 1, 0, layers});
}

VkImageView Storage::makeView(VkImageViewType type, const VkImageSubresourceRange& range) {
  return device_.make(vkCreateImageView, vkDestroyImageView,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                       .image = image_,
                       .viewType = type,
                       .format = resource_.type.format,
                       .subresourceRange = range},
                      "vkCreateImageView");
}

}  // namespace lanewise::vk
