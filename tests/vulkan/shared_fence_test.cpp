// Fences that are shared as file descriptors.
#include <array>
#include <thread>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr auto kOpaque = VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSync = VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT;

struct Sharer : Gpu {
  VkFence exportable(VkExternalFenceHandleTypeFlags types) {
    const VkExportFenceCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_FENCE_CREATE_INFO, nullptr, types};
    return make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, &exported});
  }
  int fileOf(VkFence shared, VkExternalFenceHandleTypeFlagBits type) const {
    const VkFenceGetFdInfoKHR info{VK_STRUCTURE_TYPE_FENCE_GET_FD_INFO_KHR, nullptr, shared, type};
    int file = 0;
    REQUIRE_VK(CALL_EXTENSION(vkGetFenceFdKHR, device, &info, &file));
    return file;
  }
  VkFence imported(int file, VkExternalFenceHandleTypeFlagBits type, VkFenceImportFlags flags) {
    const VkImportFenceFdInfoKHR info{VK_STRUCTURE_TYPE_IMPORT_FENCE_FD_INFO_KHR, nullptr, fence(), flags, type, file};
    REQUIRE_VK(CALL_EXTENSION(vkImportFenceFdKHR, device, &info));
    return info.fence;
  }
};

TEST_CASE_FIXTURE(Sharer, "a fence that another device signals ends a wait, and a reset reaches both") {
  Sharer other;
  VkFence theirs = other.exportable(kOpaque);
  const std::array ours{fence(), imported(other.fileOf(theirs, kOpaque), kOpaque, 0)};
  CHECK(vkWaitForFences(device, 2, ours.data(), VK_FALSE, 2'000'000) == VK_TIMEOUT);
  std::thread waiter([&] { CHECK(vkWaitForFences(device, 2, ours.data(), VK_FALSE, UINT64_MAX) == VK_SUCCESS); });
  REQUIRE_VK(vkQueueSubmit(other.queue, 0, nullptr, theirs));
  waiter.join();
  CHECK(vkWaitForFences(other.device, 1, &theirs, VK_TRUE, UINT64_MAX) == VK_SUCCESS);
  REQUIRE_VK(vkResetFences(device, 1, &ours[1]));
  CHECK(vkGetFenceStatus(other.device, theirs) == VK_NOT_READY);
}

TEST_CASE_FIXTURE(Sharer, "exporting a sync file resets the fence, and an imported one lasts until the next reset") {
  VkFence first = exportable(kSync);
  REQUIRE_VK(vkQueueSubmit(queue, 0, nullptr, first));
  VkFence second = imported(fileOf(first, kSync), kSync, VK_FENCE_IMPORT_TEMPORARY_BIT);
  CHECK(vkGetFenceStatus(device, first) == VK_NOT_READY);
  CHECK(vkGetFenceStatus(device, second) == VK_SUCCESS);
  REQUIRE_VK(vkResetFences(device, 1, &second));
  CHECK(vkGetFenceStatus(device, second) == VK_NOT_READY);
}

}  // namespace
}  // namespace lanewise::test
