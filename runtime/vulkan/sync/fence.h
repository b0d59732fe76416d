// VkFence. Its state is read and changed under the lock of the device's queue.
#pragma once

#include <atomic>

#include "runtime/vulkan/sync/shared_payload.h"

namespace lanewise::vulkan {

struct Fence : Object {
  Fence(Device&, const VkFenceCreateInfo& info);

  bool isSignaled() const { return shared.current() ? shared.current()->isSignaled() : signaled; }
  void signal() { shared.current() ? shared.current()->signal() : void(signaled = true); }

  bool signaled = false;  ///< It counts only if there is no shared payload.
  SharedPayloads shared;
  std::atomic<uint64_t> ticket = 0;  ///< Of the last task that was submitted to signal it.
};

}  // namespace lanewise::vulkan
