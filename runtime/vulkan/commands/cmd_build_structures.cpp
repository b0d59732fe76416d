// Builds and updates of acceleration structures, and the sizes that they need.
#include "runtime/rays/build/builder.h"
#include "runtime/rays/build/layout.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/commands/structure_work.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/acceleration_structure.h"
#include "runtime/vulkan/sync/deferred_operation.h"

namespace lanewise::vulkan {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using GeometryInfo = VkAccelerationStructureGeometryKHR;
using RangeInfo = VkAccelerationStructureBuildRangeInfoKHR;

/// The builder works in memory of its own. But applications make a buffer of this size, which cannot be empty.
constexpr VkDeviceSize kScratchBytes = 256;
/// A build on the host starts threads for so many primitives.
constexpr uint64_t kLongBuild = 16'384;

const GeometryInfo& geometryOf(const BuildInfo& info, uint32_t index) {
  return info.pGeometries != nullptr ? info.pGeometries[index] : *info.ppGeometries[index];
}

abi::StructureKind kindOf(VkGeometryTypeKHR type) {
  if (type == VK_GEOMETRY_TYPE_INSTANCES_KHR) return abi::StructureKind::Instances;
  return type == VK_GEOMETRY_TYPE_AABBS_KHR ? abi::StructureKind::Boxes : abi::StructureKind::Triangles;
}

abi::StructureKind kindOf(const BuildInfo& info) {
  if (info.geometryCount != 0) return kindOf(geometryOf(info, 0).geometryType);
  const bool isTop = info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
  return isTop ? abi::StructureKind::Instances : abi::StructureKind::Triangles;
}

uint32_t bytesOf(VkIndexType type) {
  if (type == VK_INDEX_TYPE_NONE_KHR) return 0;
  return type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
}

void readTriangles(const StructureWork& work, const VkAccelerationStructureGeometryTrianglesDataKHR& info,
                   const RangeInfo& range, rays::Geometry& geometry) {
  geometry.format = &abi::formatOf(info.vertexFormat);
  geometry.stride = info.vertexStride;
  geometry.indexBytes = bytesOf(info.indexType);
  const bool isIndexed = geometry.indexBytes != 0;
  // Only the sum has to lie in an allocation.
  const uint64_t start = range.firstVertex * info.vertexStride + (isIndexed ? 0 : range.primitiveOffset);
  geometry.data = work.bytesAt(info.vertexData.deviceAddress, start);
  if (isIndexed) geometry.indices = work.bytesAt(info.indexData.deviceAddress, range.primitiveOffset);
  if (isIndexed && work.context.isOnHost()) {
    const uint64_t end = info.maxVertex * info.vertexStride + geometry.format->bytes;
    const uint64_t size = end - std::min(start, end);
    geometry.data = geometry.data.first(std::min<uint64_t>(geometry.data.size(), size));
  }
  if (info.transformData.deviceAddress == 0) return;
  const rays::Bytes matrix = work.bytesAt(info.transformData.deviceAddress, range.transformOffset);
  if (matrix.size() >= sizeof(abi::Transform)) {
    geometry.transform = load<abi::Transform>(matrix.data());
  } else {
    geometry.data = {};
  }
}

/// The unions of addresses are read as device addresses, which have the bits of a host's pointer too.
rays::Geometry readGeometry(const StructureWork& work, const GeometryInfo& info, const RangeInfo& range) {
  rays::Geometry geometry{range.primitiveCount, (info.flags & VK_GEOMETRY_OPAQUE_BIT_KHR) != 0};
  if (geometry.count == 0) return geometry;
  const VkAccelerationStructureGeometryDataKHR& data = info.geometry;
  if (info.geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
    readTriangles(work, data.triangles, range, geometry);
  } else if (info.geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
    geometry.data = work.bytesAt(data.aabbs.data.deviceAddress, range.primitiveOffset);
    geometry.stride = data.aabbs.stride;
  } else if (info.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
    geometry.data = work.bytesAt(data.instances.data.deviceAddress, range.primitiveOffset);
    geometry.hasPointers = data.instances.arrayOfPointers != VK_FALSE;
    geometry.stride = geometry.hasPointers ? sizeof(VkDeviceAddress) : sizeof(VkAccelerationStructureInstanceKHR);
  }
  return geometry;
}

/// One build as it was asked for. Its addresses are looked up only when it runs.
struct Request {
  explicit Request(const BuildInfo& info) : kind(kindOf(info)), target(rangeOf(info.dstAccelerationStructure)) {
    if (info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR) source = rangeOf(info.srcAccelerationStructure);
  }

  RangeInfo rangeAt(const StructureWork& work, size_t index) const {
    if (!isIndirect) return ranges[index];
    const rays::Bytes bytes = work.bytesAt(indirect.address, index * indirect.stride);
    if (bytes.size() < sizeof(RangeInfo)) return work.context.report(rays::Fault::Primitive), RangeInfo{};
    auto range = load<RangeInfo>(bytes.data());
    if (range.primitiveCount > mostCounts[index]) work.context.report(rays::Fault::Room);
    range.primitiveCount = std::min(range.primitiveCount, mostCounts[index]);
    return range;
  }

  rays::Build resolve(const StructureWork& work) const {
    rays::Build build{.kind = kind, .target = bytesOf(work.device, target)};
    if (source) build.source = bytesOf(work.device, *source);
    build.geometries.reserve(geometries.size());
    for (size_t i = 0; i < geometries.size(); ++i) {
      const bool isOfKind = kindOf(geometries[i].geometryType) == kind;
      build.geometries.push_back(readGeometry(work, geometries[i], isOfKind ? rangeAt(work, i) : RangeInfo{}));
    }
    return build;
  }

  abi::StructureKind kind;
  VkDeviceAddressRangeKHR target;
  std::optional<VkDeviceAddressRangeKHR> source;
  std::span<const GeometryInfo> geometries;
  std::span<const RangeInfo> ranges;
  bool isIndirect = false;
  VkStridedDeviceAddressRangeKHR indirect{};
  std::span<const uint32_t> mostCounts;
};

struct BuildStructures {
  std::span<const Request> requests;

  void runOn(StructureWork&& work) const {
    std::vector<rays::Build> builds;
    uint64_t primitives = 0;
    for (const Request& request : requests)
      primitives += rays::primitivesIn(builds.emplace_back(request.resolve(work)));
    rays::buildAll(builds, work.context, work.loops(primitives >= kLongBuild));
    work.reportFaults();
  }
  void run(Execution& execution) const { runOn(StructureWork(execution)); }
};

std::vector<GeometryInfo> geometriesOf(const BuildInfo& info) {
  std::vector<GeometryInfo> geometries(info.geometryCount);
  for (uint32_t i = 0; i < info.geometryCount; ++i) geometries[i] = geometryOf(info, i);
  return geometries;
}

/// `addRanges(request, index)` completes each request.
template <typename AddRanges>
void recordBuilds(CommandBuffer& commands, std::span<const BuildInfo> infos, const AddRanges& addRanges) {
  std::vector<Request> requests(infos.begin(), infos.end());
  for (size_t i = 0; i < infos.size(); ++i) {
    requests[i].geometries = commands.keep<GeometryInfo>(geometriesOf(infos[i]));
    addRanges(requests[i], i);
  }
  commands.record(BuildStructures{commands.keep<Request>(requests)});
}

}  // namespace

void api::cmdBuildAccelerationStructures(CommandBuffer& commands, std::span<const BuildInfo> infos,
                                         std::span<const RangeInfo* const> ranges) {
  recordBuilds(commands, infos, [&](Request& request, size_t i) {
    if (!request.geometries.empty()) request.ranges = commands.keep(std::span(ranges[i], request.geometries.size()));
  });
}

void api::cmdBuildAccelerationStructuresIndirect(CommandBuffer& commands, std::span<const BuildInfo> infos,
                                                 std::span<const VkDeviceAddress> addresses,
                                                 std::span<const uint32_t> strides,
                                                 std::span<const uint32_t* const> mostCounts) {
  recordBuilds(commands, infos, [&](Request& request, size_t i) {
    request.isIndirect = true;
    request.indirect = {.address = addresses[i], .stride = strides[i]};
    if (!request.geometries.empty())
      request.mostCounts = commands.keep(std::span(mostCounts[i], request.geometries.size()));
  });
}

VkResult api::buildAccelerationStructures(Device& device, DeferredOperation* operation,
                                          std::span<const BuildInfo> infos, std::span<const RangeInfo* const> ranges) {
  std::vector<Request> requests(infos.begin(), infos.end());
  std::vector<std::vector<GeometryInfo>> geometries(infos.size());
  for (size_t i = 0; i < infos.size(); ++i) {
    requests[i].geometries = geometries[i] = geometriesOf(infos[i]);
    if (!geometries[i].empty()) requests[i].ranges = {ranges[i], geometries[i].size()};
  }
  BuildStructures{requests}.runOn(StructureWork(device));
  return completed(operation);
}

void api::getAccelerationStructureBuildSizes(Device&, VkAccelerationStructureBuildTypeKHR, const BuildInfo& info,
                                             const uint32_t* mostCounts,
                                             VkAccelerationStructureBuildSizesInfoKHR& sizes) {
  uint64_t primitives = 0;
  for (const uint32_t count : items(mostCounts, info.geometryCount)) primitives += count;
  sizes.accelerationStructureSize = rays::mostBytes(kindOf(info), primitives);
  sizes.buildScratchSize = sizes.updateScratchSize = kScratchBytes;
}

}  // namespace lanewise::vulkan
