// What ray tracing adds to a workload: acceleration structures, shader groups and binding tables.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <string>
#include <vector>

namespace lanewise::workload {

// Triangles or boxes, in a resource.
struct Geometry {
  VkGeometryTypeKHR type;
  VkGeometryFlagsKHR flags = 0;
  size_t resource = 0;
  VkFormat format = VK_FORMAT_R32G32B32_SFLOAT;  // Of a vertex.
  uint32_t stride = 0, vertexCount = 0, primitiveCount = 0;
  std::optional<size_t> indices;
};

// One instance, or a run of instances that differ only in their transforms.
struct Instances {
  size_t structure;
  VkAccelerationStructureInstanceKHR record;  // Without the structure's address.
  std::optional<size_t> transforms;           // A resource of VkTransformMatrixKHR, which replace that of `record`.
  uint32_t first = 0, count = 1;              // Among those.
};

struct Structure {
  std::string name;
  bool isTop = false;
  VkBuildAccelerationStructureFlagsKHR flags = 0;
  std::vector<Geometry> geometries;
  std::vector<Instances> instances;

  // Of a top level, its instances.
  uint64_t primitiveCount() const;
  // The resources that a build reads.
  std::vector<size_t> inputs() const;
};

// In the order in which vkCmdTraceRaysKHR takes its tables.
enum class GroupKind { RayGeneration, Miss, Hit, Callable };

struct ShaderGroup {
  std::string name;
  GroupKind kind = GroupKind::Hit;
  std::vector<uint32_t> stages;  // Among those of its pipeline.
};

struct BindingTable {
  struct Record {
    std::string group;
    std::optional<size_t> data;  // The resource whose initial content follows the group's handle.
  };

  std::string name;
  std::vector<Record> records;
};

struct RayState {
  VkPipelineCreateFlags flags = 0;
  uint32_t payloadBytes = 0, attributeBytes = 0, recursionDepth = 1;
  std::vector<size_t> libraries;
  std::vector<ShaderGroup> groups;
  std::vector<BindingTable> tables;

  bool isLibrary() const { return (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0; }
};

}  // namespace lanewise::workload
