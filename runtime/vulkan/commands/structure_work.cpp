#include "runtime/vulkan/commands/structure_work.h"

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/acceleration_structure.h"

namespace lanewise::vulkan {
namespace {

/// More than any array has, and too few to wrap a pointer.
constexpr size_t kUnknownSize = size_t{1} << 46;

/// By rays::Fault.
constexpr std::array<std::string_view, static_cast<size_t>(rays::Fault::Count)> kFaults{
    "a primitive of an acceleration structure, or its geometry's range or transform, lies outside its memory",
    "an instance names no bottom level that has been built",
    "the source of an update or a copy is no whole acceleration structure of the right kind",
    "an acceleration structure is too large for its destination, or for its limits"};

}  // namespace

StructureWork::StructureWork(Execution& execution)
    : device(execution.device), context(device.addresses), workers_(&execution.workers) {
  execution.awaitWrites();
}

StructureWork::StructureWork(Device& parent) : device(parent), context(device.addresses) {
  // What is no handle counts as an address, since a structure that the queue has serialized lists those.
  context.addressOfHandle = [&parent](uint64_t handle) {
    const std::lock_guard lock(parent.structureMutex);
    if (!parent.structures.contains(handle)) return handle;
    return rangeOf(reinterpret_cast<VkAccelerationStructureKHR>(handle)).address;
  };
}

rays::Bytes StructureWork::bytesAt(uint64_t address, uint64_t offset) const {
  if (address == 0) return {};
  if (context.isOnHost()) return {reinterpret_cast<std::byte*>(address + offset), kUnknownSize};
  return device.addresses.bytesAt(address + offset);
}

rays::Loops StructureWork::loops(bool isLong) {
  if (workers_ == nullptr && isLong) {
    ownWorkers_ = std::make_unique<exec::Workers>(device.workers.count());
    workers_ = ownWorkers_.get();
  }
  return workers_ != nullptr ? rays::Loops(*workers_) : rays::Loops();
}

void StructureWork::reportFaults() const {
  for (size_t fault = 0; fault < kFaults.size(); ++fault) {
    if (context.has(static_cast<rays::Fault>(fault))) device.reportSkipped(kFaults[fault]);
  }
}

}  // namespace lanewise::vulkan
