// Hands submissions to the queue.
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/sync/fence.h"
#include "runtime/vulkan/sync/semaphore.h"

namespace lanewise::vulkan {
namespace {

struct Submission {
  Submission(Device& parent, const VkSubmitInfo& info) : device(parent) {
    for (VkCommandBuffer commands : items(info.pCommandBuffers, info.commandBufferCount)) {
      add(*from(commands));
    }
    // The values are there only if some semaphore is a timeline.
    const auto* values = find<VkTimelineSemaphoreSubmitInfo>(info.pNext);
    for (uint32_t i = 0; i < info.waitSemaphoreCount; ++i) {
      Semaphore& semaphore = *from(info.pWaitSemaphores[i]);
      semaphores.addWait(semaphore, semaphore.isTimeline ? values->pWaitSemaphoreValues[i] : 0);
    }
    for (uint32_t i = 0; i < info.signalSemaphoreCount; ++i) {
      Semaphore& semaphore = *from(info.pSignalSemaphores[i]);
      semaphores.addSignal(semaphore, semaphore.isTimeline ? values->pSignalSemaphoreValues[i] : 0);
    }
  }

  Submission(Device& parent, const VkSubmitInfo2& info) : device(parent) {
    for (const auto& commands : items(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
      add(*from(commands.commandBuffer));
    }
    for (const auto& wait : items(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount)) {
      semaphores.addWait(*from(wait.semaphore), wait.value);
    }
    for (const auto& signal : items(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount)) {
      semaphores.addSignal(*from(signal.semaphore), signal.value);
    }
  }

  /// A buffer whose recording failed lacks commands, so running it would give a wrong result that looks right.
  void add(const CommandBuffer& commands) {
    if (commands.result != VK_SUCCESS) throw Error(VK_ERROR_UNKNOWN, "a command buffer that failed is submitted");
    buffers.push_back(&commands);
  }

  void operator()() const {
    semaphores.wait(device.queue.tasks);
    const compiler::TimedWork timed("submission");
    Execution execution(device);
    for (const CommandBuffer* commands : buffers) commands->run(execution);
    execution.finish();
    device.imageRoutines.rethrowFailure();
    semaphores.signal(device.queue.tasks);
    if (fence != nullptr) device.queue.tasks.signal([this] { fence->signal(); });
  }

  Device& device;
  SemaphoreOperations semaphores;
  std::vector<const CommandBuffer*> buffers;
  Fence* fence = nullptr;
};

/// Each submission is a task, so that the host can wait for its signals alone. All are made before any is queued, since
/// a submission that fails must have had no effect.
template <typename Info>
void submit(Queue& queue, std::span<const Info> infos, Fence* fence) {
  throwIfLost(queue.tasks);
  static constexpr Info kNothing{};
  if (infos.empty()) infos = {&kNothing, 1};
  std::list<exec::Queue::Task> tasks;
  std::vector<Submission*> submissions;
  submissions.reserve(infos.size());
  for (const Info& info : infos) {
    submissions.push_back(tasks.emplace_back(Submission(queue.device, info)).template target<Submission>());
  }
  submissions.back()->fence = fence;
  queue.tasks.submit(std::move(tasks), [&](exec::Queue::Ticket ticket) {
    for (Submission* submission : submissions) submission->semaphores.commit(ticket++);
    if (fence != nullptr) fence->ticket = ticket - 1;
  });
}

}  // namespace

void api::queueSubmit(Queue& queue, std::span<const VkSubmitInfo> infos, Fence* fence) { submit(queue, infos, fence); }
void api::queueSubmit2(Queue& queue, std::span<const VkSubmitInfo2> infos, Fence* fence) {
  submit(queue, infos, fence);
}
void api::queueWaitIdle(Queue& queue) { resultOf(queue.tasks.finishAll()); }

}  // namespace lanewise::vulkan
