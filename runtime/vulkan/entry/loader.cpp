// How the loader, and applications through it, find the driver's functions.
#include <algorithm>

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/instance.h"

#define LANEWISE_EXPORT extern "C" __attribute__((visibility("default"))) VKAPI_ATTR

namespace lanewise::vulkan {
namespace {

constexpr uint32_t kLoaderInterfaceVersion = 5;

template <typename Accepts>
PFN_vkVoidFunction lookUp(const char* name, const Accepts& accepts) {
  if (name == nullptr) return nullptr;
  for (const EntryPoint& entry : std::ranges::equal_range(entryPoints(), name, {}, &EntryPoint::name)) {
    if (accepts(entry)) return entry.function;
  }
  return nullptr;
}

/// The commands of every device extension count, since any of them may yet be enabled.
bool isAvailable(const Instance& instance, const EntryPoint& entry) {
  if (!entry.extension) return true;
  const auto index = static_cast<size_t>(*entry.extension);
  return instance.extensions[index] || extensions()[index].level == Level::Device;
}

}  // namespace

PFN_vkVoidFunction api::getInstanceProcAddr(Instance* instance, const char* name) {
  return lookUp(name, [&](const EntryPoint& entry) {
    return entry.level == Level::Global || (instance != nullptr && isAvailable(*instance, entry));
  });
}

PFN_vkVoidFunction api::getDeviceProcAddr(Device& device, const char* name) {
  return lookUp(name, [&](const EntryPoint& entry) {
    return entry.level == Level::Device && entry.version <= device.visibleVersion &&
           (!entry.extension || device.has(*entry.extension));
  });
}

LANEWISE_EXPORT VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  *version = std::min(*version, kLoaderInterfaceVersion);
  return VK_SUCCESS;
}

LANEWISE_EXPORT PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return api::getInstanceProcAddr(from(instance), name);
}

LANEWISE_EXPORT PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char* name) {
  return lookUp(name, [&](const EntryPoint& entry) {
    return entry.level == Level::PhysicalDevice && isAvailable(*from(instance), entry);
  });
}

}  // namespace lanewise::vulkan
