// VkFence, VkSemaphore and VkEvent. Their state is read and changed under the lock of the device's queue.
#pragma once

#include <atomic>

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Fence : Object {
  Fence(Device&, const VkFenceCreateInfo& info) : signaled((info.flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0) {}

  bool signaled;
  std::atomic<uint64_t> ticket = 0;  ///< Of the last task that was submitted to signal it.
};

/// A binary semaphore has no state: its signal is submitted before its wait, to a queue that runs in order.
struct Semaphore : Object {
  Semaphore(Device&, const VkSemaphoreCreateInfo& info);

  bool isTimeline = false;
  uint64_t value = 0;
};

struct Event : Object {
  Event(Device&, const VkEventCreateInfo&) {}
  bool isSet = false;
};

}  // namespace lanewise::vulkan
