// Commands that begin and end passes. A subpass of a VkRenderPass becomes one pass of dynamic rendering.
#include <bit>

#include "runtime/vulkan/cmd_transfer.h"
#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/image.h"
#include "runtime/vulkan/render_pass.h"

namespace lanewise::vulkan {
namespace {

struct BeginPass {
  raster::Pass pass;
  void run(Execution& execution) const { execution.beginPass(pass); }
};

struct EndPass {
  void run(Execution& execution) const { execution.endPass(); }
};

/// The first level of a view, as an image of the view's own format.
exec::Subresource subresourceOf(const ImageView& view, abi::Aspect aspect) {
  exec::Subresource target{view.image, aspect, view.view.firstLevel, view.view.firstLayer};
  abi::ImageShape& shape = target.image.shape;
  if (const abi::Format& stored = abi::formatOf(shape.format); stored.isCompressed()) {
    // Each block is a texel of the view.
    const abi::Extent texels = shape.extentOf(target.level);
    target.image.memory += abi::layoutOf(shape, aspect, std::exchange(target.level, 0)).offset;
    shape.extent = {stored.blocksIn(texels.width), stored.blocksIn(texels.height), texels.depth};
    shape.levels = 1;
  }
  if (aspect == abi::Aspect::Color) shape.format = view.view.format;
  return target;
}

/// A suspended pass stores everything and resolves nothing, so that the pass which resumes it can simply load.
raster::Attachment attachmentOf(const VkRenderingAttachmentInfo* info, uint32_t target, VkRenderingFlags flags) {
  if (info == nullptr || info->imageView == VK_NULL_HANDLE) return {};
  const abi::Aspect aspect = aspectOfTarget(target);
  raster::Attachment attachment{.target = subresourceOf(*from(info->imageView), aspect)};
  if ((flags & VK_RENDERING_RESUMING_BIT) == 0) {
    if (info->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR) attachment.load = raster::LoadOp::Clear;
    if (info->loadOp == VK_ATTACHMENT_LOAD_OP_DONT_CARE) attachment.load = raster::LoadOp::DontCare;
    attachment.clearValue = clearBits(info->clearValue, aspect);
  }
  if ((flags & VK_RENDERING_SUSPENDING_BIT) != 0) return attachment;
  if (info->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE) attachment.store = raster::StoreOp::DontCare;
  if (info->resolveMode != VK_RESOLVE_MODE_NONE && info->resolveImageView != VK_NULL_HANDLE) {
    attachment.resolveTarget = subresourceOf(*from(info->resolveImageView), aspect);
    attachment.resolveMode = static_cast<exec::ResolveMode>(info->resolveMode);
  }
  return attachment;
}

void recordClear(CommandBuffer& commands, const Subpass& subpass, const Subpass::Clear& clear) {
  const CommandBuffer::Recording& recording = commands.recording;
  const auto [corner, size] = recording.renderArea;
  for (uint32_t views = clear.views; views != 0; views &= views - 1) {
    exec::ImageBox box{.subresource = subresourceOf(*from(recording.attachments[clear.attachment]), clear.aspect),
                       .offset = {corner.x, corner.y, 0},
                       .extent = {size.width, size.height, 1},
                       .layers = subpass.viewMask != 0 ? 1 : recording.layers};
    box.subresource.firstLayer += std::countr_zero(views);
    commands.record(ClearImage{box, clearBits(recording.clearValues[clear.attachment], clear.aspect)});
  }
}

void beginSubpass(CommandBuffer& commands) {
  const CommandBuffer::Recording& recording = commands.recording;
  const Subpass& subpass = recording.renderPass->subpasses[recording.subpass];
  for (const Subpass::Clear& clear : subpass.clearsBefore) recordClear(commands, subpass, clear);

  const auto viewOf = [&](uint32_t attachment) {
    return attachment != VK_ATTACHMENT_UNUSED ? recording.attachments[attachment] : VK_NULL_HANDLE;
  };
  raster::Pass pass{.area = std::bit_cast<raster::Rect>(recording.renderArea),
                    .layers = recording.layers,
                    .viewMask = subpass.viewMask,
                    .readsOwnAttachments = subpass.readsOwnAttachments};
  for (uint32_t index = 0; index < raster::kAttachmentCount; ++index) {
    const Subpass::Target& target = subpass.targets[index];
    VkRenderingAttachmentInfo info{.imageView = viewOf(target.attachment),
                                   .resolveMode = target.resolveMode,
                                   .resolveImageView = viewOf(target.resolve),
                                   .loadOp = target.load,
                                   .storeOp = target.store};
    if (target.load == VK_ATTACHMENT_LOAD_OP_CLEAR) info.clearValue = recording.clearValues[target.attachment];
    pass.attachments[index] = attachmentOf(&info, index, 0);
  }
  commands.record(BeginPass{pass});
}

}  // namespace

void api::cmdBeginRendering(CommandBuffer& commands, const VkRenderingInfo& info) {
  raster::Pass pass{
      .area = std::bit_cast<raster::Rect>(info.renderArea), .layers = info.layerCount, .viewMask = info.viewMask};
  const auto set = [&](uint32_t target, const VkRenderingAttachmentInfo* attachment) {
    pass.attachments.at(target) = attachmentOf(attachment, target, info.flags);
  };
  for (uint32_t i = 0; i < info.colorAttachmentCount; ++i) set(i, &info.pColorAttachments[i]);
  set(raster::kDepthAttachment, info.pDepthAttachment);
  set(raster::kStencilAttachment, info.pStencilAttachment);
  commands.record(BeginPass{pass});
}

void api::cmdEndRendering(CommandBuffer& commands) { commands.record(EndPass{}); }

void api::cmdBeginRenderPass2(CommandBuffer& commands, const VkRenderPassBeginInfo& info, const VkSubpassBeginInfo&) {
  const Framebuffer& framebuffer = *from(info.framebuffer);
  CommandBuffer::Recording& recording = commands.recording;
  recording.renderPass = from(info.renderPass);
  recording.subpass = 0;
  recording.renderArea = info.renderArea;
  recording.layers = framebuffer.layers;
  recording.attachments = framebuffer.attachments;
  if (const auto* views = find<VkRenderPassAttachmentBeginInfo>(info.pNext);
      views != nullptr && views->attachmentCount != 0) {
    recording.attachments = commands.keep(items(views->pAttachments, views->attachmentCount));
  }
  recording.clearValues = commands.keep(items(info.pClearValues, info.clearValueCount));
  beginSubpass(commands);
}

void api::cmdNextSubpass2(CommandBuffer& commands, const VkSubpassBeginInfo&, const VkSubpassEndInfo&) {
  cmdEndRendering(commands);
  ++commands.recording.subpass;
  beginSubpass(commands);
}

void api::cmdEndRenderPass2(CommandBuffer& commands, const VkSubpassEndInfo&) { cmdEndRendering(commands); }

void api::cmdBeginRenderPass(CommandBuffer& commands, const VkRenderPassBeginInfo& info, VkSubpassContents) {
  cmdBeginRenderPass2(commands, info, {});
}

void api::cmdNextSubpass(CommandBuffer& commands, VkSubpassContents) { cmdNextSubpass2(commands, {}, {}); }
void api::cmdEndRenderPass(CommandBuffer& commands) { cmdEndRenderPass2(commands, {}); }

}  // namespace lanewise::vulkan
