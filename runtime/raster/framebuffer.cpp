#include "runtime/raster/framebuffer.h"

#include <bit>

#include "jit/stages/texel.h"
#include "runtime/exec/host_memory.h"

namespace lanewise::raster {

bool resolvesInTile(const abi::Format& format) {
  return format.numeric == abi::Numeric::Unorm && std::ranges::all_of(format.channels, [](abi::Channel channel) {
           return channel.bits == 0 || channel.bits == 8;
         });
}

Surface::Surface(const exec::Subresource& subresource)
    : memory(subresource.image.memory),
      layout(abi::layoutOf(subresource.image.shape, subresource.aspect, subresource.level)),
      firstLayer(subresource.firstLayer) {}

bool Surface::isStreamed(const abi::ImageRegion& region) const {
  constexpr uint64_t kLeastBytes = uint64_t{4} << 20;
  const auto start = reinterpret_cast<uintptr_t>(memory + region.offset);
  return layout.sliceBytes() >= kLeastBytes && (start | region.rowStride) % exec::kCacheLineBytes == 0;
}

Framebuffer::Framebuffer(const Pass& pass) : viewMask(pass.viewMask), area(boxOf(pass.area)) {
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    const Attachment& attachment = pass.attachments[index];
    if (!attachment.isUsed()) continue;
    const abi::ImageShape& shape = attachment.target.image.shape;
    const abi::Extent extent = shape.extentOf(attachment.target.level);
    area = intersect(area, boxOf({0, 0, extent.width, extent.height}));
    samples = shape.samples;
    attachments |= 1 << index;
    if (attachment.load == LoadOp::Clear) cleared |= 1 << index;

    RenderTarget& target = targets[index];
    target.surface = Surface(attachment.target);
    target.format = &abi::formatOf(shape.format).plane(attachment.target.aspect);
    target.words = stages::wordsIn(*target.format);
    target.firstWord = index == kDepthAttachment     ? abi::kDepthWord
                       : index == kStencilAttachment ? abi::kStencilWord
                                                     : words;
    if (index < kDepthAttachment) words += target.words;
    if (attachment.load == LoadOp::Clear) target.clearWords = pack(index, attachment.clearValue);
    if (attachment.resolveTarget && attachment.resolveMode == exec::ResolveMode::Average &&
        resolvesInTile(*target.format)) {
      target.tileResolve = Surface(*attachment.resolveTarget);
    }
    target.isKept = attachment.store == StoreOp::Store || (attachment.resolveTarget && !target.tileResolve);
  }
  // Without attachments, nothing tells layers apart but the number that the fragment shader sees.
  grid = TileGrid(area, viewMask != 0 ? std::bit_width(viewMask) : attachments != 0 ? pass.layers : 1);
}

uint32_t Framebuffer::depthSteps() const {
  const abi::Format* format = targets[kDepthAttachment].format;
  return !format || format->isFloat() ? 0 : (1U << format->channels[0].bits) - 1;
}

ClearValue Framebuffer::pack(uint32_t attachment, ClearValue value) const {
  if (attachment == kStencilAttachment) return {value[0] & 0xFF};
  return stages::packTexel(*targets[attachment].format, value);
}

}  // namespace lanewise::raster
