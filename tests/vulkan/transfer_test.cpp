// The way from Vulkan's transfer commands to the copies of runtime/exec.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "buffers are filled, updated and copied, each within its range") {
  const Buffer source = buffer({1, 2, 3, 4});
  const Buffer target = buffer(Words(6));
  run([&](VkCommandBuffer commands) {
    uint32_t word = 8;
    vkCmdFillBuffer(commands, target.handle, 16, VK_WHOLE_SIZE, 7);
    vkCmdUpdateBuffer(commands, target.handle, 0, 4, &word);
    word = 0;
    const VkBufferCopy region{8, 4, 8};
    vkCmdCopyBuffer(commands, source.handle, target.handle, 1, &region);
  });
  CHECK(target.values() == Words{8, 3, 4, 0, 7, 7});
}

TEST_CASE_FIXTURE(Gpu, "images are cleared, copied and blitted, layer by layer") {
  const Image source = image(VK_FORMAT_R32_UINT, 2, 1);
  const Image target = image(VK_FORMAT_R32_UINT, 4, 1, {.layers = 2});
  upload(source, buffer({1, 2}));
  const auto layer = [](uint32_t index) { return VkImageSubresourceLayers{VK_IMAGE_ASPECT_COLOR_BIT, 0, index, 1}; };
  run([&](VkCommandBuffer commands) {
    const VkClearColorValue nine{.uint32 = {9}};
    const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS};
    vkCmdClearColorImage(commands, target.handle, kGeneral, &nine, 1, &all);
    barrier(commands);
    const VkImageCopy copy{layer(0), {1, 0, 0}, layer(0), {2, 0, 0}, {1, 1, 1}};
    vkCmdCopyImage(commands, source.handle, kGeneral, target.handle, kGeneral, 1, &copy);
    const VkImageBlit mirror{layer(0), {{0, 0, 0}, {2, 1, 1}}, layer(1), {{4, 0, 0}, {0, 1, 1}}};
    vkCmdBlitImage(commands, source.handle, kGeneral, target.handle, kGeneral, 1, &mirror, VK_FILTER_NEAREST);
  });
  CHECK(read(target) == Words{9, 9, 2, 9, 2, 2, 1, 1});
}

}  // namespace
}  // namespace lanewise::test
