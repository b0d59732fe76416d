// Copies whose regions are in device memory.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

struct Checked : Gpu {
  Checked() : Gpu({{"LANEWISE_CHECK", "1"}}, true) {}
};

TEST_CASE_FIXTURE(Checked,
                  "an indirect copy takes its regions from memory, and leaves out and reports those that overrun") {
  const Buffer source = buffer(Words{1, 2, 3, 4});
  const Buffer target = buffer(Words(4));
  const VkDeviceAddress from = addressOf(source.handle);
  const VkDeviceAddress to = addressOf(target.handle);
  const Buffer regions = buffer<VkCopyMemoryIndirectCommandKHR>(
      {{from + 8, to, 8}, {from, to + 12, 4}, {from, to + 8, 1 << 20}, {16, to + 8, 4}});
  const VkCopyMemoryIndirectInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_INDIRECT_INFO_KHR,
      .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
      .dstCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
      .copyCount = 4,
      .copyAddressRange = {addressOf(regions.handle), regions.bytes.size(), sizeof(VkCopyMemoryIndirectCommandKHR)}};
  run([&](VkCommandBuffer commands) { CALL_EXTENSION(vkCmdCopyMemoryIndirectKHR, commands, &info); });
  CHECK(target.values() == Words{3, 4, 0, 1});
  CHECK(takeMessages().at(0).find("vkCmdCopyMemoryIndirectKHR passes the end of an allocation") != std::string::npos);
}

TEST_CASE_FIXTURE(Gpu, "an indirect copy to an image takes slices as layers, and leaves out regions that overrun") {
  for (const ImageOptions options : {ImageOptions{.layers = 2}, ImageOptions{.depth = 2}}) {
    const Image target = image(VK_FORMAT_R32_UINT, 2, 2, options);
    upload(target, buffer(Words(8)));
    const VkDeviceAddress from = addressOf(buffer(Words{1, 2, 3, 4}).handle);
    constexpr VkImageSubresourceLayers kSecond{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, VK_REMAINING_ARRAY_LAYERS};
    const std::vector subresources(4, kSecond);
    const Buffer regions =
        buffer<VkCopyMemoryToImageIndirectCommandKHR>({{from, 3, 0, kSecond, {1, 0, 0}, {1, 2, 1}},
                                                       {from, 0, 0, kSecond, {0, 0, 0}, {3, 1, 1}},
                                                       {from, 0, 0, kSecond, {-1, 0, 0}, {2, 1, 1}},
                                                       {from, 1 << 30, 0, kSecond, {0, 0, 0}, {1, 2, 1}}});
    const VkCopyMemoryToImageIndirectInfoKHR info{
        VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INDIRECT_INFO_KHR,
        nullptr,
        VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        4,
        {addressOf(regions.handle), regions.bytes.size(), sizeof(VkCopyMemoryToImageIndirectCommandKHR)},
        target.handle,
        kGeneral,
        subresources.data()};
    run([&](VkCommandBuffer commands) { CALL_EXTENSION(vkCmdCopyMemoryToImageIndirectKHR, commands, &info); });
    CHECK(read(target) == Words{0, 0, 0, 0, 0, 1, 0, 4});
  }
}

}  // namespace
}  // namespace lanewise::test
