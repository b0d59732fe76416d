// The layer's place in the loader's chains of calls.
#include <fmt/core.h>
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <shared_mutex>
#include <unordered_map>
#include <utility>

#include "command/layer/submission.h"
#include "command/registry/registry.h"

namespace lanewise::layer {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr findNext;
  uint32_t apiVersion;
  // Looked up at creation. Later, an old loader answers with the top of the chain, which leads back to this layer.
  std::unordered_map<std::string_view, PFN_vkVoidFunction> next;
};

// A dispatchable object starts with a pointer that it shares with its children.
const void* keyOf(const void* dispatchable) { return *static_cast<const void* const*>(dispatchable); }

template <class Owner>
class Registry {
 public:
  Owner& at(const void* dispatchable) {
    const std::shared_lock lock(mutex_);
    return *owners_.at(keyOf(dispatchable));
  }
  void add(const void* dispatchable, std::unique_ptr<Owner> owner) {
    const std::lock_guard lock(mutex_);
    owners_[keyOf(dispatchable)] = std::move(owner);
  }
  std::unique_ptr<Owner> take(const void* dispatchable) {
    const std::lock_guard lock(mutex_);
    return std::move(owners_.extract(keyOf(dispatchable)).mapped());
  }

 private:
  std::shared_mutex mutex_;
  std::unordered_map<const void*, std::unique_ptr<Owner>> owners_;
};

Registry<Instance> instances;
Registry<Device> devices;

#define LANEWISE_NEXT(instance, name) reinterpret_cast<PFN_##name>((instance).next.at(#name))

// Takes this layer's link out of the chain, so that the next layer finds its own.
template <class Info>
auto takeLink(const void* chain, VkStructureType type) {
  Info* info = calls::find<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = calls::find<Info>(info->pNext, type);
  return *std::exchange(info->u.pLayerInfo, info->u.pLayerInfo->pNext);
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* made) {
  const auto link = takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  Instance instance{VK_NULL_HANDLE, link.pfnNextGetInstanceProcAddr,
                    info->pApplicationInfo != nullptr ? info->pApplicationInfo->apiVersion : 0};
  const auto createNext = reinterpret_cast<PFN_vkCreateInstance>(instance.findNext(VK_NULL_HANDLE, "vkCreateInstance"));
  if (const VkResult result = createNext(info, allocator, made); result != VK_SUCCESS) return result;
  instance.handle = *made;
  for (const char* name : {"vkDestroyInstance", "vkGetPhysicalDeviceProperties", "vkGetPhysicalDeviceMemoryProperties",
                           "vkGetPhysicalDeviceQueueFamilyProperties"})
    instance.next[name] = instance.findNext(*made, name);
  for (const calls::FunctionName& function : calls::functionNames()) {
    if (std::strstr(function.name, "DebugUtils"))
      instance.next[function.name] = instance.findNext(*made, function.name);
  }
  instances.add(*made, std::make_unique<Instance>(instance));
  return VK_SUCCESS;
}

void destroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Instance> instance = instances.take(handle);
  LANEWISE_NEXT(*instance, vkDestroyInstance)(handle, allocator);
}

// With the extensions that the version includes, since a saved step may run under an earlier one.
std::vector<std::string> featuresOf(const VkDeviceCreateInfo& info, uint32_t version) {
  std::vector<std::string> names(info.ppEnabledExtensionNames,
                                 info.ppEnabledExtensionNames + info.enabledExtensionCount);
  for (const registry::Extension& extension : registry::deviceExtensions()) {
    if (extension.coreVersion <= version) names.emplace_back(extension.name);
  }
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  if (info.pEnabledFeatures != nullptr) core.features = *info.pEnabledFeatures;
  for (const registry::FlagStruct& row : registry::featureStructs()) {
    const auto* given = calls::find<const uint8_t>(info.pNext, row.type);
    if (given == nullptr) given = calls::find<const uint8_t>(&core, row.type);
    for (const registry::Flag& flag : row.flags) {
      if (given != nullptr && *reinterpret_cast<const VkBool32*>(given + flag.offset)) names.emplace_back(flag.name);
    }
  }
  return names;
}

void describe(Device& device, const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& info) {
  device.next = calls::loadFunctions([&](const char* name) {
    const PFN_vkVoidFunction function = device.findNext(device.handle, name);
    // Those of labels and names belong to an extension of the instance.
    return function == nullptr && instance.next.contains(name) ? instance.next.at(name) : function;
  });
  VkPhysicalDeviceProperties properties;
  LANEWISE_NEXT(instance, vkGetPhysicalDeviceProperties)(physical, &properties);
  device.name = properties.deviceName;
  device.secondsPerTick = properties.limits.timestampPeriod * 1e-9;
  device.features = featuresOf(info, std::min(properties.apiVersion, instance.apiVersion));
  LANEWISE_NEXT(instance, vkGetPhysicalDeviceMemoryProperties)(physical, &device.memory);
  const auto listFamilies = LANEWISE_NEXT(instance, vkGetPhysicalDeviceQueueFamilyProperties);
  uint32_t count = 0;
  listFamilies(physical, &count, nullptr);
  device.families.resize(count);
  listFamilies(physical, &count, device.families.data());
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* made) try {
  const auto link = takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const Instance& instance = instances.at(physical);
  auto device = std::make_unique<Device>();
  const auto createNext =
      reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  if (const VkResult result = createNext(physical, info, allocator, made); result != VK_SUCCESS) return result;
  device->handle = *made;
  device->findNext = link.pfnNextGetDeviceProcAddr;
  describe(*device, instance, physical, *info);
  devices.add(*made, std::move(device));
  return VK_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "lanewise: %s\n", error.what());
  return VK_ERROR_INITIALIZATION_FAILED;
}

void destroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
  std::unique_ptr<Device> device = devices.take(handle);
  device->next.DeviceWaitIdle(handle);
  harvest(*device);
  device->track([&] { device->session.write({}); });
  const PFN_vkDestroyDevice destroyNext = device->next.DestroyDevice;
  device.reset();
  destroyNext(handle, allocator);
}

PFN_vkVoidFunction findHook(std::string_view alias) {
  static const auto hooks = [] {
    std::unordered_map<std::string_view, PFN_vkVoidFunction> all;
    const Hook own[] = {LANEWISE_HOOK(DestroyDevice, destroyDevice)};
    for (const std::span<const Hook> table :
         {std::span(own, 1), resourceHooks(), pipelineHooks(), descriptorHooks(), commandHooks(), queueHooks()}) {
      for (const Hook& hook : table) all[hook.name] = hook.function;
    }
    return all;
  }();
  const auto found = hooks.find(calls::resolveAlias(alias));
  return found == hooks.end() ? nullptr : found->second;
}

// The command buffers that the layer submits would lack a command that it cannot copy.
void refuseCommand(VkCommandBuffer buffer) {
  deviceOf(buffer).track([] { throw std::runtime_error("the program uses a command that the layer does not know"); });
  std::_Exit(1);
}

PFN_vkVoidFunction getDeviceProcAddr(VkDevice handle, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(getDeviceProcAddr);
  const PFN_vkVoidFunction next = deviceOf(handle).findNext(handle, name), hook = findHook(name);
  if (next == nullptr || hook != nullptr) return next != nullptr ? hook : nullptr;
  return std::string_view(name).starts_with("vkCmd") ? reinterpret_cast<PFN_vkVoidFunction>(refuseCommand) : next;
}

PFN_vkVoidFunction getInstanceProcAddr(VkInstance handle, const char* name) {
  const Hook own[] = {LANEWISE_HOOK(GetInstanceProcAddr, getInstanceProcAddr),
                      LANEWISE_HOOK(GetDeviceProcAddr, getDeviceProcAddr),
                      LANEWISE_HOOK(CreateInstance, createInstance), LANEWISE_HOOK(DestroyInstance, destroyInstance),
                      LANEWISE_HOOK(CreateDevice, createDevice)};
  if (const auto* hook = std::ranges::find(own, name, &Hook::name); hook != std::end(own)) return hook->function;
  const PFN_vkVoidFunction next = handle != VK_NULL_HANDLE ? instances.at(handle).findNext(handle, name) : nullptr;
  const PFN_vkVoidFunction hook = findHook(name);
  return next != nullptr && hook != nullptr ? hook : next;
}

}  // namespace

Device& deviceOf(const void* dispatchable) { return devices.at(dispatchable); }

void require(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw std::runtime_error(fmt::format("{} returned {}", call, registry::resultName(result)));
}

}  // namespace lanewise::layer

extern "C" __attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = lanewise::layer::getInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = lanewise::layer::getDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
