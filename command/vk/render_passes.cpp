// The render passes and the framebuffer of a pipeline's targets.
#include "command/vk/bound_pipeline.h"

namespace lanewise::vk {

using namespace workload;

RenderPasses makeRenderPasses(Context& context, const Targets& targets, const Layouts& layouts) {
  RenderPasses result;
  std::vector<VkAttachmentDescription> descriptions;
  std::vector<VkImageView> views;
  const auto add = [&](const Attachment& attachment) {
    const Resource& image = context.workload.resources[attachment.resource];
    const VkImageLayout layout = layouts.at(attachment.resource);
    descriptions.push_back({.format = image.type.format,
                            .samples = static_cast<VkSampleCountFlagBits>(image.shape.samples),
                            .initialLayout = layout,
                            .finalLayout = layout});
    views.push_back(
        context.storage[attachment.resource].makeAttachmentView(attachment.level, targets.attachmentLayers()));
    result.attachments.push_back(attachment.resource);
    return VkAttachmentReference{countOf(views) - 1, layout};
  };
  const auto addAll = [&](const std::map<uint32_t, Attachment>& attachments, size_t slots) {
    if (!attachments.empty()) slots = std::max<size_t>(slots, attachments.rbegin()->first + 1);
    std::vector<VkAttachmentReference> references(slots, {VK_ATTACHMENT_UNUSED});
    for (const auto& [slot, attachment] : attachments) references[slot] = add(attachment);
    return references;
  };

  const std::vector<VkAttachmentReference> colors = addAll(targets.colors, 0);
  const VkAttachmentReference depth = targets.depthStencil ? add(*targets.depthStencil) : VkAttachmentReference{};
  const size_t drawnCount = descriptions.size();
  const std::vector<VkAttachmentReference> resolves = addAll(targets.resolves, colors.size()),
                                           inputs = addAll(targets.inputs, 0);
  result.colorSlots = countOf(colors);
  if (!descriptions.empty()) result.samples = descriptions[0].samples;

  const VkSubpassDescription subpass{.inputAttachmentCount = countOf(inputs),
                                     .pInputAttachments = inputs.data(),
                                     .colorAttachmentCount = countOf(colors),
                                     .pColorAttachments = colors.data(),
                                     .pResolveAttachments = targets.resolves.empty() ? nullptr : resolves.data(),
                                     .pDepthStencilAttachment = targets.depthStencil ? &depth : nullptr};
  VkRenderPassMultiviewCreateInfo multiview{VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, nullptr, 1,
                                            &targets.viewMask};
  VkRenderPassCreateInfo info{
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, countOf(descriptions), descriptions.data(), 1, &subpass};
  if (targets.viewMask != 0) extend(info, multiview);
  result.loading = context.device.make(vkCreateRenderPass, vkDestroyRenderPass, info, "vkCreateRenderPass");
  for (size_t i = 0; i < drawnCount; ++i)
    descriptions[i].loadOp = descriptions[i].stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
  result.clearing = context.device.make(vkCreateRenderPass, vkDestroyRenderPass, info, "vkCreateRenderPass");
  result.framebuffer =
      context.device.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                          {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, result.loading, countOf(views),
                           views.data(), targets.width, targets.height, targets.layers},
                          "vkCreateFramebuffer");
  return result;
}

}  // namespace lanewise::vk
