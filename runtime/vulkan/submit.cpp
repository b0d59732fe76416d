// Hands batches of command buffers to the queue.
#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/semaphore.h"
#include "runtime/vulkan/sync.h"

namespace lanewise::vulkan {
namespace {

struct Batch {
  Batch(Device& parent, const VkSubmitInfo& info) : device(parent) {
    for (VkCommandBuffer commands : items(info.pCommandBuffers, info.commandBufferCount)) {
      buffers.push_back(from(commands));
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

  Batch(Device& parent, const VkSubmitInfo2& info) : device(parent) {
    for (const auto& commands : items(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
      buffers.push_back(from(commands.commandBuffer));
    }
    for (const auto& wait : items(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount)) {
      semaphores.addWait(*from(wait.semaphore), wait.value);
    }
    for (const auto& signal : items(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount)) {
      semaphores.addSignal(*from(signal.semaphore), signal.value);
    }
  }

  void run() const {
    semaphores.wait(device.queue.tasks);
    Execution execution(device);
    for (const CommandBuffer* commands : buffers) commands->run(execution);
    device.imageRoutines.rethrowFailure();
    semaphores.signal(device.queue.tasks);
  }

  Device& device;
  SemaphoreOperations semaphores;
  std::vector<const CommandBuffer*> buffers;
};

/// It is all one task, since a submission that fails must not have run in part.
template <typename Info>
void submit(Queue& queue, std::span<const Info> infos, Fence* fence) {
  exec::Queue& tasks = queue.tasks;
  throwIfLost(tasks);
  std::vector<Batch> batches;
  batches.reserve(infos.size());
  for (const Info& info : infos) batches.emplace_back(queue.device, info);
  const exec::Queue::Ticket ticket = tasks.submit([&tasks, fence, batches = std::move(batches)] {
    for (const Batch& batch : batches) batch.run();
    if (fence != nullptr) tasks.signal([fence] { fence->signaled = true; });
  });
  if (fence != nullptr) fence->ticket = ticket;
}

}  // namespace

void api::queueSubmit(Queue& queue, std::span<const VkSubmitInfo> infos, Fence* fence) { submit(queue, infos, fence); }
void api::queueSubmit2(Queue& queue, std::span<const VkSubmitInfo2> infos, Fence* fence) {
  submit(queue, infos, fence);
}
void api::queueWaitIdle(Queue& queue) { resultOf(queue.tasks.finishAll()); }

}  // namespace lanewise::vulkan
