// Commands that begin and end passes. A subpass of a VkRenderPass becomes one pass of dynamic rendering.
#include <fmt/core.h>

#include <bit>

#include "runtime/vulkan/commands/cmd_transfer.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/commands/render_pass.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/image.h"

namespace lanewise::vulkan {
namespace {

struct BeginPass {
  raster::Pass pass;
  ImplicitSamples::Request implicit;

  void run(Execution& execution) const {
    execution.beginPass(implicit.samples > 1 ? execution.device.implicitSamples.substitute(pass, implicit) : pass);
  }
};

/// The pass's dependencies order it after earlier commands.
struct ClearBeforePass {
  ClearImage clear;

  void run(Execution& execution) const {
    execution.barrier();
    clear.run(execution);
  }
};

struct EndPass {
  void run(Execution& execution) const { execution.endPass(); }
};

/// Refuses attachments that tiles cannot hold, since draws would leave them unchanged or overrun them.
void recordPass(CommandBuffer& commands, const raster::Pass& pass, const ImplicitSamples::Request& implicit) {
  uint32_t samples = 0;
  for (uint32_t index = 0; index < raster::kAttachmentCount; ++index) {
    if (!pass.attachments[index].isUsed()) continue;
    const abi::ImageShape& shape = pass.attachments[index].target.image.shape;
    const bool isRenderable =
        (abi::imageFeaturesOf(abi::formatOf(shape.format)) & VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT) != 0;
    if (index < raster::kDepthAttachment && !isRenderable) {
      throw Error(VK_ERROR_UNKNOWN, fmt::format("colour attachment {} has VkFormat {}, which cannot be rendered to",
                                                index, shape.format));
    }
    const uint32_t own = shape.samples == 1 ? implicit.samples : shape.samples;
    if (own > abi::kMaxSamples) {
      throw Error(VK_ERROR_UNKNOWN,
                  fmt::format("an attachment has {} samples, and the limit is {}", own, abi::kMaxSamples));
    }
    if (samples != 0 && samples != own) {
      throw Error(VK_ERROR_UNKNOWN, fmt::format("the attachments of one pass have {} and {} samples", samples, own));
    }
    samples = own;
  }
  commands.record(BeginPass{pass, implicit});
}

/// The first level of a view, as an image of the view's own format.
exec::Subresource subresourceOf(const ImageView& view, abi::Aspect aspect) {
  if (view.image.memory == nullptr)
    throw Error(VK_ERROR_UNKNOWN, "an attachment's view was made before its image had memory");
  exec::Subresource target{view.image, aspect, view.view.firstLevel, view.view.firstLayer};
  if (abi::formatOf(view.image.shape.format).isCompressed()) {
    target.image = abi::blocksAsTexels(view.image, std::exchange(target.level, 0), view.view.format);
  }
  if (aspect == abi::Aspect::Color) target.image.shape.format = view.view.format;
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
  if (info->resolveMode != VK_RESOLVE_MODE_NONE) {
    attachment.resolveMode = static_cast<exec::ResolveMode>(info->resolveMode);
    if (const ImageView* view = from(info->resolveImageView)) attachment.resolveTarget = subresourceOf(*view, aspect);
  }
  return attachment;
}

/// Whether a shader may read the attachment's clear value, for which it needs no barrier.
bool showsClear(const VkRenderingAttachmentInfo* info) {
  if (info == nullptr || info->imageView == VK_NULL_HANDLE || info->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR) return false;
  return info->imageLayout == VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ ||
         info->imageLayout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT ||
         (info->imageLayout == VK_IMAGE_LAYOUT_GENERAL && from(info->imageView)->mayBeReadAsAttachment);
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
    commands.record(ClearBeforePass{{box, clearBits(recording.clearValues[clear.attachment], clear.aspect)}});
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
    const Subpass::Reference& target = subpass.targets[index];
    VkRenderingAttachmentInfo info{.imageView = viewOf(target.attachment),
                                   .imageLayout = target.layout,
                                   .resolveMode = target.resolveMode,
                                   .resolveImageView = viewOf(target.resolve),
                                   .loadOp = target.load,
                                   .storeOp = target.store};
    if (target.load == VK_ATTACHMENT_LOAD_OP_CLEAR) info.clearValue = recording.clearValues[target.attachment];
    pass.attachments[index] = attachmentOf(&info, index, 0);
    pass.readsOwnAttachments |= showsClear(&info);
  }
  recordPass(commands, pass, {subpass.implicitSamples});
}

}  // namespace

void api::cmdBeginRendering(CommandBuffer& commands, const VkRenderingInfo& info) {
  raster::Pass pass{
      .area = std::bit_cast<raster::Rect>(info.renderArea), .layers = info.layerCount, .viewMask = info.viewMask};
  const auto set = [&](uint32_t target, const VkRenderingAttachmentInfo* attachment) {
    pass.attachments.at(target) = attachmentOf(attachment, target, info.flags);
    pass.readsOwnAttachments |= showsClear(attachment);
  };
  for (uint32_t i = 0; i < info.colorAttachmentCount; ++i) set(i, &info.pColorAttachments[i]);
  set(raster::kDepthAttachment, info.pDepthAttachment);
  set(raster::kStencilAttachment, info.pStencilAttachment);
  recordPass(commands, pass,
             {implicitSamplesIn(info.pNext), (info.flags & VK_RENDERING_RESUMING_BIT) != 0,
              (info.flags & VK_RENDERING_SUSPENDING_BIT) != 0});
}

void api::cmdEndRendering(CommandBuffer& commands) { commands.record(EndPass{}); }
void api::cmdEndRendering2(CommandBuffer& commands, const VkRenderingEndInfoKHR*) { cmdEndRendering(commands); }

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
