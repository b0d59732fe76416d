#include "runtime/vulkan/semaphore.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "runtime/vulkan/device.h"

namespace lanewise::vulkan {
namespace {

constexpr auto kOpaqueFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSyncFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
/// How long a wait for a file may go on after the device has been destroyed.
constexpr int kPollMilliseconds = 50;

const std::shared_ptr<const SharedPayload>& payloadOf(const Semaphore& semaphore) {
  return semaphore.temporary ? semaphore.temporary : semaphore.permanent;
}

void consume(exec::Queue& tasks, const SharedPayload& payload) {
  pollfd watched{payload.file.get(), POLLIN, 0};
  if (watched.fd < 0) return;
  while (poll(&watched, 1, kPollMilliseconds) <= 0) throwIfLost(tasks);
  eventfd_t one = 0;
  if (!payload.isSyncFile) eventfd_read(watched.fd, &one);
}

const VkSemaphoreTypeCreateInfo* timelineIn(const void* chain) {
  const auto* type = find<VkSemaphoreTypeCreateInfo>(chain);
  return type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE ? type : nullptr;
}

}  // namespace

Semaphore::Semaphore(Device&, const VkSemaphoreCreateInfo& info) {
  if (const auto* timeline = timelineIn(info.pNext)) {
    isTimeline = true;
    value = timeline->initialValue;
  }
  const auto* exported = find<VkExportSemaphoreCreateInfo>(info.pNext);
  if (exported == nullptr || (exported->handleTypes & kOpaqueFile) == 0) return;
  // It counts, since one queue may signal a second time before another queue's wait has run.
  exec::File counter(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE));
  if (counter.get() < 0) throw Error(VK_ERROR_OUT_OF_HOST_MEMORY, "no file descriptor is left for a semaphore");
  permanent = std::make_shared<SharedPayload>(counter.get(), false);
  counter.release();
}

void SemaphoreOperations::addWait(Semaphore& semaphore, uint64_t value) {
  if (semaphore.isTimeline) return waits_.push_back({&semaphore, value});
  if (payloadOf(semaphore)) waits_.push_back({.payload = payloadOf(semaphore)});
  semaphore.temporary = nullptr;
}

void SemaphoreOperations::addSignal(Semaphore& semaphore, uint64_t value) {
  if (semaphore.isTimeline) return signals_.push_back({&semaphore, value});
  if (payloadOf(semaphore)) signals_.push_back({.payload = payloadOf(semaphore)});
}

void SemaphoreOperations::wait(exec::Queue& tasks) const {
  for (const Operation& wait : waits_) {
    if (wait.payload) {
      consume(tasks, *wait.payload);
    } else {
      resultOf(tasks.waitUntil([&] { return wait.timeline->value >= wait.value; }));
    }
  }
}

void SemaphoreOperations::signal(exec::Queue& tasks) const {
  if (signals_.empty()) return;
  tasks.signal([this] {
    for (const auto& [timeline, value, payload] : signals_) {
      if (timeline != nullptr) timeline->value = std::max(timeline->value, value);
      if (payload && !payload->isSyncFile) eventfd_write(payload->file.get(), 1);
    }
  });
}

void api::getSemaphoreCounterValue(Device& device, Semaphore& semaphore, uint64_t& value) {
  const auto read = [&] {
    value = semaphore.value;
    return true;
  };
  resultOf(device.queue.tasks.waitUntil(read, 0));
}

VkResult api::waitSemaphores(Device& device, const VkSemaphoreWaitInfo& info, uint64_t timeout) {
  const uint32_t needed = (info.flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0 ? 1 : info.semaphoreCount;
  const auto ready = [&] {
    uint32_t reached = 0;
    for (uint32_t i = 0; i < info.semaphoreCount; ++i) reached += from(info.pSemaphores[i])->value >= info.pValues[i];
    return reached >= needed;
  };
  return resultOf(device.queue.tasks.waitUntil(ready, timeout));
}

void api::signalSemaphore(Device& device, const VkSemaphoreSignalInfo& info) {
  device.queue.tasks.signal([&] { from(info.semaphore)->value = info.value; });
}

void api::getPhysicalDeviceExternalSemaphoreProperties(PhysicalDevice&,
                                                       const VkPhysicalDeviceExternalSemaphoreInfo& info,
                                                       VkExternalSemaphoreProperties& properties) {
  properties = {properties.sType, properties.pNext};
  if (timelineIn(info.pNext) != nullptr || (info.handleType != kOpaqueFile && info.handleType != kSyncFile)) return;
  properties.exportFromImportedHandleTypes = properties.compatibleHandleTypes = info.handleType;
  properties.externalSemaphoreFeatures =
      VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT;
}

void api::importSemaphoreFd(Device&, const VkImportSemaphoreFdInfoKHR& info) {
  const bool isSyncFile = info.handleType == kSyncFile;
  if (!isSyncFile && (info.handleType != kOpaqueFile || info.fd < 0)) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  Semaphore& semaphore = *from(info.semaphore);
  auto payload = std::make_shared<SharedPayload>(info.fd, isSyncFile);
  semaphore.temporary = nullptr;
  ((info.flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT) != 0 ? semaphore.temporary : semaphore.permanent) = payload;
}

void api::getSemaphoreFd(Device& device, const VkSemaphoreGetFdInfoKHR& info, int& descriptor) {
  Semaphore& semaphore = *from(info.semaphore);
  if (info.handleType == kOpaqueFile) {
    if (!payloadOf(semaphore)) throw Error(VK_ERROR_UNKNOWN, "the semaphore was not created for export");
    descriptor = exec::File::duplicate(payloadOf(semaphore)->file.get()).release();
    return;
  }
  // Only the kernel can make a sync file, but -1 stands for one that is signalled.
  SemaphoreOperations semaphores;
  semaphores.addWait(semaphore);
  resultOf(device.queue.tasks.finishAll());
  semaphores.wait(device.queue.tasks);
  descriptor = -1;
}

}  // namespace lanewise::vulkan
