#include <algorithm>

#include "tests/vulkan/fixture/drawing.h"
#include "tests/wsi/chain.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "a headless surface takes any size, and its images go round in turn") {
  Chain chain(*this, headlessSurface(*this));
  CHECK(chain.surfaceExtent() == Words{UINT32_MAX, UINT32_MAX});
  for (const VkExtent2D extent : {VkExtent2D{5, 3}, VkExtent2D{70, 90}}) {
    chain.resize(extent);
    for (uint32_t frame = 0; frame < 5; ++frame) {
      CHECK(chain.show(frame) == VK_SUCCESS);
      CHECK(chain.index == frame % 2);
    }
  }
}

TEST_CASE_FIXTURE(Gpu,
                  "an image is free again once it is released, or once the fence of its presentation is signalled") {
  Chain chain(*this, headlessSurface(*this));
  chain.resize({4, 4});
  VkSwapchainKHR swapchain = chain.handle();
  const VkHdrMetadataEXT ignored{VK_STRUCTURE_TYPE_HDR_METADATA_EXT};
  CALL_EXTENSION(vkSetHdrMetadataEXT, device, 1, &swapchain, &ignored);
  REQUIRE_VK(chain.prepare(0));
  const VkReleaseSwapchainImagesInfoKHR release{VK_STRUCTURE_TYPE_RELEASE_SWAPCHAIN_IMAGES_INFO_KHR, nullptr, swapchain,
                                                1, &chain.index};
  REQUIRE_VK(CALL_EXTENSION(vkReleaseSwapchainImagesEXT, device, &release));

  REQUIRE_VK(chain.prepare(0));
  CHECK(chain.index == 1);
  VkFence shown = fence();
  const VkSwapchainPresentFenceInfoKHR signal{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_KHR, nullptr, 1, &shown};
  REQUIRE_VK(chain.present(VK_NULL_HANDLE, &signal));
  REQUIRE_VK(vkWaitForFences(device, 1, &shown, VK_TRUE, UINT64_MAX));
  for (const uint32_t expected : {0, 1}) {
    uint32_t index = 99;
    REQUIRE_VK(vkAcquireNextImageKHR(device, swapchain, 0, VK_NULL_HANDLE, fence(), &index));
    CHECK(index == expected);
  }
}

TEST_CASE("a surface has one swapchain, until that is retired, even by a creation that fails") {
  Gpu gpu({}, false);
  Chain chain(gpu, headlessSurface(gpu));
  chain.resize({4, 4});
  REQUIRE_VK(chain.prepare(0));
  VkSwapchainKHR second = VK_NULL_HANDLE;
  CHECK(chain.create({4, 4}, VK_NULL_HANDLE, second) == VK_ERROR_NATIVE_WINDOW_IN_USE_KHR);
  CHECK(gpu.takeMessages().size() == 1);

  const VkAllocationCallbacks empty{.pfnAllocation = [](void*, size_t, size_t, auto) -> void* { return nullptr; },
                                    .pfnFree = [](void*, void*) {}};
  CHECK(chain.create({4, 4}, chain.handle(), second, &empty) == VK_ERROR_OUT_OF_HOST_MEMORY);
  REQUIRE_VK(chain.create({4, 4}, VK_NULL_HANDLE, second));
  CHECK(chain.present() == VK_SUCCESS);
  vkDestroySwapchainKHR(gpu.device, second, nullptr);
  REQUIRE_VK(chain.create({4, 4}, VK_NULL_HANDLE, second));
  vkDestroySwapchainKHR(gpu.device, second, nullptr);
}

TEST_CASE_FIXTURE(Gpu, "a surface names its formats, modes and limits, and is presented by the one device") {
  VkSurfaceKHR surface = headlessSurface(*this);
  const Chain chain(*this, surface);
  const auto modes = listOf<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR, physicalDevice, surface);
  CHECK(std::ranges::count(modes, VK_PRESENT_MODE_FIFO_KHR) == 1);

  const VkPhysicalDeviceSurfaceInfo2KHR info{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SURFACE_INFO_2_KHR, nullptr, surface};
  const auto formats = listOf<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, physicalDevice, surface);
  for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB}) {
    CHECK(std::ranges::count(formats, format, &VkSurfaceFormatKHR::format) == 1);
  }
  uint32_t count = countOf(formats);
  std::vector extensible(count, VkSurfaceFormat2KHR{VK_STRUCTURE_TYPE_SURFACE_FORMAT_2_KHR});
  REQUIRE_VK(vkGetPhysicalDeviceSurfaceFormats2KHR(physicalDevice, &info, &count, extensible.data()));
  for (size_t i = 0; i < formats.size(); ++i) CHECK(extensible[i].surfaceFormat.format == formats[i].format);

  VkSurfaceCapabilities2KHR limits{VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_2_KHR};
  REQUIRE_VK(vkGetPhysicalDeviceSurfaceCapabilities2KHR(physicalDevice, &info, &limits));
  CHECK(limits.surfaceCapabilities.currentExtent.width == UINT32_MAX);
  CHECK((limits.surfaceCapabilities.supportedUsageFlags & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0);
  const auto rectangles = listOf<VkRect2D>(vkGetPhysicalDevicePresentRectanglesKHR, physicalDevice, surface);
  REQUIRE(rectangles.size() == 1);
  CHECK(rectangles[0].extent.width == limits.surfaceCapabilities.maxImageExtent.width);

  VkDeviceGroupPresentCapabilitiesKHR group{VK_STRUCTURE_TYPE_DEVICE_GROUP_PRESENT_CAPABILITIES_KHR};
  REQUIRE_VK(vkGetDeviceGroupPresentCapabilitiesKHR(device, &group));
  CHECK(Words{group.presentMask[0], group.presentMask[1], group.modes} ==
        Words{1, 0, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR});
  VkDeviceGroupPresentModeFlagsKHR groupModes = 0;
  REQUIRE_VK(vkGetDeviceGroupSurfacePresentModesKHR(device, surface, &groupModes));
  CHECK(groupModes == VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR);
}

TEST_CASE_FIXTURE(Gpu, "an image that is acquired for a mask of devices is the next one, and signals its fence") {
  Chain chain(*this, headlessSurface(*this));
  chain.resize({4, 4});
  REQUIRE_VK(chain.show(0));
  const VkAcquireNextImageInfoKHR info{
      VK_STRUCTURE_TYPE_ACQUIRE_NEXT_IMAGE_INFO_KHR, nullptr, chain.handle(), UINT64_MAX, VK_NULL_HANDLE, fence(), 1};
  uint32_t index = 9;
  REQUIRE_VK(vkAcquireNextImage2KHR(device, &info, &index));
  CHECK(index == 1);
  CHECK(vkWaitForFences(device, 1, &info.fence, VK_TRUE, 10'000'000'000) == VK_SUCCESS);
}

TEST_CASE("a swapchain's image takes implicit samples, as its surface says") {
  Gpu gpu({}, false);
  const VkPhysicalDeviceSurfaceInfo2KHR info{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SURFACE_INFO_2_KHR, nullptr,
                                             headlessSurface(gpu)};
  Chain chain(gpu, info.surface);
  VkSwapchainFlagsSurfaceCapabilitiesEXT supported{VK_STRUCTURE_TYPE_SWAPCHAIN_FLAGS_SURFACE_CAPABILITIES_EXT};
  VkSurfaceCapabilities2KHR limits{VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_2_KHR, &supported};
  REQUIRE_VK(vkGetPhysicalDeviceSurfaceCapabilities2KHR(gpu.physicalDevice, &info, &limits));
  chain.flags = VK_SWAPCHAIN_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
  CHECK((supported.swapchainSupportedFlags & chain.flags) != 0);
  chain.usage = limits.surfaceCapabilities.supportedUsageFlags;
  chain.resize({1, 1});
  REQUIRE_VK(chain.prepare(0));

  Image target = gpu.image(VK_FORMAT_B8G8R8A8_UNORM, 1, 1);
  target.handle = chain.acquiredImage();
  target.view = gpu.wholeView(target);
  const VkMultisampledRenderToSingleSampledInfoEXT implicit{
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE, VK_SAMPLE_COUNT_4_BIT};
  Targets targets({target});
  targets.chain = &implicit;
  targets.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
  const VkSampleMask one = 1;
  PipelineState state{.fragmentShader = "layout(location = 0) out vec4 color; void main() { color = vec4(0.8); }"};
  state.multisample.rasterizationSamples = implicit.rasterizationSamples;
  state.multisample.pSampleMask = &one;
  draw(gpu, targets, graphicsPipeline(gpu, gpu.layout(), targets, state),
       [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
  CHECK(gpu.read(target) == Words{0x33333333});
}

}  // namespace
}  // namespace lanewise::test
