#include "command/vk/structures.h"

namespace lanewise::vk {

using namespace workload;

Structures::Structures(Device& device, const Workload& workload, std::span<const Storage> storage)
    : device_(device), workload_(workload), storage_(storage) {
  for (const Structure& structure : workload.structures) add(structure);
}

void Structures::add(const Structure& structure) {
  Made& made = all_.emplace_back();
  std::vector<uint32_t> counts;
  for (const Geometry& geometry : structure.geometries) {
    made.geometries.push_back(describe(geometry));
    counts.push_back(geometry.primitiveCount);
  }
  if (structure.isTop) {
    made.instances = uploadInstances(structure);
    made.geometries.push_back(
        {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
         .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
         .geometry = {.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                    .data = {made.instances.address}}}});
    counts.push_back(static_cast<uint32_t>(structure.primitiveCount()));
  }
  for (const uint32_t count : counts) made.ranges.push_back({count});

  const VkAccelerationStructureBuildGeometryInfoKHR info = buildInfo(all_.size() - 1);
  VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  LANEWISE_EXTENSION(device_, vkGetAccelerationStructureBuildSizesKHR)(
      device_.handle(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, counts.data(), &sizes);
  made.scratch = device_.makeAddressable(std::max(sizes.buildScratchSize, sizes.updateScratchSize),
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                         device_.features().structures.minAccelerationStructureScratchOffsetAlignment);
  const Addressable memory = device_.makeAddressable(sizes.accelerationStructureSize,
                                                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, 1);
  made.handle = device_.make(LANEWISE_EXTENSION(device_, vkCreateAccelerationStructureKHR),
                             LANEWISE_EXTENSION(device_, vkDestroyAccelerationStructureKHR),
                             {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                              .buffer = memory.buffer,
                              .size = sizes.accelerationStructureSize,
                              .type = info.type},
                             "vkCreateAccelerationStructureKHR");
}

VkAccelerationStructureGeometryKHR Structures::describe(const Geometry& geometry) const {
  VkAccelerationStructureGeometryKHR described{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                               .geometryType = geometry.type,
                                               .flags = geometry.flags};
  const VkDeviceAddress data = device_.addressOf(storage_[geometry.resource].buffer());
  if (geometry.type == VK_GEOMETRY_TYPE_AABBS_KHR) {
    described.geometry.aabbs = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR, nullptr, {data}, geometry.stride};
    return described;
  }
  auto& triangles = described.geometry.triangles;
  triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
               .vertexFormat = geometry.format,
               .vertexData = {data},
               .vertexStride = geometry.stride,
               .maxVertex = geometry.vertexCount - 1,
               .indexType = VK_INDEX_TYPE_NONE_KHR};
  if (geometry.indices) {
    triangles.indexType =
        workload_.resources[*geometry.indices].type.stride == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
    triangles.indexData = {device_.addressOf(storage_[*geometry.indices].buffer())};
  }
  return described;
}

Addressable Structures::uploadInstances(const Structure& structure) {
  constexpr VkDeviceSize kAlignment = 16;
  std::vector<VkAccelerationStructureInstanceKHR> records;
  for (const Instances& run : structure.instances) {
    const VkAccelerationStructureDeviceAddressInfoKHR bottom{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, handle(run.structure)};
    VkAccelerationStructureInstanceKHR record = run.record;
    record.accelerationStructureReference =
        LANEWISE_EXTENSION(device_, vkGetAccelerationStructureDeviceAddressKHR)(device_.handle(), &bottom);
    records.insert(records.end(), run.count, record);
  }
  return device_.upload(toBytes(records), VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
                        kAlignment);
}

VkAccelerationStructureBuildGeometryInfoKHR Structures::buildInfo(size_t index) const {
  const Structure& structure = workload_.structures[index];
  const Made& made = all_[index];
  return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
          .type = structure.isTop ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                  : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
          .flags = structure.flags,
          .dstAccelerationStructure = made.handle,
          .geometryCount = countOf(made.geometries),
          .pGeometries = made.geometries.data(),
          .scratchData = {made.scratch.address}};
}

void Structures::reset() {
  for (const Command& command : workload_.commands) {
    const auto* build = std::get_if<Build>(&command.action);
    if (!build) continue;
    all_[build->structure].isBuilt = false;
    forgetInstancesOf(build->structure);
  }
}

// A top level may not be used once one of its bottom levels has changed.
void Structures::forgetInstancesOf(size_t index) {
  for (size_t top = 0; top < all_.size(); ++top) {
    if (std::ranges::count(workload_.structures[top].instances, index, &Instances::structure) > 0)
      all_[top].isCurrent = false;
  }
}

void Structures::addMissing(size_t index, bool withItself, std::vector<Build>& builds) const {
  for (const Instances& run : workload_.structures[index].instances)
    addMissing(run.structure, !all_[run.structure].isBuilt, builds);
  if (withItself && std::ranges::count(builds, index, &Build::structure) == 0) builds.push_back({index});
}

std::vector<Build> Structures::missingFor(const Command& command) const {
  std::vector<Build> builds;
  if (const auto* build = std::get_if<Build>(&command.action))
    addMissing(build->structure, build->isUpdate && !all_[build->structure].isBuilt, builds);
  const std::optional<size_t> pipeline = command.pipelineThatRuns();
  if (!pipeline) return builds;
  for (const auto& [slot, binding] : workload_.pipelines[*pipeline].bindings) {
    for (const Descriptor& descriptor : binding.descriptors) {
      if (!descriptor.structure) continue;
      const Made& made = all_[*descriptor.structure];
      addMissing(*descriptor.structure, !made.isBuilt || !made.isCurrent, builds);
    }
  }
  return builds;
}

void Structures::copyTransforms(size_t index) {
  constexpr VkDeviceSize kMatrix = sizeof(VkTransformMatrixKHR), kRecord = sizeof(VkAccelerationStructureInstanceKHR);
  const Addressable& records = all_[index].instances;
  VkDeviceSize offset = records.offset;
  for (const Instances& run : workload_.structures[index].instances) {
    std::vector<VkBufferCopy> copies(run.count);
    for (uint32_t i = 0; i < run.count; ++i, offset += kRecord)
      copies[i] = {(run.first + i) * kMatrix, offset, kMatrix};
    if (!run.transforms) continue;
    vkCmdCopyBuffer(device_.commands(), storage_[*run.transforms].buffer(), records.buffer, run.count, copies.data());
    device_.barrier();
  }
}

void Structures::record(const Build& build) {
  Made& made = all_[build.structure];
  VkAccelerationStructureBuildGeometryInfoKHR info = buildInfo(build.structure);
  if (build.isUpdate) {
    info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    info.srcAccelerationStructure = made.handle;
  }
  const VkAccelerationStructureBuildRangeInfoKHR none{}, *ranges = made.ranges.empty() ? &none : made.ranges.data();
  device_.barrier();
  copyTransforms(build.structure);
  LANEWISE_EXTENSION(device_, vkCmdBuildAccelerationStructuresKHR)(device_.commands(), 1, &info, &ranges);
  made.isBuilt = made.isCurrent = true;
  forgetInstancesOf(build.structure);
}

}  // namespace lanewise::vk
