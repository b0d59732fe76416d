// A workload's acceleration structures on a device, and which of them are built.
#pragma once

#include "command/vk/storage.h"

namespace lanewise::vk {

class Structures {
 public:
  Structures(Device& device, const workload::Workload& workload, std::span<const Storage> storage);

  VkAccelerationStructureKHR handle(size_t index) const { return all_[index].handle; }

  // Starts a run. A structure that no command builds would come out the same again, so it stays built.
  void reset();
  // The builds that the command depends on and that have not been made, in order.
  std::vector<workload::Build> missingFor(const workload::Command& command) const;
  // The structure's inputs must be in buffers, and no render pass may be open.
  void record(const workload::Build& build);

 private:
  struct Made {
    VkAccelerationStructureKHR handle = VK_NULL_HANDLE;
    std::vector<VkAccelerationStructureGeometryKHR> geometries;
    std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
    Addressable scratch, instances;
    bool isBuilt = false;
    bool isCurrent = false;  // None of its bottom levels has been built since.
  };

  void add(const workload::Structure& structure);
  VkAccelerationStructureGeometryKHR describe(const workload::Geometry& geometry) const;
  Addressable uploadInstances(const workload::Structure& structure);
  VkAccelerationStructureBuildGeometryInfoKHR buildInfo(size_t index) const;
  void copyTransforms(size_t index);
  void addMissing(size_t index, bool withItself, std::vector<workload::Build>& builds) const;
  void forgetInstancesOf(size_t index);

  Device& device_;
  const workload::Workload& workload_;
  std::span<const Storage> storage_;
  std::vector<Made> all_;
};

}  // namespace lanewise::vk
