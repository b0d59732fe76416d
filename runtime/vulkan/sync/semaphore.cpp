#include "runtime/vulkan/sync/semaphore.h"

#include <sys/eventfd.h>

#include <cerrno>

#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

constexpr auto kOpaqueFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSyncFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;

void consume(exec::Queue& tasks, const SharedPayload& payload) {
  const int file = payload.file.get();
  if (file < 0) return;
  eventfd_t one = 0;
  do {
    resultOf(tasks.waitUntilReadable(file));
  } while (!payload.isSyncFile && eventfd_read(file, &one) != 0 && errno == EAGAIN);  // Another queue was first.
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
  if (exported != nullptr && (exported->handleTypes & kOpaqueFile) != 0) shared.makeExportable();
}

void SemaphoreOperations::addWait(Semaphore& semaphore, uint64_t value) { waits_.push_back({&semaphore, value}); }
void SemaphoreOperations::addSignal(Semaphore& semaphore, uint64_t value) { signals_.push_back({&semaphore, value}); }

void SemaphoreOperations::commit(exec::Queue::Ticket ticket) noexcept {
  for (std::vector<Operation>* operations : {&waits_, &signals_}) {
    for (Operation& operation : *operations) {
      if (operation.semaphore->isTimeline) continue;
      Semaphore& binary = *std::exchange(operation.semaphore, nullptr);
      operation.payload = binary.shared.current();
      binary.lastUse = ticket;
      if (operations == &waits_) binary.shared.temporary = nullptr;
    }
    std::erase_if(*operations, [](const Operation& left) { return left.semaphore == nullptr && !left.payload; });
  }
}

void SemaphoreOperations::waitOnHost(exec::Queue& tasks) {
  for (const Operation& wait : waits_) resultOf(tasks.finish(wait.semaphore->lastUse));
  commit();
  wait(tasks);
}

void SemaphoreOperations::wait(exec::Queue& tasks) const {
  for (const Operation& wait : waits_) {
    if (wait.payload) {
      consume(tasks, *wait.payload);
    } else {
      resultOf(tasks.waitUntil([&] { return wait.semaphore->value >= wait.value; }));
    }
  }
}

void SemaphoreOperations::signal(exec::Queue& tasks) const {
  if (signals_.empty()) return;
  tasks.signal([this] {
    for (const auto& [timeline, value, payload] : signals_) {
      if (timeline != nullptr) timeline->value = std::max(timeline->value, value);
      if (payload) payload->signal();
    }
  });
}

void api::getSemaphoreCounterValue(Device& device, Semaphore& semaphore, uint64_t& value) {
  const auto read = [&] {
    value = semaphore.value;
    return false;  // The caller may be waiting for any later value.
  };
  resultOf(device.queue.tasks.poll(&semaphore, read));
}

VkResult api::waitSemaphores(Device& device, const VkSemaphoreWaitInfo& info, uint64_t timeout) {
  const uint32_t needed = (info.flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0 ? 1 : info.semaphoreCount;
  const auto ready = [&] {
    uint32_t reached = 0;
    for (uint32_t i = 0; i < info.semaphoreCount; ++i) reached += from(info.pSemaphores[i])->value >= info.pValues[i];
    return reached >= needed;
  };
  exec::Queue& tasks = device.queue.tasks;
  const bool polls = timeout == 0 && info.semaphoreCount != 0;
  return resultOf(polls ? tasks.poll(from(info.pSemaphores[0]), ready) : tasks.waitUntil(ready, timeout));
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
  if (info.handleType != kSyncFile && info.handleType != kOpaqueFile) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  from(info.semaphore)
      ->shared.import(info.fd, info.handleType == kSyncFile, (info.flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT) != 0);
}

void api::getSemaphoreFd(Device& device, const VkSemaphoreGetFdInfoKHR& info, int& descriptor) {
  Semaphore& semaphore = *from(info.semaphore);
  if (const auto file =
          info.handleType == kOpaqueFile ? semaphore.shared.exportOpaqueFile() : semaphore.shared.exportSyncFile()) {
    descriptor = *file;
    return;
  }
  // -1 stands for a sync file that is signalled.
  SemaphoreOperations semaphores;
  semaphores.addWait(semaphore);
  semaphores.waitOnHost(device.queue.tasks);
  descriptor = -1;
}

}  // namespace lanewise::vulkan
