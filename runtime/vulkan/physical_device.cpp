// What the physical device says about itself, formats and memory apart.
#include "runtime/vulkan/instance.h"

namespace lanewise::vulkan {
namespace {

constexpr VkQueueFamilyProperties kQueueFamily{
    .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    .queueCount = 1,
    .timestampValidBits = 64,
    .minImageTransferGranularity = {1, 1, 1}};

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
  listed.next().queueFamilyProperties = kQueueFamily;
}

void api::enumerateDeviceExtensionProperties(PhysicalDevice&, const char* layerName,
                                             Enumeration<VkExtensionProperties>& listed) {
  listExtensions(Level::Device, layerName, listed);
}

void api::enumerateDeviceLayerProperties(PhysicalDevice&, Enumeration<VkLayerProperties>&) {}
void api::getPhysicalDeviceToolProperties(PhysicalDevice&, Enumeration<VkPhysicalDeviceToolProperties>&) {}

/// Fences can be neither imported nor exported.
void api::getPhysicalDeviceExternalFenceProperties(PhysicalDevice&, const VkPhysicalDeviceExternalFenceInfo&,
                                                   VkExternalFenceProperties& properties) {
  properties = {properties.sType, properties.pNext};
}

}  // namespace lanewise::vulkan
