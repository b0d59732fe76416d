// Copies of acceleration structures, their serialized form, and the queries of their sizes.
#include "runtime/rays/build/copies.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/commands/query_pool.h"
#include "runtime/vulkan/commands/structure_work.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/property_values.h"
#include "runtime/vulkan/resources/acceleration_structure.h"
#include "runtime/vulkan/sync/deferred_operation.h"

namespace lanewise::vulkan {
namespace {

/// The driver's UUID covers the sources of the layout, so the second has nothing to add.
const rays::Version& version() {
  static const rays::Version both = [] {
    rays::Version uuids;
    const Uuid uuid = driverUuid();
    std::ranges::copy(uuid, std::ranges::copy(uuid, uuids.begin()).out);
    return uuids;
  }();
  return both;
}

struct Duplicate {
  explicit Duplicate(const VkCopyAccelerationStructureInfoKHR& info)
      : source(rangeOf(info.src)), target(rangeOf(info.dst)) {}
  void operator()(StructureWork& work) const {
    rays::copyStructure(bytesOf(work.device, source), bytesOf(work.device, target), work.context, work.loops());
  }

  VkDeviceAddressRangeKHR source;
  VkDeviceAddressRangeKHR target;
};

struct Serialize {
  explicit Serialize(const VkCopyAccelerationStructureToMemoryInfoKHR& info)
      : source(rangeOf(info.src)), target(info.dst.deviceAddress) {}
  void operator()(StructureWork& work) const {
    rays::serialize(bytesOf(work.device, source), work.bytesAt(target), version(), work.context, work.loops());
  }

  VkDeviceAddressRangeKHR source;
  uint64_t target;
};

struct Deserialize {
  explicit Deserialize(const VkCopyMemoryToAccelerationStructureInfoKHR& info)
      : source(info.src.deviceAddress), target(rangeOf(info.dst)) {}
  void operator()(StructureWork& work) const {
    rays::deserialize(work.bytesAt(source), bytesOf(work.device, target), version(), work.context, work.loops());
  }

  uint64_t source;
  VkDeviceAddressRangeKHR target;
};

template <typename Copy>
struct CopyCommand {
  Copy copy;

  void runOn(StructureWork&& work) const {
    copy(work);
    work.reportFaults();
  }
  void run(Execution& execution) const { runOn(StructureWork(execution)); }
};

template <typename Copy>
VkResult copyOnHost(Device& device, const DeferredOperation* operation, const Copy& copy) {
  CopyCommand<Copy>{copy}.runOn(StructureWork(device));
  return completed(operation);
}

uint64_t propertyOf(const Device& device, VkDeviceAddressRangeKHR structure, VkQueryType type) {
  const rays::Sizes sizes = rays::sizesOf(bytesOf(device, structure));
  if (sizes.bytes == 0) device.reportSkipped("a query names an acceleration structure that is not built, or damaged");
  if (type == VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR) return sizes.references;
  return type == VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR ? sizes.serialized : sizes.bytes;
}

struct WriteProperty {
  VkDeviceAddressRangeKHR structure;
  VkQueryType type;
  Query* query;

  void run(Execution& execution) const {
    execution.awaitWrites();
    query->counters[0] = propertyOf(execution.device, structure, type);
    execution.finishQuery(query);
  }
};

}  // namespace

void api::cmdCopyAccelerationStructure(CommandBuffer& commands, const VkCopyAccelerationStructureInfoKHR& info) {
  commands.record(CopyCommand<Duplicate>{Duplicate(info)});
}

void api::cmdCopyAccelerationStructureToMemory(CommandBuffer& commands,
                                               const VkCopyAccelerationStructureToMemoryInfoKHR& info) {
  commands.record(CopyCommand<Serialize>{Serialize(info)});
}

void api::cmdCopyMemoryToAccelerationStructure(CommandBuffer& commands,
                                               const VkCopyMemoryToAccelerationStructureInfoKHR& info) {
  commands.record(CopyCommand<Deserialize>{Deserialize(info)});
}

VkResult api::copyAccelerationStructure(Device& device, DeferredOperation* operation,
                                        const VkCopyAccelerationStructureInfoKHR& info) {
  return copyOnHost(device, operation, Duplicate(info));
}

VkResult api::copyAccelerationStructureToMemory(Device& device, DeferredOperation* operation,
                                                const VkCopyAccelerationStructureToMemoryInfoKHR& info) {
  return copyOnHost(device, operation, Serialize(info));
}

VkResult api::copyMemoryToAccelerationStructure(Device& device, DeferredOperation* operation,
                                                const VkCopyMemoryToAccelerationStructureInfoKHR& info) {
  return copyOnHost(device, operation, Deserialize(info));
}

void api::cmdWriteAccelerationStructuresProperties(CommandBuffer& commands,
                                                   std::span<const VkAccelerationStructureKHR> structures,
                                                   VkQueryType type, QueryPool& pool, uint32_t first) {
  for (VkAccelerationStructureKHR structure : structures)
    commands.record(WriteProperty{rangeOf(structure), type, &pool.queries.at(first++)});
}

void api::writeAccelerationStructuresProperties(Device& device, std::span<const VkAccelerationStructureKHR> structures,
                                                VkQueryType type, std::span<std::byte> data, size_t stride) {
  for (size_t i = 0; i < structures.size() && i * stride + sizeof(uint64_t) <= data.size(); ++i)
    store(&data[i * stride], propertyOf(device, rangeOf(structures[i]), type));
}

void api::getDeviceAccelerationStructureCompatibility(Device&, const VkAccelerationStructureVersionInfoKHR& info,
                                                      VkAccelerationStructureCompatibilityKHR& compatibility) {
  const bool isSame = std::ranges::equal(version(), std::span(info.pVersionData, version().size()));
  compatibility = isSame ? VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR
                         : VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

}  // namespace lanewise::vulkan
