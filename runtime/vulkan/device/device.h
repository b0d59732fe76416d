// VkDevice, which owns the threads, and its one VkQueue.
#pragma once

#include <mutex>
#include <set>

#include "jit/abi/fork.h"
#include "jit/compiler/background.h"
#include "jit/compiler/image_routines.h"
#include "jit/compiler/monitor.h"
#include "runtime/exec/device_addresses.h"
#include "runtime/exec/machine.h"
#include "runtime/exec/queue.h"
#include "runtime/exec/settings.h"
#include "runtime/exec/texture_cache.h"
#include "runtime/exec/threads.h"
#include "runtime/exec/watchdog.h"
#include "runtime/exec/workers.h"
#include "runtime/raster/renderer.h"
#include "runtime/vulkan/commands/implicit_samples.h"
#include "runtime/vulkan/descriptors/heap_table.h"
#include "runtime/vulkan/device/capabilities.h"
#include "runtime/vulkan/entry/object.h"
#include "runtime/vulkan/pipelines/shader_programs.h"

namespace lanewise::vulkan {

struct Queue : Object {
  explicit Queue(Device& parent);

  Device& device;
  /// Its lock guards the state of every fence, semaphore, event, query and swapchain image of the device.
  exec::Queue tasks;
};

struct Device : Object {
  Device(PhysicalDevice& physicalDevice, const VkDeviceCreateInfo& info);

  bool has(Extension extension) const { return extensions[static_cast<size_t>(extension)]; }
  /// For a part of a command that is left out because it is invalid. Checking mode reports it.
  void reportSkipped(std::string_view fault) const;

  Instance& instance;
  abi::Process process;
  const exec::Settings& settings;
  ExtensionSet extensions;  ///< The instance's too.
  uint32_t visibleVersion;  ///< vkGetDeviceProcAddr hides the commands of later ones.
  frontend::Robustness robustness;
  std::mutex privateDataMutex;
  std::mutex borderMutex;
  std::set<uint32_t> borderIndices;  ///< Of the custom border colours that are registered.
  std::mutex structureMutex;
  std::set<uint64_t> structures;  ///< The handles of acceleration structures, which instances on the host may name.
  HeapTable heapTable;
  exec::DeviceAddresses addresses;
  std::shared_ptr<compiler::AddressSpace> checkedBuffers;  ///< Null outside checking mode.
  std::shared_ptr<compiler::Monitor> monitor;
  std::optional<exec::Watchdog> watchdog;  ///< Absent if there is a timeout.
  exec::Workers workers;
  compiler::Background background{settings.threads, exec::startThread};
  const compiler::Options compilerOptions;  ///< Those of the settings, with the background threads.
  compiler::ImageRoutines imageRoutines{compilerOptions};
  exec::TextureCache textures{settings.decodesTextures ? uint64_t{settings.textureCacheMiB} << 20 : 0,
                              exec::mappableBytes() / 8};
  ShaderPrograms shaderPrograms;
  ImplicitSamples implicitSamples{workers};
  std::optional<raster::Renderer> renderer;  ///< Made by the first pass.
  Queue queue{*this};                        ///< Last, so that it stops before what its tasks use is destroyed.
};

/// Lives through a command of a device or its queue. At its end, the messengers get what the driver's threads have
/// reported.
class DeviceCall {
 public:
  /// The device is null only for a command that destroys it.
  explicit DeviceCall(Device* device) : device_(device), instance_(device != nullptr ? &device->instance : nullptr) {}
  explicit DeviceCall(Queue* queue) : DeviceCall(&queue->device) {}
  ~DeviceCall();
  DeviceCall(const DeviceCall&) = delete;
  DeviceCall& operator=(const DeviceCall&) = delete;

  /// Whether this is the child of a fork, and the device is the parent's. Its threads are then gone, its locks may be
  /// held, and its connections are the parent's too. So a command that can fail does, and the others change nothing.
  bool isInherited() const { return device_ != nullptr && !device_->process.isCurrent(); }
  void throwIfInherited() const;

 private:
  Device* device_;
  Instance* instance_;
};

/// The code for the outcome of a wait. Throws if the device is lost.
VkResult resultOf(exec::Queue::Wait outcome, VkResult timedOut = VK_TIMEOUT);
void throwIfLost(exec::Queue& tasks);

}  // namespace lanewise::vulkan
