#include "runtime/vulkan/device.h"

#include "runtime/exec/monitoring.h"
#include "runtime/vulkan/failure.h"
#include "runtime/vulkan/instance.h"

namespace lanewise::vulkan {
namespace {

void checkFeatures(VkStructureType type, const void* members) {
  const auto* wanted = static_cast<const VkBool32*>(members);
  for (const Feature& feature : featuresIn(type)) {
    if (*wanted++ != VK_FALSE && !feature.offered) {
      throw Error(VK_ERROR_FEATURE_NOT_PRESENT, "the feature " + std::string(feature.name) + " is not supported");
    }
  }
}

ExtensionSet checkRequests(const VkDeviceCreateInfo& info) {
  if (info.pEnabledFeatures != nullptr) checkFeatures(Tag<VkPhysicalDeviceFeatures2>::value, info.pEnabledFeatures);
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
    checkFeatures(link->sType, link + 1);
  }
  return selectExtensions(Level::Device, items(info.ppEnabledExtensionNames, info.enabledExtensionCount));
}

/// Accesses are always robust, so only checking mode cares. robustBufferAccess alone leaves their results undefined.
frontend::Robustness robustnessOf(const VkDeviceCreateInfo& info) {
  frontend::Robustness robustness;
  if (const auto* second = find<VkPhysicalDeviceRobustness2FeaturesEXT>(info.pNext)) {
    robustness = {second->robustBufferAccess2 != 0, second->robustImageAccess2 != 0, second->nullDescriptor != 0};
  }
  const auto asksForImages = [](const auto* features) { return features != nullptr && features->robustImageAccess; };
  robustness.images |= asksForImages(find<VkPhysicalDeviceImageRobustnessFeatures>(info.pNext)) ||
                       asksForImages(find<VkPhysicalDeviceVulkan13Features>(info.pNext));
  return robustness;
}

void broadcastReport(Instance& instance, const std::string& report) {
  instance.broadcastError(VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, "lanewise-check", report.c_str());
}

}  // namespace

Queue::Queue(Device& parent) : device(parent), tasks([this] { reportFailure(this); }) {}

Device::Device(PhysicalDevice& physicalDevice, const VkDeviceCreateInfo& info)
    : instance(physicalDevice.instance),
      settings(instance.settings),
      extensions(checkRequests(info) | instance.extensions),
      robustness(robustnessOf(info)),
      addresses(settings.checks ? std::make_shared<compiler::AddressSpace>() : nullptr),
      monitor(exec::makeMonitor(
          settings, [this](const std::string& report) { broadcastReport(instance, report); }, addresses)),
      workers(settings.threads) {}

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
