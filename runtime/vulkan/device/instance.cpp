#include "runtime/vulkan/device/instance.h"

#include "runtime/vulkan/device/limits.h"

namespace lanewise::vulkan {

Instance::Instance(const VkInstanceCreateInfo& info)
    : extensions(selectExtensions(Level::Instance, items(info.ppEnabledExtensionNames, info.enabledExtensionCount))) {
  settings = exec::readSettings();
  if (info.pApplicationInfo != nullptr) apiVersion = std::max(apiVersion, info.pApplicationInfo->apiVersion);
}

void api::enumerateInstanceVersion(uint32_t& version) { version = kApiVersion; }
void api::enumerateInstanceLayerProperties(Enumeration<VkLayerProperties>&) {}

void api::enumerateInstanceExtensionProperties(const char* layerName, Enumeration<VkExtensionProperties>& listed) {
  listExtensions(Level::Instance, layerName, listed);
}

void api::enumeratePhysicalDevices(Instance& instance, Enumeration<VkPhysicalDevice>& listed) {
  listed.next() = handleOf(&instance.physicalDevice);
}

void api::enumeratePhysicalDeviceGroups(Instance& instance, Enumeration<VkPhysicalDeviceGroupProperties>& listed) {
  VkPhysicalDeviceGroupProperties& group = listed.next();
  group = {group.sType, group.pNext, 1, {handleOf(&instance.physicalDevice)}, VK_FALSE};
}

}  // namespace lanewise::vulkan
