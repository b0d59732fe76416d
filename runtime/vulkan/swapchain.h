// VkSwapchainKHR. Its images are drawn straight into the window system's frames, and shown by a task on the queue.
#pragma once

#include <atomic>
#include <deque>

#include "runtime/vulkan/image.h"
#include "runtime/wsi/output.h"

namespace lanewise::vulkan {

struct Swapchain : Object {
  Swapchain(Device& parent, const VkSwapchainCreateInfoKHR& info);
  ~Swapchain();

  struct Slot {
    Slot(Device& device, wsi::Output& output, const VkImageCreateInfo& info, bool hasAlpha);

    Image image;
    std::unique_ptr<wsi::Frame> frame;
  };

  Device& device;
  wsi::Output& output;
  abi::Extent extent;
  bool isPaced;
  std::deque<Slot> slots;
  /// Those that can be acquired, oldest first. It is guarded by the queue's lock, and has room for all.
  std::vector<uint32_t> freeSlots;
  uint64_t lastPresent = 0;  ///< A ticket of the queue.
  std::atomic<VkResult> status = VK_SUCCESS;
};

}  // namespace lanewise::vulkan
