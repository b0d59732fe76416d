// VkSwapchainKHR. Its images are drawn straight into the window system's frames, and shown by a task on the queue,
// or by the presenting call where the window system needs that.
#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "runtime/vulkan/resources/image.h"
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
  std::optional<wsi::WindowClaim> claim;  ///< Nothing once it is retired.
  abi::Extent extent;
  bool isPaced;
  std::deque<Slot> slots;
  /// Those that can be acquired, oldest first. It is guarded by the queue's lock, and has room for all.
  std::vector<uint32_t> freeSlots;
  uint64_t lastPresent = 0;  ///< A ticket of the queue.
  std::atomic<VkResult> status = VK_SUCCESS;
};

/// Lets another swapchain have the window. Images that have been acquired can still be presented.
void retire(Swapchain* swapchain);

}  // namespace lanewise::vulkan
