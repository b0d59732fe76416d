// The capture layer, which lies between a program and any driver. docs/programs.md says what it is for.
//
// It passes every call on, and keeps a copy of each command and of each object's create info. At a submission it knows
// what each pass and dispatch writes. It then records the copies of the commands into a command buffer of its own, with
// transfers or timestamps around each step, and submits that in place of the program's:
//
//   bind, dispatch, bind, dispatch   =>   bind, [read], dispatch, [read, replace], bind, [read], dispatch, ...
//
// To replace an output with that of a reference run gives the next step the same inputs on both drivers.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "command/layer/objects.h"
#include "command/layer/session.h"
#include "command/layer/staging.h"

namespace lanewise::layer {

class Submission;

struct CommandBuffer {
  VkCommandPool pool = VK_NULL_HANDLE;
  std::vector<std::shared_ptr<const Held>> commands;  // With those of secondary buffers in their places.
};

struct Queue {
  uint32_t family = 0;
  std::vector<std::string> labels;  // The debug labels that are open.
};

struct Device {
  // Runs a change to the members below, alone. An exception ends the capture, and does not reach the program.
  template <class Change>
  void track(const Change& change) {
    const std::lock_guard lock(mutex);
    try {
      change();
    } catch (const std::exception& error) {
      session.end(capture::Ending::Failure, error.what());
    }
  }

  // Destroys the object with its last copy.
  template <class Handle>
  std::shared_ptr<void> own(Handle object, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    return {object, [destroy, device = handle](Handle owned) { destroy(device, owned, nullptr); }};
  }

  VkDevice handle;
  std::string name;
  calls::Functions next;
  PFN_vkGetDeviceProcAddr findNext;
  VkPhysicalDeviceMemoryProperties memory;
  double secondsPerTick;
  std::vector<VkQueueFamilyProperties> families;
  std::vector<std::string> features;  // And extensions, which are enabled.

  std::mutex mutex;
  Session session;
  Objects objects;
  std::unordered_map<VkCommandBuffer, CommandBuffer> commandBuffers;
  std::unordered_map<VkQueue, Queue> queues;
  StagingPool staging{*this};
  std::deque<std::shared_ptr<Submission>> pending;
  std::unordered_map<VkSemaphore, uint64_t> timelines;  // With the last value that a submission signals.
  bool mayWaitForHost = false;  // Some submission has waited for a signal that the program gave only afterwards.
};

// Of a device, a queue or a command buffer.
Device& deviceOf(const void* dispatchable);

// Throws unless the result is success.
void require(VkResult result, const char* call);

// A function of the layer that stands in for one of the device.
struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
};
#define LANEWISE_HOOK(name, ...) \
  Hook { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__)) }

std::span<const Hook> resourceHooks();
std::span<const Hook> pipelineHooks();
std::span<const Hook> descriptorHooks();
std::span<const Hook> commandHooks();
std::span<const Hook> queueHooks();

// Stores the results of the submissions that have ended.
void harvest(Device& device);

// The hooks of objects that are only noted.
template <auto Next, class Info, class Handle>
VkResult create(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator, Handle* made) {
  Device& device = deviceOf(handle);
  const VkResult result = (device.next.*Next)(handle, info, allocator, made);
  if (result == VK_SUCCESS) device.track([&] { device.objects.add(*made, calls::Copy(info)); });
  return result;
}

template <auto Next, class Handle>
void destroy(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  Device& device = deviceOf(handle);
  device.track([&] { device.objects.remove(object); });
  (device.next.*Next)(handle, object, allocator);
}

#define LANEWISE_CREATE_HOOK(name) LANEWISE_HOOK(name, create<&calls::Functions::name>)
#define LANEWISE_DESTROY_HOOK(name) LANEWISE_HOOK(name, destroy<&calls::Functions::name>)

}  // namespace lanewise::layer
