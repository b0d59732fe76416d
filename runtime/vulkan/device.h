// VkDevice, which owns the threads, and its one VkQueue.
#pragma once

#include <mutex>

#include "jit/compiler/image_routines.h"
#include "jit/compiler/monitor.h"
#include "runtime/exec/queue.h"
#include "runtime/exec/settings.h"
#include "runtime/exec/workers.h"
#include "runtime/raster/renderer.h"
#include "runtime/vulkan/capabilities.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Queue : Object {
  explicit Queue(Device& parent);

  Device& device;
  /// Its lock guards the state of every fence, semaphore, event, query and swapchain image of the device.
  exec::Queue tasks;
};

struct Device : Object {
  Device(PhysicalDevice& physicalDevice, const VkDeviceCreateInfo& info);

  Instance& instance;
  const exec::Settings& settings;
  ExtensionSet extensions;  ///< The instance's too.
  frontend::Robustness robustness;
  std::mutex privateDataMutex;
  std::shared_ptr<compiler::AddressSpace> addresses;  ///< Null outside checking mode.
  std::shared_ptr<compiler::Monitor> monitor;
  exec::Workers workers;
  compiler::ImageRoutines imageRoutines{settings.compiler};
  std::optional<raster::Renderer> renderer;  ///< Made by the first pass.
  Queue queue{*this};                        ///< Last, so that it stops before what its tasks use is destroyed.
};

/// The code for the outcome of a wait. Throws if the device is lost.
VkResult resultOf(exec::Queue::Wait outcome, VkResult timedOut = VK_TIMEOUT);
void throwIfLost(exec::Queue& tasks);

}  // namespace lanewise::vulkan
