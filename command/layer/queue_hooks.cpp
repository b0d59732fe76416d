// Submissions and presentation.
//
// The layer waits for each submission whose outputs it reads, so a crash loses nothing that came before. That would
// deadlock a program which submits work and only then signals what the work waits for. For such a program, and when
// measuring times, the layer looks for finished submissions whenever the program has waited.
#include <algorithm>
#include <deque>
#include <memory>

#include "command/layer/submission.h"

namespace lanewise::layer {
namespace {

using calls::Functions;

std::vector<VkCommandBuffer> buffersOf(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount};
}

std::vector<VkCommandBuffer> buffersOf(const VkSubmitInfo2& batch) {
  std::vector<VkCommandBuffer> buffers;
  for (const auto& info : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount))
    buffers.push_back(info.commandBuffer);
  return buffers;
}

void substitute(VkSubmitInfo& batch, const VkCommandBufferSubmitInfo& own) {
  batch.commandBufferCount = 1;
  batch.pCommandBuffers = &own.commandBuffer;
}

void substitute(VkSubmitInfo2& batch, const VkCommandBufferSubmitInfo& own) {
  batch.commandBufferInfoCount = 1;
  batch.pCommandBufferInfos = &own;
}

bool isAhead(const Device& device, VkSemaphore semaphore, uint64_t awaited) {
  uint64_t value = 0;
  return device.timelines.contains(semaphore) &&
         device.next.GetSemaphoreCounterValue(device.handle, semaphore, &value) == VK_SUCCESS && value < awaited &&
         device.timelines.at(semaphore) < awaited;
}

// Notes the values that a batch signals, and whether it waits for one that no earlier batch signals.
void followTimelines(Device& device, const VkSubmitInfo& batch) {
  const auto* values =
      calls::find<VkTimelineSemaphoreSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  if (values == nullptr) return;
  for (uint32_t i = 0; i < std::min(batch.waitSemaphoreCount, values->waitSemaphoreValueCount); ++i)
    device.mayWaitForHost |= isAhead(device, batch.pWaitSemaphores[i], values->pWaitSemaphoreValues[i]);
  for (uint32_t i = 0; i < std::min(batch.signalSemaphoreCount, values->signalSemaphoreValueCount); ++i) {
    if (device.timelines.contains(batch.pSignalSemaphores[i]))
      device.timelines[batch.pSignalSemaphores[i]] = values->pSignalSemaphoreValues[i];
  }
}

void followTimelines(Device& device, const VkSubmitInfo2& batch) {
  for (const auto& wait : std::span(batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount))
    device.mayWaitForHost |= isAhead(device, wait.semaphore, wait.value);
  for (const auto& signal : std::span(batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount)) {
    if (device.timelines.contains(signal.semaphore)) device.timelines[signal.semaphore] = signal.value;
  }
}

template <class Batch>
VkCommandBuffer instrument(Device& device, Queue& queue, const Batch& batch, Submission& submission) {
  followTimelines(device, batch);
  std::vector<const Held*> commands;
  std::string obstacle;
  for (VkCommandBuffer buffer : buffersOf(batch)) {
    for (const auto& command : device.commandBuffers[buffer].commands) {
      commands.push_back(command.get());
      device.mayWaitForHost |=
          command->template as<calls::CmdWaitEvents>() || command->template as<calls::CmdWaitEvents2>();
      if (!command->isComplete()) obstacle = command->command()->name;
    }
  }
  if (calls::find<void>(batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)) obstacle = "a group of devices";
  std::vector<FoundStep> steps =
      findSteps(device.objects, commands, queue.labels, device.session.mode() == capture::Mode::OneStep);
  if (obstacle.empty()) return submission.instrument(commands, std::move(steps));
  if (!steps.empty()) device.session.note("steps that were submitted together with " + obstacle + " are left out");
  return VK_NULL_HANDLE;
}

void waitForAll(Device& device) {
  std::deque<std::shared_ptr<Submission>> pending;
  device.track([&] { pending = device.pending; });
  for (const auto& submission : pending) {
    VkFence fence = submission->fence();
    device.next.WaitForFences(device.handle, 1, &fence, VK_TRUE, UINT64_MAX);
  }
  device.track([&] { pending.clear(); });
}

template <auto Next, class Batch>
VkResult submit(VkQueue handle, uint32_t count, const Batch* given, VkFence fence) {
  Device& device = deviceOf(handle);
  std::optional<VkResult> result;
  bool waits = false;
  device.track([&] {
    if (!device.session.wantsSteps()) return;
    Queue& queue = device.queues[handle];
    auto submission = std::make_shared<Submission>(device, queue.family);
    std::vector<Batch> batches(given, given + count);
    std::vector own(count, VkCommandBufferSubmitInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO});
    for (uint32_t i = 0; i < count; ++i) {
      own[i].commandBuffer = instrument(device, queue, given[i], *submission);
      if (own[i].commandBuffer != VK_NULL_HANDLE) substitute(batches[i], own[i]);
    }
    // Even an empty entry shows the command that the program is alive.
    if (submission->isEmpty()) return device.session.write({});
    device.session.write({.running = submission->titles()});
    result = (device.next.*Next)(handle, count, batches.data(), submission->fence());
    require(*result, "vkQueueSubmit");
    device.pending.push_back(std::move(submission));
    waits = !device.mayWaitForHost && device.session.mode() != capture::Mode::Times;
  });
  // A fence is signalled after all that was submitted before it.
  if (!result)
    result = (device.next.*Next)(handle, count, given, fence);
  else if (*result == VK_SUCCESS && fence != VK_NULL_HANDLE)
    result = (device.next.*Next)(handle, 0, nullptr, fence);
  if (waits) waitForAll(device);
  harvest(device);
  return *result;
}

VkResult present(VkQueue handle, const VkPresentInfoKHR* info) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.QueuePresentKHR(handle, info);
  bool isLast = false;
  device.track([&] {
    device.session.endFrame();
    isLast = !device.session.wantsSteps() && !device.mayWaitForHost;
  });
  if (isLast) waitForAll(device);
  harvest(device);
  return result;
}

template <auto Next, class Handle, class... Parameters>
VkResult harvestAfter(Handle handle, Parameters... parameters) {
  Device& device = deviceOf(handle);
  const VkResult result = (device.next.*Next)(handle, parameters...);
  harvest(device);
  return result;
}

void getQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  Device& device = deviceOf(handle);
  device.next.GetDeviceQueue(handle, family, index, queue);
  device.track([&] { device.queues[*queue].family = family; });
}

void getQueue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  Device& device = deviceOf(handle);
  device.next.GetDeviceQueue2(handle, info, queue);
  device.track([&] { device.queues[*queue].family = info->queueFamilyIndex; });
}

VkResult createSemaphore(VkDevice handle, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkSemaphore* made) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.CreateSemaphore(handle, info, allocator, made);
  const auto* type = calls::find<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  if (result == VK_SUCCESS && type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
    device.track([&] { device.timelines[*made] = 0; });
  return result;
}

void destroySemaphore(VkDevice handle, VkSemaphore semaphore, const VkAllocationCallbacks* allocator) {
  Device& device = deviceOf(handle);
  device.track([&] { device.timelines.erase(semaphore); });
  device.next.DestroySemaphore(handle, semaphore, allocator);
}

void beginLabel(VkQueue handle, const VkDebugUtilsLabelEXT* label) {
  Device& device = deviceOf(handle);
  device.track([&] { device.queues[handle].labels.emplace_back(label->pLabelName); });
  device.next.QueueBeginDebugUtilsLabelEXT(handle, label);
}

void endLabel(VkQueue handle) {
  Device& device = deviceOf(handle);
  device.track([&] {
    if (auto& labels = device.queues[handle].labels; !labels.empty()) labels.pop_back();
  });
  device.next.QueueEndDebugUtilsLabelEXT(handle);
}

}  // namespace

void harvest(Device& device) {
  device.track([&] {
    for (; !device.pending.empty(); device.pending.pop_front()) {
      const VkResult status = device.next.GetFenceStatus(device.handle, device.pending.front()->fence());
      if (status == VK_NOT_READY) return;
      if (status != VK_SUCCESS) throw std::runtime_error("the device was lost");
      capture::Journal entry = device.pending.front()->collect();
      if (device.pending.size() > 1) entry.running = device.pending[1]->titles();
      device.session.write(std::move(entry));
    }
    device.session.becomeIdle();
  });
}

std::span<const Hook> queueHooks() {
  static const Hook kHooks[] = {
      LANEWISE_HOOK(QueueSubmit, submit<&Functions::QueueSubmit>),
      LANEWISE_HOOK(QueueSubmit2, submit<&Functions::QueueSubmit2>),
      LANEWISE_HOOK(QueuePresentKHR, present),
      LANEWISE_HOOK(WaitForFences, harvestAfter<&Functions::WaitForFences>),
      LANEWISE_HOOK(GetFenceStatus, harvestAfter<&Functions::GetFenceStatus>),
      LANEWISE_HOOK(WaitSemaphores, harvestAfter<&Functions::WaitSemaphores>),
      LANEWISE_HOOK(GetSemaphoreCounterValue, harvestAfter<&Functions::GetSemaphoreCounterValue>),
      LANEWISE_HOOK(QueueWaitIdle, harvestAfter<&Functions::QueueWaitIdle>),
      LANEWISE_HOOK(DeviceWaitIdle, harvestAfter<&Functions::DeviceWaitIdle>),
      LANEWISE_HOOK(GetDeviceQueue, getQueue),
      LANEWISE_HOOK(GetDeviceQueue2, getQueue2),
      LANEWISE_HOOK(CreateSemaphore, createSemaphore),
      LANEWISE_HOOK(DestroySemaphore, destroySemaphore),
      LANEWISE_HOOK(QueueBeginDebugUtilsLabelEXT, beginLabel),
      LANEWISE_HOOK(QueueEndDebugUtilsLabelEXT, endLabel)};
  return kHooks;
}

}  // namespace lanewise::layer
