#include "command/vk/instance.h"

#include <fmt/core.h>

#include <mutex>

#include "command/registry/registry.h"
#include "command/workload/workload.h"

namespace lanewise::vk {
namespace {

VkBool32 onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void* errors) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static_cast<std::vector<std::string>*>(errors)->emplace_back(data->pMessage);
  return VK_FALSE;
}

void requireExtensions(const std::vector<std::string>& names) {
  if (names.empty()) return;
  uint32_t count = 0;
  vkEnumerateInstanceExtensionProperties(nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> listed(count);
  vkEnumerateInstanceExtensionProperties(nullptr, &count, listed.data());
  for (const std::string& name : names) {
    if (std::ranges::none_of(listed, [&](const auto& extension) { return name == extension.extensionName; })) {
      throw workload::Unsupported(name);
    }
  }
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw std::runtime_error(fmt::format("{} returned {}", call, registry::resultName(result)));
}

Instance::Instance(std::vector<std::string> extensions, std::vector<std::string>* errors, bool validate) {
  requireExtensions(extensions);
  if (errors) extensions.emplace_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  std::vector<const char*> names;
  names.reserve(extensions.size());
  for (const std::string& name : extensions) names.push_back(name.c_str());
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "lanewise", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validate ? 1u : 0u,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = static_cast<uint32_t>(names.size()),
                                  .ppEnabledExtensionNames = names.data()};
  const VkResult result = vkCreateInstance(&info, nullptr, &instance_);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) throw std::runtime_error(fmt::format("{} is not installed", layer));
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw std::runtime_error("the Vulkan loader cannot load the driver");
  check(result, "vkCreateInstance");
  if (!errors) return;

  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = onMessage,
      .pUserData = errors};
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance_, "vkCreateDebugUtilsMessengerEXT"));
  check(create(instance_, &messenger, nullptr, &messenger_), "vkCreateDebugUtilsMessengerEXT");
}

Instance::~Instance() {
  if (messenger_) {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkDestroyDebugUtilsMessengerEXT"))(instance_, messenger_, nullptr);
  }
  vkDestroyInstance(instance_, nullptr);
}

std::vector<VkPhysicalDevice> Instance::physicalDevices() const {
  uint32_t count = 0;
  // A driver for hardware that is absent reports an error here.
  if (vkEnumeratePhysicalDevices(instance_, &count, nullptr) != VK_SUCCESS) return {};
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, devices.data()), "vkEnumeratePhysicalDevices");
  return devices;
}

}  // namespace lanewise::vk
