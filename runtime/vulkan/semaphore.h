// VkSemaphore, and the waits and signals that a submission does on it.
#pragma once

#include <memory>

#include "runtime/exec/queue.h"
#include "runtime/exec/shared_memory.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

/// The state of a binary semaphore that is shared. It is signalled when its file is readable.
struct SharedPayload {
  /// Takes a bare descriptor, so that it is still the caller's if the allocation for this fails.
  SharedPayload(int descriptor, bool isSync) : file(descriptor), isSyncFile(isSync) {}

  exec::File file;  ///< An eventfd, or a sync file. If there is none, it is signalled.
  bool isSyncFile;
};

/// A binary semaphore that is not shared has no state: its signal is submitted before its wait, to a queue that runs in
/// order.
struct Semaphore : Object {
  Semaphore(Device&, const VkSemaphoreCreateInfo& info);

  bool isTimeline = false;
  uint64_t value = 0;  ///< Guarded by the queue's lock.
  std::shared_ptr<const SharedPayload> permanent;
  std::shared_ptr<const SharedPayload> temporary;
};

/// The semaphores of one submission. They are added when it is made, in order, and acted on when it runs.
class SemaphoreOperations {
 public:
  void addWait(Semaphore& semaphore, uint64_t value = 0);
  void addSignal(Semaphore& semaphore, uint64_t value = 0);

  /// Throws if the device is lost.
  void wait(exec::Queue& tasks) const;
  void signal(exec::Queue& tasks) const;

 private:
  /// Has a timeline or a payload.
  struct Operation {
    Semaphore* timeline = nullptr;
    uint64_t value = 0;
    std::shared_ptr<const SharedPayload> payload;
  };

  std::vector<Operation> waits_;
  std::vector<Operation> signals_;
};

}  // namespace lanewise::vulkan
