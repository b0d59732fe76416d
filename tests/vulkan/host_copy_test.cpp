// Copies that the host does itself, and what it can ask about their layout.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr ImageOptions kForHost{.layers = 2, .moreUsage = VK_IMAGE_USAGE_HOST_TRANSFER_BIT};
constexpr VkImageSubresourceLayers kAllLayers{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, VK_REMAINING_ARRAY_LAYERS};

TEST_CASE_FIXTURE(Gpu, "the host copies texels to an image, on to another, and back") {
  const Image first = image(VK_FORMAT_R32_UINT, 2, 1, kForHost);
  const Image second = image(VK_FORMAT_R32_UINT, 2, 1, kForHost);
  const VkHostImageLayoutTransitionInfo transition{VK_STRUCTURE_TYPE_HOST_IMAGE_LAYOUT_TRANSITION_INFO,
                                                   nullptr,
                                                   second.handle,
                                                   kGeneral,
                                                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                                   {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 2}};
  REQUIRE_VK(CALL_EXTENSION(vkTransitionImageLayoutEXT, device, 1, &transition));

  const Words rows{1, 2, 99, 3, 4};
  const VkMemoryToImageCopy in{
      VK_STRUCTURE_TYPE_MEMORY_TO_IMAGE_COPY, nullptr, rows.data(), 3, 0, kAllLayers, {}, {2, 1, 1}};
  const VkCopyMemoryToImageInfo upload{
      VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INFO, nullptr, 0, first.handle, kGeneral, 1, &in};
  REQUIRE_VK(CALL_EXTENSION(vkCopyMemoryToImageEXT, device, &upload));
  CHECK(read(first) == Words{1, 2, 3, 4});

  const VkImageCopy2 across{VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, kAllLayers, {}, kAllLayers, {1, 0, 0}, {1, 1, 1}};
  const VkCopyImageToImageInfo copy{VK_STRUCTURE_TYPE_COPY_IMAGE_TO_IMAGE_INFO,
                                    nullptr,
                                    0,
                                    first.handle,
                                    kGeneral,
                                    second.handle,
                                    transition.newLayout,
                                    1,
                                    &across};
  REQUIRE_VK(CALL_EXTENSION(vkCopyImageToImageEXT, device, &copy));

  Words column(2);
  const VkImageToMemoryCopy out{
      VK_STRUCTURE_TYPE_IMAGE_TO_MEMORY_COPY, nullptr, column.data(), 0, 0, kAllLayers, {1, 0, 0}, {1, 1, 1}};
  const VkCopyImageToMemoryInfo download{
      VK_STRUCTURE_TYPE_COPY_IMAGE_TO_MEMORY_INFO, nullptr, 0, second.handle, transition.newLayout, 1, &out};
  REQUIRE_VK(CALL_EXTENSION(vkCopyImageToMemoryEXT, device, &download));
  CHECK(column == Words{1, 3});
}

TEST_CASE_FIXTURE(Gpu, "the layout of a level is the same from an image as from its create info") {
  const Image made = image(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 20, 12, {.levels = 2, .moreUsage = kForHost.moreUsage});
  const VkImageSubresource2 level{VK_STRUCTURE_TYPE_IMAGE_SUBRESOURCE_2, nullptr, {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0}};
  VkSubresourceHostMemcpySize copied{VK_STRUCTURE_TYPE_SUBRESOURCE_HOST_MEMCPY_SIZE};
  VkSubresourceLayout2 ofImage{VK_STRUCTURE_TYPE_SUBRESOURCE_LAYOUT_2, &copied};
  CALL_EXTENSION(vkGetImageSubresourceLayout2KHR, device, made.handle, &level, &ofImage);
  CHECK(copied.size == 3 * 2 * 8);
  CHECK(ofImage.subresourceLayout.offset >= 5 * 3 * 8);

  const VkDeviceImageSubresourceInfo info{VK_STRUCTURE_TYPE_DEVICE_IMAGE_SUBRESOURCE_INFO, nullptr, &made.info, &level};
  VkSubresourceLayout2 ofInfo{VK_STRUCTURE_TYPE_SUBRESOURCE_LAYOUT_2};
  CALL_EXTENSION(vkGetDeviceImageSubresourceLayoutKHR, device, &info, &ofInfo);
  CHECK(std::memcmp(&ofInfo.subresourceLayout, &ofImage.subresourceLayout, sizeof(VkSubresourceLayout)) == 0);
}

}  // namespace
}  // namespace lanewise::test
