// VkInstance, its one VkPhysicalDevice, and the messengers that listen to it.
#pragma once

#include "runtime/exec/settings.h"
#include "runtime/vulkan/device/capabilities.h"
#include "runtime/vulkan/device/messengers.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct PhysicalDevice : Object {
  explicit PhysicalDevice(Instance& parent) : instance(parent) {}
  Instance& instance;
};

struct Instance : Object {
  explicit Instance(const VkInstanceCreateInfo& info);

  exec::Settings settings;
  ExtensionSet extensions;
  uint32_t apiVersion = VK_API_VERSION_1_0;  ///< That the application has asked for.
  PhysicalDevice physicalDevice{*this};
  Messengers messengers;
};

struct DebugUtilsMessenger : Object {
  DebugUtilsMessenger(Instance& parent, const VkDebugUtilsMessengerCreateInfoEXT& createInfo);
  ~DebugUtilsMessenger();

  Instance& instance;
  VkDebugUtilsMessengerCreateInfoEXT info;
};

}  // namespace lanewise::vulkan
