#include "command/calls/builds.h"

namespace lanewise::calls {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;

void walkGeometries(Copier& copier, std::span<VkAccelerationStructureGeometryKHR> geometries) {
  for (VkAccelerationStructureGeometryKHR& geometry : geometries) {
    copier.chain(geometry.pNext);
    copier.chain(geometry.geometry.triangles.pNext);  // Each member of the union starts with its type and its chain.
  }
}

// `perGeometry` has an array for each build, with an element for each of its geometries.
template <class Element>
void walkInfos(Copier& copier, uint32_t count, const BuildInfo*& infos, const Element* const*& perGeometry) {
  const std::span<BuildInfo> builds = copier.array(infos, count);
  const std::span<const Element*> arrays = copier.array(perGeometry, builds.size());
  for (size_t i = 0; i < builds.size(); ++i) {
    BuildInfo& build = builds[i];
    copier.chain(build.pNext);
    walkGeometries(copier, copier.array(build.pGeometries, build.geometryCount));
    for (auto& geometry : copier.array(build.ppGeometries, build.geometryCount))
      walkGeometries(copier, copier.array(geometry, 1));
    if (!arrays.empty()) copier.array(arrays[i], build.geometryCount);
    for (VkAccelerationStructureKHR* structure : {&build.srcAccelerationStructure, &build.dstAccelerationStructure})
      copier.handle(typeOf(*structure), static_cast<void*>(structure));
  }
}

}  // namespace

void walkBuilds(Copier& copier, CmdBuildAccelerationStructuresKHR& command) {
  walkInfos(copier, command.infoCount, command.pInfos, command.ppBuildRangeInfos);
}

void walkBuilds(Copier& copier, CmdBuildAccelerationStructuresIndirectKHR& command) {
  walkInfos(copier, command.infoCount, command.pInfos, command.ppMaxPrimitiveCounts);
  copier.array(command.pIndirectDeviceAddresses, command.infoCount);
  copier.array(command.pIndirectStrides, command.infoCount);
}

}  // namespace lanewise::calls
