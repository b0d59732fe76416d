#include "command/layer/accesses.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "command/calls/descriptor_types.h"
#include "command/registry/registry.h"
#include "command/workload/element_type.h"

namespace lanewise::layer {
namespace {

// Absent for the formats of video and of extensions.
std::optional<workload::ElementType> typeOf(VkFormat format, VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT) {
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) format = VK_FORMAT_S8_UINT;
  const auto row = std::ranges::find(registry::formats(), format, &registry::Format::format);
  return row == registry::formats().end() ? std::nullopt : workload::formatType(row->name);
}

VkImageAspectFlags aspectsOf(VkFormat format) {
  if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT) return VK_IMAGE_ASPECT_COLOR_BIT;
  return (format != VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
         (format >= VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

uint32_t blocksIn(uint32_t texels, uint32_t blockSide) { return (texels + blockSide - 1) / blockSide; }

// One level of a view. The layers of a flat view of a 3D image are its slices.
VkBufferImageCopy texelsOf(const VkImageCreateInfo& image, VkImageViewType viewType,
                           const VkImageSubresourceRange& range, uint32_t level, const VkRect2D* area) {
  const auto reduced = [&](uint32_t side) { return std::max(side >> level, 1U); };
  VkBufferImageCopy texels{
      .imageSubresource = {range.aspectMask, level, 0, 1},
      .imageExtent = {reduced(image.extent.width), reduced(image.extent.height), reduced(image.extent.depth)}};
  if (image.imageType != VK_IMAGE_TYPE_3D) {
    texels.imageSubresource.baseArrayLayer = range.baseArrayLayer;
    texels.imageSubresource.layerCount = std::min(range.layerCount, image.arrayLayers - range.baseArrayLayer);
  } else if (viewType != VK_IMAGE_VIEW_TYPE_3D) {
    texels.imageOffset.z = static_cast<int32_t>(range.baseArrayLayer);
    texels.imageExtent.depth = std::min(range.layerCount, texels.imageExtent.depth - range.baseArrayLayer);
  }
  if (area == nullptr) return texels;
  texels.imageOffset = {area->offset.x, area->offset.y, texels.imageOffset.z};
  texels.imageExtent.width = std::min(area->extent.width, texels.imageExtent.width - area->offset.x);
  texels.imageExtent.height = std::min(area->extent.height, texels.imageExtent.height - area->offset.y);
  return texels;
}

bool overlap(const VkImageSubresourceLayers& a, const VkImageSubresourceLayers& b) {
  return a.aspectMask == b.aspectMask && a.mipLevel == b.mipLevel &&
         a.baseArrayLayer < b.baseArrayLayer + b.layerCount && b.baseArrayLayer < a.baseArrayLayer + a.layerCount;
}

}  // namespace

void Accesses::addAttachment(const AttachmentUse& use) {
  if (use.view == nullptr) return;
  const auto& view = use.view->info.get<VkImageViewCreateInfo>();
  if ((aspectsOf(view.format) & use.aspect) == 0) return;
  VkImageSubresourceRange range = view.subresourceRange;
  range = {use.aspect, range.baseMipLevel, 1, range.baseArrayLayer, std::min(range.layerCount, use.layers)};
  const bool isRead = use.isLoaded && use.layoutBefore != VK_IMAGE_LAYOUT_UNDEFINED;
  addView(*use.view, range, &use.area,
          {{{}, use.layoutBefore, use.layoutAfter, isRead, use.isStored}, {.name = use.name, .isAttachment = true}});
}

void Accesses::addDescriptor(const Descriptor& descriptor, uint32_t dynamicOffset, const std::string& name,
                             const Shader& shader, const Shader::Binding& binding) {
  // An input attachment is among the attachments.
  if (!descriptor.resource || !descriptor.isUsable() || descriptor.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) return;
  const Object& resource = *descriptor.resource;
  Access access{{{}, descriptor.layout, descriptor.layout, true, binding.isWritten}, {name}};
  if (calls::hasImageInfo(descriptor.type))
    return addView(resource, resource.info.get<VkImageViewCreateInfo>().subresourceRange, nullptr, std::move(access));
  if (calls::hasBufferInfo(descriptor.type)) {
    access.shader = shader.code;
    access.output.variable = binding.variable;
    return addRange(resource, descriptor.offset + dynamicOffset, descriptor.range, std::move(access));
  }
  const auto& view = resource.info.get<VkBufferViewCreateInfo>();
  const std::optional<workload::ElementType> type = typeOf(view.format);
  access.output.format = type ? type->name : "R8_UINT";
  if (const Object* buffer = resource.info.objectOf(view.buffer))
    addRange(*buffer, view.offset, view.range, std::move(access));
}

void Accesses::addWholeBuffer(const Object& buffer) {
  addRange(buffer, 0, VK_WHOLE_SIZE, {{.isRead = true}, {"buffer", "R8_UINT"}});
}

void Accesses::addResolved(const Object& image, const VkImageSubresourceLayers& layers, VkRect2D area,
                           VkImageLayout layout) {
  unreadable = "that has several samples";
  const auto& info = image.info.get<VkImageCreateInfo>();
  addImage(image,
           {.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
            .format = info.format,
            .subresourceRange = {layers.aspectMask, layers.mipLevel, 1, layers.baseArrayLayer, layers.layerCount}},
           &area, {{{}, layout, layout, false, true}, {.name = "target", .isAttachment = true}});
}

void Accesses::addView(const Object& view, const VkImageSubresourceRange& range, const VkRect2D* area, Access access) {
  VkImageViewCreateInfo info = view.info.get<VkImageViewCreateInfo>();
  info.subresourceRange = range;
  if (const Object* image = view.info.objectOf(info.image)) addImage(*image, info, area, std::move(access));
}

void Accesses::addImage(const Object& image, const VkImageViewCreateInfo& view, const VkRect2D* area, Access access) {
  const auto& info = image.info.get<VkImageCreateInfo>();
  const VkImageSubresourceRange& range = view.subresourceRange;
  const auto stored = typeOf(info.format, range.aspectMask), seen = typeOf(view.format, range.aspectMask);
  if (!image.name.empty()) access.output.name += fmt::format(" \"{}\"", image.name);
  // Such an image still needs its layout, in a saved step.
  if (!stored || !seen || info.samples != 1 || (info.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) == 0) {
    if (access.footprint.isRead) unreadable = access.output.name;
    hasUnreadableOutput |= access.footprint.isWritten;
    access.footprint.isRead = access.footprint.isWritten = false;
  }
  const uint32_t levels = std::min(range.levelCount, info.mipLevels - range.baseMipLevel);
  for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + levels; ++level) {
    calls::Region& region = access.footprint.region;
    region = {.resource = image.handle,
              .texels = texelsOf(info, view.viewType, range, level, area),
              .imageAspects = aspectsOf(info.format)};
    if (stored && seen) {
      const VkExtent3D& extent = region.texels.imageExtent;
      access.output.format = seen->name;
      access.output.width = blocksIn(extent.width, stored->blockWidth);
      access.output.elements = uint64_t{access.output.width} * blocksIn(extent.height, stored->blockHeight) *
                               extent.depth * region.texels.imageSubresource.layerCount;
      region.bytes = access.output.elements * stored->stride;
    }
    add(access);
    // A shader writes only the first level of a view.
    access.footprint.isWritten = false;
  }
}

void Accesses::addRange(const Object& buffer, VkDeviceSize offset, VkDeviceSize range, Access access) {
  const VkDeviceSize size = buffer.info.get<VkBufferCreateInfo>().size;
  access.output.elements = std::min(range, size - std::min(offset, size));
  access.footprint.region = {buffer.handle, offset, access.output.elements};
  add(std::move(access));
}

void Accesses::add(Access access) {
  calls::Footprint& own = access.footprint;
  if (own.region.bytes == 0) own.isRead = own.isWritten = false;
  if (!own.isWritten && !withInputs_) return;
  for (Access& earlier : all) {
    calls::Footprint& other = earlier.footprint;
    if (other.region.resource != own.region.resource || other.region.isImage() != own.region.isImage()) continue;
    if (own.region.isImage()) {
      if (!overlap(own.region.texels.imageSubresource, other.region.texels.imageSubresource)) continue;
      // A descriptor gives the layout inside the pass, and an attachment those around it.
      own.layoutBefore = other.layoutBefore;
      own.layoutAfter = other.layoutAfter;
      own.isRead &= own.layoutBefore != VK_IMAGE_LAYOUT_UNDEFINED;
    }
    if (other.region.offset != own.region.offset || other.region.bytes != own.region.bytes ||
        std::memcmp(&other.region.texels, &own.region.texels, sizeof(own.region.texels)) != 0)
      continue;
    own.isRead |= other.isRead;
    if (own.isWritten && !other.isWritten) earlier = std::move(access);
    return;
  }
  all.push_back(std::move(access));
}

}  // namespace lanewise::layer
