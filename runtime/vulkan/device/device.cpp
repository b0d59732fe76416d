#include "runtime/vulkan/device/device.h"

#include "runtime/exec/monitoring.h"
#include "runtime/vulkan/device/instance.h"
#include "runtime/vulkan/entry/failure.h"

namespace lanewise::vulkan {
namespace {

template <typename Features>
bool asksFor(const VkDeviceCreateInfo& info, VkBool32 Features::* feature) {
  const auto* features = find<Features>(info.pNext);
  return features != nullptr && features->*feature != VK_FALSE;
}

void checkFeatures(VkStructureType type, const void* members) {
  const auto* wanted = static_cast<const VkBool32*>(members);
  for (const Feature& feature : featuresIn(type)) {
    if (*wanted++ != VK_FALSE && !feature.offered) {
      throw Error(VK_ERROR_FEATURE_NOT_PRESENT, "the feature " + std::string(feature.name) + " is not supported");
    }
  }
}

/// An application that has not asked which priorities there are may name any.
void checkPriorities(const VkDeviceCreateInfo& info) {
  if (!asksFor(info, &VkPhysicalDeviceGlobalPriorityQueryFeatures::globalPriorityQuery) &&
      !asksFor(info, &VkPhysicalDeviceVulkan14Features::globalPriorityQuery)) {
    return;
  }
  for (const VkDeviceQueueCreateInfo& queue : items(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    const auto* priority = find<VkDeviceQueueGlobalPriorityCreateInfo>(queue.pNext);
    if (priority != nullptr && priority->globalPriority != VK_QUEUE_GLOBAL_PRIORITY_MEDIUM)
      throw Error(VK_ERROR_INITIALIZATION_FAILED, "the only global priority of a queue is MEDIUM");
  }
}

ExtensionSet checkRequests(const VkDeviceCreateInfo& info) {
  checkPriorities(info);
  if (info.pEnabledFeatures != nullptr) checkFeatures(Tag<VkPhysicalDeviceFeatures2>::value, info.pEnabledFeatures);
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
    checkFeatures(link->sType, link + 1);
  }
  return selectExtensions(Level::Device, items(info.ppEnabledExtensionNames, info.enabledExtensionCount));
}

bool hasMaintenance5(const VkDeviceCreateInfo& info) {
  return asksFor(info, &VkPhysicalDeviceMaintenance5Features::maintenance5) ||
         asksFor(info, &VkPhysicalDeviceVulkan14Features::maintenance5);
}

/// Accesses are always robust, so only checking mode cares. robustBufferAccess alone leaves their results undefined.
frontend::Robustness robustnessOf(const VkDeviceCreateInfo& info) {
  frontend::Robustness robustness;
  if (const auto* second = find<VkPhysicalDeviceRobustness2FeaturesEXT>(info.pNext)) {
    robustness = {second->robustBufferAccess2 != 0, second->robustImageAccess2 != 0, second->nullDescriptor != 0};
  }
  robustness.images |= asksFor(info, &VkPhysicalDeviceImageRobustnessFeatures::robustImageAccess) ||
                       asksFor(info, &VkPhysicalDeviceVulkan13Features::robustImageAccess);
  return robustness;
}

void broadcastReport(Instance& instance, const std::string& report) {
  instance.messengers.reportError(VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, "lanewise-check", report.c_str());
}

}  // namespace

Queue::Queue(Device& parent) : device(parent), tasks([this] { reportFailure(this); }) {}

Device::Device(PhysicalDevice& physicalDevice, const VkDeviceCreateInfo& info)
    : instance(physicalDevice.instance),
      settings(instance.settings),
      extensions(checkRequests(info) | instance.extensions),
      visibleVersion(hasMaintenance5(info) ? instance.apiVersion : UINT32_MAX),
      robustness(robustnessOf(info)),
      checkedBuffers(settings.checks ? std::make_shared<compiler::AddressSpace>() : nullptr),
      monitor(exec::makeMonitor(
          settings, [this](const std::string& report) { broadcastReport(instance, report); }, checkedBuffers)),
      workers(settings.threads),
      compilerOptions(settings.compiler.with(background)) {
  if (settings.timeout == 0) watchdog.emplace();
  exec::logDevice(settings);
}

void Device::reportSkipped(std::string_view fault) const {
  if (monitor && monitor->settings.checks)
    monitor->reportOnce(fault, [&] { return "out of bounds: " + std::string(fault) + ", and is left out"; });
}

DeviceCall::~DeviceCall() {
  if (instance_ != nullptr) instance_->messengers.deliver();
}

void DeviceCall::throwIfInherited() const {
  if (!isInherited()) return;
  throw Error(VK_ERROR_DEVICE_LOST, "a device cannot be used after fork; create a new one in the child process");
}

VkResult resultOf(exec::Queue::Wait outcome, VkResult timedOut) {
  if (outcome == exec::Queue::Wait::Lost) throw Error(VK_ERROR_DEVICE_LOST);
  return outcome == exec::Queue::Wait::Done ? VK_SUCCESS : timedOut;
}

void throwIfLost(exec::Queue& tasks) {
  resultOf(tasks.waitUntil([] { return true; }, 0));
}

void api::getDeviceQueue(Device& device, uint32_t, uint32_t, VkQueue& queue) { queue = handleOf(&device.queue); }

void api::getDeviceQueue2(Device& device, const VkDeviceQueueInfo2& info, VkQueue& queue) {
  queue = info.flags == 0 ? handleOf(&device.queue) : VK_NULL_HANDLE;
}

void api::deviceWaitIdle(Device& device) { queueWaitIdle(device.queue); }

void api::getDeviceGroupPeerMemoryFeatures(Device&, uint32_t, uint32_t, uint32_t, VkPeerMemoryFeatureFlags& features) {
  features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
             VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

}  // namespace lanewise::vulkan
