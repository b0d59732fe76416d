// VkInstance, its one VkPhysicalDevice, and the messengers that listen to it.
#pragma once

#include <mutex>

#include "runtime/exec/settings.h"
#include "runtime/vulkan/capabilities.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct PhysicalDevice : Object {
  explicit PhysicalDevice(Instance& parent) : instance(parent) {}
  Instance& instance;
};

struct Instance : Object {
  explicit Instance(const VkInstanceCreateInfo& info);

  void broadcast(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                 const VkDebugUtilsMessengerCallbackDataEXT& message);
  /// A message of the driver's own. It allocates nothing, so it may follow a failed allocation.
  void broadcastError(VkDebugUtilsMessageTypeFlagBitsEXT type, const char* id, const char* text);

  exec::Settings settings;
  ExtensionSet extensions;
  PhysicalDevice physicalDevice{*this};
  std::mutex messengersMutex;
  std::vector<const DebugUtilsMessenger*> messengers;
};

struct DebugUtilsMessenger : Object {
  DebugUtilsMessenger(Instance& parent, const VkDebugUtilsMessengerCreateInfoEXT& createInfo);
  ~DebugUtilsMessenger();

  Instance& instance;
  VkDebugUtilsMessengerCreateInfoEXT info;
};

}  // namespace lanewise::vulkan
