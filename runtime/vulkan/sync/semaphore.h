// VkSemaphore, and the waits and signals that a submission does on it.
#pragma once

#include <memory>

#include "runtime/exec/queue.h"
#include "runtime/vulkan/sync/shared_payload.h"

namespace lanewise::vulkan {

/// A binary semaphore that is not shared has no state: its signal is submitted before its wait, to a queue that runs in
/// order.
struct Semaphore : Object {
  Semaphore(Device&, const VkSemaphoreCreateInfo& info);

  bool isTimeline = false;
  uint64_t value = 0;               ///< Guarded by the queue's lock.
  exec::Queue::Ticket lastUse = 0;  ///< Of a binary one: the last task that was submitted to signal it or wait for it.
  SharedPayloads shared;
};

/// The semaphores of one batch. They are added while it is made, which may fail and so changes none of them, committed
/// when it is queued, and acted on when it runs.
class SemaphoreOperations {
 public:
  void addWait(Semaphore& semaphore, uint64_t value = 0);
  void addSignal(Semaphore& semaphore, uint64_t value = 0);
  /// Takes the payloads that the semaphores have now; a wait ends a temporary import. The ticket is that of the task
  /// that will act on them, if a task will.
  void commit(exec::Queue::Ticket ticket = 0) noexcept;

  /// Commits waits for binary semaphores and does them on the calling thread, without waiting for any later task.
  void waitOnHost(exec::Queue& tasks);
  /// Throws if the device is lost.
  void wait(exec::Queue& tasks) const;
  void signal(exec::Queue& tasks) const;

 private:
  struct Operation {
    Semaphore* semaphore = nullptr;  ///< Once committed, null unless it is a timeline.
    uint64_t value = 0;
    std::shared_ptr<const SharedPayload> payload;
  };

  std::vector<Operation> waits_;
  std::vector<Operation> signals_;
};

}  // namespace lanewise::vulkan
