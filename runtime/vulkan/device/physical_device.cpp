// What the physical device says about itself, formats and memory apart.
#include "runtime/vulkan/device/instance.h"
#include "runtime/vulkan/device/limits.h"

namespace lanewise::vulkan {
namespace {

constexpr VkQueueFamilyProperties kQueueFamily{
    .queueFlags = kQueueFlags, .queueCount = 1, .timestampValidBits = 64, .minImageTransferGranularity = {1, 1, 1}};

VkBaseOutStructure* chainAt(void* first) { return static_cast<VkBaseOutStructure*>(first); }

}  // namespace

void api::getPhysicalDeviceFeatures2(PhysicalDevice&, VkPhysicalDeviceFeatures2& features) {
  for (VkBaseOutStructure* link = chainAt(&features); link != nullptr; link = link->pNext) {
    auto* member = reinterpret_cast<VkBool32*>(link + 1);
    for (const Feature& feature : featuresIn(link->sType)) *member++ = feature.offered ? VK_TRUE : VK_FALSE;
  }
}

void api::getPhysicalDeviceFeatures(PhysicalDevice& physicalDevice, VkPhysicalDeviceFeatures& features) {
  VkPhysicalDeviceFeatures2 all{Tag<VkPhysicalDeviceFeatures2>::value};
  getPhysicalDeviceFeatures2(physicalDevice, all);
  features = all.features;
}

void api::getPhysicalDeviceProperties2(PhysicalDevice& physicalDevice, VkPhysicalDeviceProperties2& properties) {
  for (VkBaseOutStructure* link = chainAt(&properties); link != nullptr; link = link->pNext) {
    fillProperties(*link, physicalDevice.instance.settings);
  }
}

void api::getPhysicalDeviceProperties(PhysicalDevice& physicalDevice, VkPhysicalDeviceProperties& properties) {
  VkPhysicalDeviceProperties2 all{Tag<VkPhysicalDeviceProperties2>::value};
  getPhysicalDeviceProperties2(physicalDevice, all);
  properties = all.properties;
}

void api::getPhysicalDeviceQueueFamilyProperties(PhysicalDevice&, Enumeration<VkQueueFamilyProperties>& listed) {
  listed.next() = kQueueFamily;
}

void api::getPhysicalDeviceQueueFamilyProperties2(PhysicalDevice&, Enumeration<VkQueueFamilyProperties2>& listed) {
  VkQueueFamilyProperties2& family = listed.next();
  family.queueFamilyProperties = kQueueFamily;
  // The kernel schedules the driver's threads like any others, so there is one priority.
  if (auto* priorities = find<VkQueueFamilyGlobalPriorityProperties>(family.pNext)) {
    *priorities = {priorities->sType, priorities->pNext, 1, {VK_QUEUE_GLOBAL_PRIORITY_MEDIUM}};
  }
  if (auto* ownership = find<VkQueueFamilyOwnershipTransferPropertiesKHR>(family.pNext)) {
    ownership->optimalImageTransferToQueueFamilies = 0b1;
  }
  if (auto* transfers = find<VkQueueFamilyOptimalImageTransferGranularityPropertiesKHR>(family.pNext)) {
    transfers->optimalImageTransferGranularity = kQueueFamily.minImageTransferGranularity;
  }
}

void api::getPhysicalDeviceMultisampleProperties(PhysicalDevice&, VkSampleCountFlagBits samples,
                                                 VkMultisamplePropertiesEXT& properties) {
  const uint32_t side = (samples & kLocatedSampleCounts) != 0 ? 1 : 0;
  properties.maxSampleLocationGridSize = {side, side};
}

void api::enumerateDeviceExtensionProperties(PhysicalDevice&, const char* layerName,
                                             Enumeration<VkExtensionProperties>& listed) {
  listExtensions(Level::Device, layerName, listed);
}

void api::enumerateDeviceLayerProperties(PhysicalDevice&, Enumeration<VkLayerProperties>&) {}
void api::getPhysicalDeviceToolProperties(PhysicalDevice&, Enumeration<VkPhysicalDeviceToolProperties>&) {}

}  // namespace lanewise::vulkan
