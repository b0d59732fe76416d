#include "runtime/vulkan/sync/fence.h"

#include <sys/eventfd.h>

#include <algorithm>

#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

constexpr auto kOpaqueFile = VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSyncFile = VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT;
/// Another process that signals a fence does not wake this device's queue, so such a fence is looked at this often.
constexpr uint64_t kSharedFenceNanoseconds = 500'000;

void reset(Fence& fence) {
  fence.shared.temporary = nullptr;
  fence.signaled = false;
  eventfd_t one = 0;
  while (fence.shared.permanent && eventfd_read(fence.shared.permanent->file.get(), &one) == 0) continue;
}

}  // namespace

Fence::Fence(Device&, const VkFenceCreateInfo& info) {
  const auto* exported = find<VkExportFenceCreateInfo>(info.pNext);
  if (exported != nullptr && (exported->handleTypes & kOpaqueFile) != 0) shared.makeExportable();
  if ((info.flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0) signal();
}

void api::resetFences(Device& device, std::span<const VkFence> fences) {
  device.queue.tasks.signal([&] {
    for (VkFence fence : fences) reset(*from(fence));
  });
}

VkResult api::getFenceStatus(Device& device, Fence& fence) {
  return resultOf(device.queue.tasks.poll(&fence, [&] { return fence.isSignaled(); }), VK_NOT_READY);
}

VkResult api::waitForFences(Device& device, std::span<const VkFence> fences, VkBool32 waitAll, uint64_t timeout) {
  exec::Queue& tasks = device.queue.tasks;
  const bool all = waitAll != VK_FALSE || fences.size() == 1;
  if (all && timeout == exec::Queue::kForever) {
    for (VkFence fence : fences) tasks.finish(from(fence)->ticket);
  }
  bool isShared = false;
  const auto signaled = [&](VkFence fence) {
    isShared |= from(fence)->shared.current() != nullptr;
    return from(fence)->isSignaled();
  };
  const auto ready = [&] {
    const size_t count = std::ranges::count_if(fences, signaled);
    return all ? count == fences.size() : count != 0;
  };
  if (timeout == 0 && !fences.empty()) return resultOf(tasks.poll(from(fences[0]), ready));
  for (uint64_t slice = 0;; slice = isShared ? std::min(timeout, kSharedFenceNanoseconds) : timeout) {
    const VkResult result = resultOf(tasks.waitUntil(ready, slice));
    if (result != VK_TIMEOUT || slice == timeout) return result;
    timeout -= slice;
  }
}

void api::getPhysicalDeviceExternalFenceProperties(PhysicalDevice&, const VkPhysicalDeviceExternalFenceInfo& info,
                                                   VkExternalFenceProperties& properties) {
  properties = {properties.sType, properties.pNext};
  if (info.handleType != kOpaqueFile && info.handleType != kSyncFile) return;
  properties.exportFromImportedHandleTypes = properties.compatibleHandleTypes = info.handleType;
  properties.externalFenceFeatures =
      VK_EXTERNAL_FENCE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_FENCE_FEATURE_IMPORTABLE_BIT;
}

void api::importFenceFd(Device& device, const VkImportFenceFdInfoKHR& info) {
  if (info.handleType != kOpaqueFile && info.handleType != kSyncFile) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  device.queue.tasks.signal([&] {
    from(info.fence)
        ->shared.import(info.fd, info.handleType == kSyncFile, (info.flags & VK_FENCE_IMPORT_TEMPORARY_BIT) != 0);
  });
}

void api::getFenceFd(Device& device, const VkFenceGetFdInfoKHR& info, int& descriptor) {
  Fence& fence = *from(info.fence);
  if (info.handleType == kOpaqueFile) {
    descriptor = fence.shared.exportOpaqueFile();
    return;
  }
  std::optional<int> imported;
  device.queue.tasks.signal([&] { imported = fence.shared.exportSyncFile(); });
  // -1 stands for a sync file that is signalled.
  if (!imported) waitForFences(device, {&info.fence, 1}, VK_TRUE, exec::Queue::kForever);
  resetFences(device, {&info.fence, 1});
  descriptor = imported.value_or(-1);
}

}  // namespace lanewise::vulkan
