// A swapchain that shows pictures whose every pixel is different.
#pragma once

#include <numeric>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {

/// The colours of a picture, row by row, as 0xRRGGBB.
inline Words picture(VkExtent2D extent, uint32_t first) {
  Words pixels(size_t{extent.width} * extent.height);
  std::iota(pixels.begin(), pixels.end(), first);
  return pixels;
}

inline VkSurfaceKHR headlessSurface(const Gpu& gpu) {
  const VkHeadlessSurfaceCreateInfoEXT info{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  REQUIRE_VK(EXTENSION_FUNCTION(gpu, vkCreateHeadlessSurfaceEXT)(gpu.instance, &info, nullptr, &surface));
  return surface;
}

class Chain {
 public:
  /// Takes over the surface.
  Chain(Gpu& gpu, VkSurfaceKHR surface) : gpu_(gpu), surface_(surface) {
    VkBool32 supported = VK_FALSE;
    REQUIRE_VK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physicalDevice, 0, surface, &supported));
    REQUIRE(supported == VK_TRUE);
  }

  ~Chain() {
    vkDeviceWaitIdle(gpu_.device);
    vkDestroySwapchainKHR(gpu_.device, handle_, nullptr);
    vkDestroySurfaceKHR(gpu_.instance, surface_, nullptr);
  }

  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  Words surfaceExtent() const {
    VkSurfaceCapabilitiesKHR capabilities;
    REQUIRE_VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physicalDevice, surface_, &capabilities));
    return {capabilities.currentExtent.width, capabilities.currentExtent.height};
  }

  /// The caller destroys it.
  VkResult create(VkExtent2D extent, VkSwapchainKHR old, VkSwapchainKHR& made,
                  const VkAllocationCallbacks* allocator = nullptr) const {
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .flags = flags,
                                        .surface = surface_,
                                        .minImageCount = 2,
                                        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                        .imageExtent = extent,
                                        .imageArrayLayers = 1,
                                        .imageUsage = usage,
                                        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                        .compositeAlpha = alpha,
                                        .presentMode = mode,
                                        .oldSwapchain = old};
    return vkCreateSwapchainKHR(gpu_.device, &info, allocator, &made);
  }

  void resize(VkExtent2D extent) {
    VkSwapchainKHR old = handle_;
    REQUIRE_VK(create(extent_ = extent, old, handle_));
    vkDestroySwapchainKHR(gpu_.device, old, nullptr);
    images_ = listOf<VkImage>(vkGetSwapchainImagesKHR, gpu_.device, handle_);
  }

  VkSwapchainKHR handle() const { return handle_; }
  VkImage acquiredImage() const { return images_.at(index); }

  /// Acquires an image, and fills it with a picture.
  VkResult prepare(uint32_t firstColor) {
    VkFence fence = gpu_.fence();
    const VkResult acquired = vkAcquireNextImageKHR(gpu_.device, handle_, UINT64_MAX, VK_NULL_HANDLE, fence, &index);
    if (acquired < VK_SUCCESS) return acquired;
    REQUIRE_VK(vkWaitForFences(gpu_.device, 1, &fence, VK_TRUE, UINT64_MAX));
    const Buffer pixels = gpu_.buffer(picture(extent_, firstColor));
    gpu_.run([&](VkCommandBuffer commands) {
      const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {extent_.width, extent_.height, 1}};
      changeLayout(commands, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
      vkCmdCopyBufferToImage(commands, pixels.handle, images_.at(index), VK_IMAGE_LAYOUT_GENERAL, 1, &all);
      changeLayout(commands, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    });
    return acquired;
  }

  VkResult present(VkSemaphore wait = VK_NULL_HANDLE, const void* chain = nullptr) const {
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, chain, wait ? 1U : 0U, &wait, 1, &handle_, &index};
    return vkQueuePresentKHR(gpu_.queue, &info);
  }

  /// Returns once the picture has been shown.
  VkResult show(uint32_t firstColor) {
    if (const VkResult acquired = prepare(firstColor); acquired < VK_SUCCESS) return acquired;
    const VkResult result = present();
    REQUIRE_VK(vkQueueWaitIdle(gpu_.queue));
    return result;
  }

  /// For the next resize.
  VkCompositeAlphaFlagBitsKHR alpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
  VkPresentModeKHR mode = VK_PRESENT_MODE_FIFO_KHR;
  VkSwapchainCreateFlagsKHR flags = 0;
  VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT;

  uint32_t index = 0;  ///< Of the image that was acquired last.

 private:
  void changeLayout(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
    const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .oldLayout = from,
                                      .newLayout = to,
                                      .image = images_.at(index),
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &change);
  }

  Gpu& gpu_;
  VkSurfaceKHR surface_;
  VkSwapchainKHR handle_ = VK_NULL_HANDLE;
  VkExtent2D extent_{};
  std::vector<VkImage> images_;
};

}  // namespace lanewise::test
