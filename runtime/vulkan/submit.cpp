// Hands batches of command buffers to the queue.
#include <algorithm>

#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/sync.h"

namespace lanewise::vulkan {
namespace {

struct TimelinePoints : std::vector<std::pair<Semaphore*, uint64_t>> {
  void add(VkSemaphore semaphore, uint64_t value) {
    if (from(semaphore)->isTimeline) emplace_back(from(semaphore), value);
  }
  void add(std::span<const VkSemaphore> semaphores, std::span<const uint64_t> values) {
    for (size_t i = 0; i < std::min(semaphores.size(), values.size()); ++i) add(semaphores[i], values[i]);
  }
  void add(std::span<const VkSemaphoreSubmitInfo> infos) {
    for (const VkSemaphoreSubmitInfo& info : infos) add(info.semaphore, info.value);
  }
};

struct Batch {
  Batch(Device& parent, const VkSubmitInfo& info) : device(parent) {
    for (VkCommandBuffer commands : items(info.pCommandBuffers, info.commandBufferCount))
      buffers.push_back(from(commands));
    if (const auto* values = find<VkTimelineSemaphoreSubmitInfo>(info.pNext)) {
      waits.add(items(info.pWaitSemaphores, info.waitSemaphoreCount),
                items(values->pWaitSemaphoreValues, values->waitSemaphoreValueCount));
      signals.add(items(info.pSignalSemaphores, info.signalSemaphoreCount),
                  items(values->pSignalSemaphoreValues, values->signalSemaphoreValueCount));
    }
  }

  Batch(Device& parent, const VkSubmitInfo2& info) : device(parent) {
    for (const auto& commands : items(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
      buffers.push_back(from(commands.commandBuffer));
    }
    waits.add(items(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount));
    signals.add(items(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount));
  }

  void operator()() const {
    exec::Queue& tasks = device.queue.tasks;
    for (const auto& wait : waits) resultOf(tasks.waitUntil([&] { return wait.first->value >= wait.second; }));
    Execution execution(device);
    for (const CommandBuffer* commands : buffers) commands->run(execution);
    device.imageRoutines.rethrowFailure();
    if (signals.empty()) return;
    tasks.signal([this] {
      for (const auto& [semaphore, value] : signals) semaphore->value = std::max(semaphore->value, value);
    });
  }

  Device& device;
  TimelinePoints waits;
  std::vector<const CommandBuffer*> buffers;
  TimelinePoints signals;
};

template <typename Info>
void submit(Queue& queue, std::span<const Info> infos, Fence* fence) {
  exec::Queue& tasks = queue.tasks;
  resultOf(tasks.waitUntil([] { return true; }, 0));  // Throws if the device is lost.
  for (const Info& info : infos) tasks.submit(Batch(queue.device, info));
  if (fence != nullptr)
    fence->ticket = tasks.submit([&tasks, fence] { tasks.signal([=] { fence->signaled = true; }); });
}

}  // namespace

void api::queueSubmit(Queue& queue, std::span<const VkSubmitInfo> infos, Fence* fence) { submit(queue, infos, fence); }
void api::queueSubmit2(Queue& queue, std::span<const VkSubmitInfo2> infos, Fence* fence) {
  submit(queue, infos, fence);
}
void api::queueWaitIdle(Queue& queue) { resultOf(queue.tasks.finishAll()); }

}  // namespace lanewise::vulkan
