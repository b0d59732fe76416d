// VkRenderPass and VkFramebuffer. Each subpass is worked out ahead as a pass of dynamic rendering.
#pragma once

#include "runtime/raster/pass.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct Subpass {
  /// One of raster::Pass::attachments. Attachments are numbered as in the framebuffer.
  struct Reference {
    uint32_t attachment = VK_ATTACHMENT_UNUSED;
    uint32_t resolve = VK_ATTACHMENT_UNUSED;
    VkResolveModeFlagBits resolveMode = VK_RESOLVE_MODE_NONE;
    VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_LOAD;
    VkAttachmentStoreOp store = VK_ATTACHMENT_STORE_OP_STORE;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  };

  /// A load op that the pass itself cannot do: of an aspect that is not a target, or of some views only.
  struct Clear {
    uint32_t attachment;
    abi::Aspect aspect;
    uint32_t views;
  };

  bool hasColor() const;
  bool hasDepthOrStencil() const;

  std::array<Reference, raster::kAttachmentCount> targets;
  std::vector<Clear> clearsBefore;
  uint32_t viewMask = 0;
  uint32_t implicitSamples = 1;
  bool readsOwnAttachments = false;
};

struct RenderPass : Object {
  RenderPass(Device&, const VkRenderPassCreateInfo& info);
  RenderPass(Device&, const VkRenderPassCreateInfo2& info);
  std::vector<Subpass> subpasses;
};

struct Framebuffer : Object {
  Framebuffer(Device&, const VkFramebufferCreateInfo& info);

  std::vector<VkImageView> attachments;  ///< Empty if it is imageless.
  uint32_t layers;
};

/// The samples with which the chain of a pass or a subpass asks to draw to attachments that have one.
uint32_t implicitSamplesIn(const void* chain);

/// The aspect that a place in raster::Pass::attachments holds.
constexpr abi::Aspect aspectOfTarget(uint32_t target) {
  if (target < raster::kDepthAttachment) return abi::Aspect::Color;
  return target == raster::kDepthAttachment ? abi::Aspect::Depth : abi::Aspect::Stencil;
}

}  // namespace lanewise::vulkan
