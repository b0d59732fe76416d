#include "runtime/vulkan/commands/render_pass.h"

#include <algorithm>

namespace lanewise::vulkan {
namespace {

constexpr uint32_t kUnused = VK_ATTACHMENT_UNUSED;

bool isUsed(const Subpass::Reference& target) { return target.attachment != kUnused; }

/// Follows each aspect of each attachment through the subpasses: its load op applies where a view is first used, and
/// its store op where it is last used. The two forms of the create info are read by the same templates.
class Planner {
 public:
  template <typename Description>
  explicit Planner(std::span<const Description> descriptions) {
    for (const Description& description : descriptions) {
      const abi::Format& format = abi::formatOf(description.format);
      auto& planes = attachments_.emplace_back();
      if (format.isColor()) planes.push_back({abi::Aspect::Color, description.loadOp, description.storeOp});
      if (format.hasDepth()) planes.push_back({abi::Aspect::Depth, description.loadOp, description.storeOp});
      if (format.hasStencil()) {
        planes.push_back({abi::Aspect::Stencil, description.stencilLoadOp, description.stencilStoreOp});
      }
    }
  }

  template <typename Description>
  void add(const Description& description, uint32_t viewMask, const void* chain) {
    const auto* resolve = find<VkSubpassDescriptionDepthStencilResolve>(chain);
    Subpass& subpass = subpasses_.emplace_back();
    subpass.viewMask = viewMask;
    subpass.implicitSamples = implicitSamplesIn(chain);
    for (uint32_t i = 0; i < description.colorAttachmentCount; ++i) {
      const auto* resolves = description.pResolveAttachments;
      addTarget(i, description.pColorAttachments[i].attachment, resolves != nullptr ? resolves[i].attachment : kUnused,
                VK_RESOLVE_MODE_AVERAGE_BIT);
      subpass.targets[i].layout = description.pColorAttachments[i].layout;
    }
    if (const auto* tested = description.pDepthStencilAttachment) {
      const VkSubpassDescriptionDepthStencilResolve modes = resolve != nullptr ? *resolve : decltype(modes){};
      const auto* reference = modes.pDepthStencilResolveAttachment;
      const uint32_t resolved = reference != nullptr ? reference->attachment : kUnused;
      addTarget(raster::kDepthAttachment, tested->attachment, resolved, modes.depthResolveMode);
      addTarget(raster::kStencilAttachment, tested->attachment, resolved, modes.stencilResolveMode);
      subpass.targets[raster::kDepthAttachment].layout = subpass.targets[raster::kStencilAttachment].layout =
          tested->layout;
      useInMemory(resolved);
    }
    for (const auto& input : items(description.pInputAttachments, description.inputAttachmentCount)) {
      const auto isInput = [&](const auto& target) { return isUsed(target) && target.attachment == input.attachment; };
      subpass.readsOwnAttachments |= std::ranges::any_of(subpass.targets, isInput);
      useInMemory(input.attachment);
    }
  }

  std::vector<Subpass> finish() {
    for (const auto& planes : attachments_) {
      for (const Plane& plane : planes) {
        if (plane.lastTarget != kUnused) subpasses_[plane.lastSubpass].targets[plane.lastTarget].store = plane.store;
      }
    }
    return std::move(subpasses_);
  }

 private:
  struct Plane {
    abi::Aspect aspect;
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
    uint32_t usedViews = 0;
    size_t lastSubpass = 0;
    uint32_t lastTarget = kUnused;  ///< Unused if that subpass reached the plane only in memory.
  };

  uint32_t views() const { return std::max(subpasses_.back().viewMask, 1U); }

  Plane* planeOf(uint32_t attachment, abi::Aspect aspect) {
    if (attachment == kUnused) return nullptr;
    auto& planes = attachments_.at(attachment);
    const auto found = std::ranges::find(planes, aspect, &Plane::aspect);
    return found != planes.end() ? &*found : nullptr;
  }

  /// Gives the views that had not been used before.
  uint32_t use(Plane& plane) {
    if (std::exchange(plane.lastSubpass, subpasses_.size() - 1) != subpasses_.size() - 1) plane.lastTarget = kUnused;
    return views() & ~std::exchange(plane.usedViews, plane.usedViews | views());
  }

  void clearBefore(uint32_t attachment, const Plane& plane, uint32_t freshViews) {
    if (freshViews == 0 || plane.load != VK_ATTACHMENT_LOAD_OP_CLEAR) return;
    subpasses_.back().clearsBefore.push_back({attachment, plane.aspect, freshViews});
  }

  void useInMemory(uint32_t attachment) {
    if (attachment == kUnused) return;
    for (Plane& plane : attachments_.at(attachment)) clearBefore(attachment, plane, use(plane));
  }

  void addTarget(uint32_t index, uint32_t attachment, uint32_t resolved, VkResolveModeFlagBits mode) {
    Plane* plane = planeOf(attachment, aspectOfTarget(index));
    if (plane == nullptr) return;
    Subpass::Reference& target = subpasses_.back().targets.at(index);
    target.attachment = attachment;
    target.resolveMode = mode;
    if (const uint32_t freshViews = use(*plane); freshViews == views()) {
      target.load = plane->load;
    } else {
      clearBefore(attachment, *plane, freshViews);
    }
    plane->lastTarget = index;

    Plane* resolvedPlane = planeOf(resolved, plane->aspect);
    if (resolvedPlane == nullptr || mode == VK_RESOLVE_MODE_NONE) return;
    use(*resolvedPlane);  // It is written whole, so its load op does not matter.
    target.resolve = resolved;
  }

  std::vector<std::vector<Plane>> attachments_;
  std::vector<Subpass> subpasses_;
};

}  // namespace

uint32_t implicitSamplesIn(const void* chain) {
  const auto* info = find<VkMultisampledRenderToSingleSampledInfoEXT>(chain);
  return info != nullptr && info->multisampledRenderToSingleSampledEnable != VK_FALSE ? info->rasterizationSamples
                                                                                      : VK_SAMPLE_COUNT_1_BIT;
}

bool Subpass::hasColor() const {
  return std::any_of(targets.begin(), targets.begin() + raster::kDepthAttachment, isUsed);
}
bool Subpass::hasDepthOrStencil() const {
  return std::any_of(targets.begin() + raster::kDepthAttachment, targets.end(), isUsed);
}

RenderPass::RenderPass(Device&, const VkRenderPassCreateInfo& info) {
  Planner planner(items(info.pAttachments, info.attachmentCount));
  const auto* multiview = find<VkRenderPassMultiviewCreateInfo>(info.pNext);
  const bool hasViews = multiview != nullptr && multiview->subpassCount != 0;
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    planner.add(info.pSubpasses[i], hasViews ? multiview->pViewMasks[i] : 0, nullptr);
  }
  subpasses = planner.finish();
}

RenderPass::RenderPass(Device&, const VkRenderPassCreateInfo2& info) {
  Planner planner(items(info.pAttachments, info.attachmentCount));
  for (const VkSubpassDescription2& subpass : items(info.pSubpasses, info.subpassCount)) {
    planner.add(subpass, subpass.viewMask, subpass.pNext);
  }
  subpasses = planner.finish();
}

Framebuffer::Framebuffer(Device&, const VkFramebufferCreateInfo& info) : layers(info.layers) {
  if ((info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0) return;
  attachments.assign(info.pAttachments, info.pAttachments + info.attachmentCount);
}

void api::getRenderAreaGranularity(Device&, RenderPass&, VkExtent2D& granularity) { granularity = {1, 1}; }
void api::getRenderingAreaGranularity(Device&, const VkRenderingAreaInfo&, VkExtent2D& granularity) {
  granularity = {1, 1};
}

}  // namespace lanewise::vulkan
