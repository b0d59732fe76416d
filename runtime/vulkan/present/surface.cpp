#include "runtime/vulkan/present/surface.h"

#include "generated/platform_api.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/wsi/wayland.h"
#include "runtime/wsi/x11.h"

namespace lanewise::vulkan {
namespace {

std::span<const VkSurfaceFormatKHR> formatsOf(Surface& surface) {
  static constexpr VkSurfaceFormatKHR kFormats[] = {{VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
                                                    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
                                                    {VK_FORMAT_R8G8B8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
                                                    {VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}};
  return std::span(kFormats).first(surface.output().takesRgba() ? 4 : 2);
}

VkCompositeAlphaFlagsKHR alphaModesOf(wsi::Alpha alpha) {
  VkCompositeAlphaFlagsKHR modes = VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR;
  if (alpha != wsi::Alpha::Blended) modes |= VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
  if (alpha != wsi::Alpha::Ignored) modes |= VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR;
  return modes;
}

/// The FIFO modes wait for the display, if there is one. Otherwise each picture is shown as soon as it is finished.
constexpr VkPresentModeKHR kPresentModes[] = {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                              VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_FIFO_RELAXED_KHR};

constexpr VkImageUsageFlags kUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                     VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                     VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;

}  // namespace

Surface::Surface(Instance&, const VkHeadlessSurfaceCreateInfoEXT&) : makeOutput_(wsi::makeHeadlessOutput) {}

Surface::Surface(Instance&, const VkWaylandSurfaceCreateInfoKHR& info)
    : makeOutput_([info] { return wsi::makeWaylandOutput(info.display, info.surface); }) {}

Surface::Surface(Instance&, const VkXcbSurfaceCreateInfoKHR& info)
    : makeOutput_([info] { return wsi::makeX11Output(info.connection, info.window); }) {}

Surface::Surface(Instance&, const VkXlibSurfaceCreateInfoKHR& info)
    : makeOutput_(
          [info] { return wsi::makeX11Output(wsi::connectionOf(info.dpy), static_cast<xcb_window_t>(info.window)); }) {}

wsi::Output& Surface::output() {
  const std::lock_guard lock(mutex_);
  if (!output_) output_ = makeOutput_();
  return *output_;
}

/// Every compositor takes shared memory, in the one format that frames have.
VkBool32 api::getPhysicalDeviceWaylandPresentationSupport(PhysicalDevice&, uint32_t, wl_display&) { return VK_TRUE; }

VkBool32 api::getPhysicalDeviceXcbPresentationSupport(PhysicalDevice&, uint32_t, xcb_connection_t& connection,
                                                      xcb_visualid_t visual) {
  return wsi::canShowFrames(&connection, visual) ? VK_TRUE : VK_FALSE;
}

VkBool32 api::getPhysicalDeviceXlibPresentationSupport(PhysicalDevice&, uint32_t, Display& display, VisualID visual) {
  return wsi::canShowFrames(wsi::connectionOf(&display), static_cast<xcb_visualid_t>(visual)) ? VK_TRUE : VK_FALSE;
}

void api::getPhysicalDeviceSurfaceSupport(PhysicalDevice&, uint32_t, Surface& surface, VkBool32& supported) {
  supported = surface.output().canShowFrames() ? VK_TRUE : VK_FALSE;
}

void api::getPhysicalDeviceSurfaceCapabilities(PhysicalDevice&, Surface& surface, VkSurfaceCapabilitiesKHR& out) {
  out = {.minImageCount = 2,
         .maxImageCount = 0,
         .currentExtent = {UINT32_MAX, UINT32_MAX},
         .minImageExtent = {1, 1},
         .maxImageExtent = {kMaxImageSide, kMaxImageSide},
         .maxImageArrayLayers = 1,
         .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
         .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
         .supportedCompositeAlpha = alphaModesOf(surface.output().alpha()),
         .supportedUsageFlags = kUsage};
  if (const auto extent = surface.output().extent()) {
    out.currentExtent = out.minImageExtent = out.maxImageExtent = {extent->width, extent->height};
  }
}

void api::getPhysicalDeviceSurfaceCapabilities2(PhysicalDevice& physicalDevice,
                                                const VkPhysicalDeviceSurfaceInfo2KHR& info,
                                                VkSurfaceCapabilities2KHR& out) {
  getPhysicalDeviceSurfaceCapabilities(physicalDevice, *from(info.surface), out.surfaceCapabilities);
  if (auto* protection = find<VkSurfaceProtectedCapabilitiesKHR>(out.pNext)) protection->supportsProtected = VK_FALSE;
  if (auto* flags = find<VkSwapchainFlagsSurfaceCapabilitiesEXT>(out.pNext)) {
    flags->swapchainSupportedFlags = VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR |
                                     VK_SWAPCHAIN_CREATE_DEFERRED_MEMORY_ALLOCATION_BIT_KHR |
                                     VK_SWAPCHAIN_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
  }
  if (auto* scaling = find<VkSurfacePresentScalingCapabilitiesKHR>(out.pNext)) {
    *scaling = {scaling->sType,
                scaling->pNext,
                0,
                0,
                0,
                out.surfaceCapabilities.minImageExtent,
                out.surfaceCapabilities.maxImageExtent};
  }
  const auto* asked = find<VkSurfacePresentModeKHR>(info.pNext);
  if (auto* compatible = find<VkSurfacePresentModeCompatibilityKHR>(out.pNext);
      compatible != nullptr && asked != nullptr) {
    // A swapchain can change between any two. The one that is asked about comes first, in case there is room for no
    // more.
    std::array modes = std::to_array(kPresentModes);
    std::ranges::rotate(modes, std::ranges::find(modes, asked->presentMode));
    enumerate(compatible->presentModeCount, compatible->pPresentModes, modes);
  }
}

void api::getPhysicalDeviceSurfaceFormats(PhysicalDevice&, Surface* surface, Enumeration<VkSurfaceFormatKHR>& listed) {
  for (const VkSurfaceFormatKHR& format : formatsOf(*surface)) listed.next() = format;
}

void api::getPhysicalDeviceSurfaceFormats2(PhysicalDevice&, const VkPhysicalDeviceSurfaceInfo2KHR& info,
                                           Enumeration<VkSurfaceFormat2KHR>& listed) {
  for (const VkSurfaceFormatKHR& format : formatsOf(*from(info.surface))) listed.next().surfaceFormat = format;
}

void api::getPhysicalDeviceSurfacePresentModes(PhysicalDevice&, Surface*, Enumeration<VkPresentModeKHR>& listed) {
  for (const VkPresentModeKHR mode : kPresentModes) listed.next() = mode;
}

void api::getPhysicalDevicePresentRectangles(PhysicalDevice&, Surface& surface, Enumeration<VkRect2D>& listed) {
  const abi::Extent extent = surface.output().extent().value_or(abi::Extent{kMaxImageSide, kMaxImageSide});
  listed.next() = {{0, 0}, {extent.width, extent.height}};
}

void api::getDeviceGroupPresentCapabilities(Device&, VkDeviceGroupPresentCapabilitiesKHR& out) {
  out = {out.sType, out.pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
}

void api::getDeviceGroupSurfacePresentModes(Device&, Surface&, VkDeviceGroupPresentModeFlagsKHR& modes) {
  modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
}

}  // namespace lanewise::vulkan
