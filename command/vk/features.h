// What a physical device offers, by name, and which of it to enable.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "command/registry/registry.h"
#include "command/workload/workload.h"

namespace lanewise::vk {

// Every core feature is enabled where it exists, as most applications do. Those that change results or cost time,
// and everything from an extension, are enabled only on request.
class Features {
 public:
  explicit Features(VkPhysicalDevice physical);

  // Throws workload::Unsupported if the device cannot meet it.
  void require(const workload::Requirement& requirement);

  bool offers(std::string_view name) const { return offered_.contains(name); }
  std::vector<const char*> enabledExtensions() const;
  const void* enabledChain();

  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceTransformFeedbackPropertiesEXT feedback{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT};
  VkPhysicalDeviceAccelerationStructurePropertiesKHR structures{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR};
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
  VkPhysicalDeviceMeshShaderPropertiesEXT meshes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT};

 private:
  // A feature or property structure whose layout only the registry knows.
  struct Struct {
    const registry::FlagStruct* row;
    std::vector<uint64_t> storage;

    VkBaseOutStructure* header() { return reinterpret_cast<VkBaseOutStructure*>(storage.data()); }
    VkBool32& operator[](const registry::Flag& flag) {
      return reinterpret_cast<VkBool32*>(storage.data())[flag.offset / sizeof(VkBool32)];
    }
  };

  void queryExtensions(VkPhysicalDevice physical);
  void queryProperties(VkPhysicalDevice physical);
  std::vector<Struct> chain(std::span<const registry::FlagStruct> table) const;
  void offerFlags(std::vector<Struct>& structs);
  void enableExtension(std::string_view name);

  uint32_t version_ = 0;
  std::set<std::string, std::less<>> offered_, requested_;
  // Only those that the device's version does not include, and that must therefore be enabled by name.
  std::set<std::string, std::less<>> extensions_, enabledExtensions_;
  std::vector<Struct> features_;
};

}  // namespace lanewise::vk
