// VkFence and VkEvent. Their state is read and changed under the lock of the device's queue.
#pragma once

#include <atomic>

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Fence : Object {
  Fence(Device&, const VkFenceCreateInfo& info) : signaled((info.flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0) {}

  bool signaled;
  std::atomic<uint64_t> ticket = 0;  ///< Of the last task that was submitted to signal it.
};

struct Event : Object {
  Event(Device&, const VkEventCreateInfo&) {}
  bool isSet = false;
};

}  // namespace lanewise::vulkan
