// A logical device with one queue and one command buffer. It owns every object that is made through it.
#pragma once

#include <functional>
#include <utility>

#include "command/vk/features.h"
#include "command/vk/instance.h"

namespace lanewise::vk {

template <class Container>
uint32_t countOf(const Container& items) {
  return static_cast<uint32_t>(std::size(items));
}

// Puts `extension` at the front of the pNext chain of `head`.
template <class Head, class Extension>
void extend(Head& head, Extension& extension) {
  extension.pNext = const_cast<void*>(head.pNext);
  head.pNext = &extension;
}

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  uint8_t* mapped = nullptr;
};

// A place in a buffer of its own.
struct Addressable {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;
};

#define LANEWISE_EXTENSION(device, name) (device).extension<PFN_##name>(#name)

class Device {
 public:
  Device(VkPhysicalDevice physical, Features& features, bool graphics);
  Device(const Device&) = delete;
  ~Device();

  VkDevice handle() const { return device_; }
  const Features& features() const { return features_; }

  template <class Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Handle>
  Handle own(Handle object, Destroy<Handle> destroy) {
    destroyers_.emplace_back([=, this] { destroy(device_, object, nullptr); });
    return object;
  }

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), Destroy<Handle> destroy,
              const std::type_identity_t<Info>& info, const char* what) {
    Handle object = VK_NULL_HANDLE;
    check(create(device_, &info, nullptr, &object), what);
    return own(object, destroy);
  }

  // The loader exports no command of an extension.
  template <class Function>
  Function extension(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device_, name));
  }

  Buffer makeStagingBuffer(VkDeviceSize size);
  Buffer makeLocalBuffer(VkDeviceSize size, VkBufferUsageFlags usage);
  VkBuffer makeLocalBuffer(const VkBufferCreateInfo& info);
  Addressable makeAddressable(VkDeviceSize size, VkBufferUsageFlags usage, VkDeviceSize alignment);
  // Records the copy of the bytes into such a place.
  Addressable upload(std::span<const uint8_t> bytes, VkBufferUsageFlags usage, VkDeviceSize alignment);
  VkDeviceAddress addressOf(VkBuffer buffer) const;
  VkImage makeImage(const VkImageCreateInfo& info);
  // Local buffers and images cannot be used after this.
  void freeLocalMemory();

  // The command buffer, begun if it was not.
  VkCommandBuffer commands();
  // Orders everything recorded so far before everything that follows.
  void barrier();
  void submitAndWait();

  // From now on, the device times each submission itself, if it can.
  void startTimestamps();
  // The sum of those times since the last call.
  double takeBusySeconds() { return std::exchange(busySeconds_, 0); }

 private:
  VkBuffer makeBuffer(const VkBufferCreateInfo& info, VkMemoryRequirements& needs);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                          VkMemoryPropertyFlags preferred, const void* next = nullptr);
  VkDeviceMemory allocateLocal(const VkMemoryRequirements& needs, const void* next = nullptr);

  const Features& features_;
  VkPhysicalDeviceMemoryProperties memory_{};
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  bool recording_ = false;
  VkQueryPool timestamps_ = VK_NULL_HANDLE;
  uint32_t timestampBits_ = 0;
  double busySeconds_ = 0;
  std::vector<VkDeviceMemory> localMemory_;
  std::vector<std::function<void()>> destroyers_;
};

}  // namespace lanewise::vk
