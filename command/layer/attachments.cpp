#include "command/layer/attachments.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace lanewise::layer {
namespace {

using calls::find;

bool loads(VkAttachmentLoadOp op) { return op == VK_ATTACHMENT_LOAD_OP_LOAD; }
bool stores(VkAttachmentStoreOp op) { return op == VK_ATTACHMENT_STORE_OP_STORE; }

uint32_t layersOf(uint32_t viewMask, uint32_t layers) { return viewMask != 0 ? std::bit_width(viewMask) : layers; }

uint32_t viewMaskOf(const VkRenderPassCreateInfo& pass) {
  const auto* views =
      find<VkRenderPassMultiviewCreateInfo>(pass.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  uint32_t mask = 0;
  for (uint32_t i = 0; views != nullptr && i < views->subpassCount; ++i) mask |= views->pViewMasks[i];
  return mask;
}

uint32_t viewMaskOf(const VkRenderPassCreateInfo2& pass) {
  uint32_t mask = 0;
  for (const VkSubpassDescription2& subpass : std::span(pass.pSubpasses, pass.subpassCount)) mask |= subpass.viewMask;
  return mask;
}

template <class PassInfo>
std::vector<AttachmentUse> listAttachments(const PassInfo& pass, std::span<const Object* const> views, VkRect2D area,
                                           uint32_t layers) {
  std::vector<AttachmentUse> uses;
  for (uint32_t i = 0; i < std::min<size_t>(pass.attachmentCount, views.size()); ++i) {
    const auto& given = pass.pAttachments[i];
    const auto add = [&](const char* kind, VkImageAspectFlags aspect, VkAttachmentLoadOp load,
                         VkAttachmentStoreOp store) {
      uses.push_back({fmt::format("attachment {} ({})", i, kind), views[i], aspect, area,
                      layersOf(viewMaskOf(pass), layers), given.initialLayout, given.finalLayout, loads(load),
                      stores(store)});
    };
    add("color", VK_IMAGE_ASPECT_COLOR_BIT, given.loadOp, given.storeOp);
    add("depth", VK_IMAGE_ASPECT_DEPTH_BIT, given.loadOp, given.storeOp);
    add("stencil", VK_IMAGE_ASPECT_STENCIL_BIT, given.stencilLoadOp, given.stencilStoreOp);
    if constexpr (requires { given.pNext; }) {
      if (const auto* own = find<VkAttachmentDescriptionStencilLayout>(
              given.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT)) {
        uses.back().layoutBefore = own->stencilInitialLayout;
        uses.back().layoutAfter = own->stencilFinalLayout;
      }
    }
  }
  return uses;
}

}  // namespace

std::vector<AttachmentUse> attachmentsOf(const Held& command, const VkRenderPassBeginInfo& begin) {
  const Object *pass = command.objectOf(begin.renderPass), *framebuffer = command.objectOf(begin.framebuffer);
  if (pass == nullptr || framebuffer == nullptr) return {};
  const auto& targets = framebuffer->info.get<VkFramebufferCreateInfo>();
  const auto* late =
      find<VkRenderPassAttachmentBeginInfo>(begin.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  std::vector<const Object*> views;
  for (uint32_t i = 0; i < targets.attachmentCount; ++i) {
    views.push_back(targets.pAttachments != nullptr ? framebuffer->info.objectOf(targets.pAttachments[i])
                                                    : command.objectOf(late->pAttachments[i]));
  }
  return pass->info.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO
             ? listAttachments(pass->info.get<VkRenderPassCreateInfo>(), views, begin.renderArea, targets.layers)
             : listAttachments(pass->info.get<VkRenderPassCreateInfo2>(), views, begin.renderArea, targets.layers);
}

std::vector<AttachmentUse> attachmentsOf(const Held& command, const VkRenderingInfo& begin) {
  std::vector<AttachmentUse> uses;
  const auto add = [&](const std::string& name, VkImageAspectFlags aspect, const VkRenderingAttachmentInfo* given) {
    if (given == nullptr) return;
    const uint32_t layers = layersOf(begin.viewMask, begin.layerCount);
    uses.push_back({name, command.objectOf(given->imageView), aspect, begin.renderArea, layers, given->imageLayout,
                    given->imageLayout, loads(given->loadOp), stores(given->storeOp)});
    if (given->resolveMode == VK_RESOLVE_MODE_NONE || uses.back().view == nullptr) return;
    uses.push_back({name + " resolved", command.objectOf(given->resolveImageView), aspect, begin.renderArea, layers,
                    given->resolveImageLayout, given->resolveImageLayout, false, true});
  };
  for (uint32_t i = 0; i < begin.colorAttachmentCount; ++i)
    add(fmt::format("color {}", i), VK_IMAGE_ASPECT_COLOR_BIT, &begin.pColorAttachments[i]);
  add("depth", VK_IMAGE_ASPECT_DEPTH_BIT, begin.pDepthAttachment);
  add("stencil", VK_IMAGE_ASPECT_STENCIL_BIT, begin.pStencilAttachment);
  return uses;
}

}  // namespace lanewise::layer
