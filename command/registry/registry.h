// What vk.xml says of formats, features, extensions and SPIR-V's needs. generate.py writes the tables.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::registry {

constexpr uint32_t kNeverCore = UINT32_MAX;

struct Format {
  std::string_view name;  // Without "VK_FORMAT_".
  VkFormat format;
  uint32_t blockBytes, blockWidth, blockHeight;
  uint32_t spirvFormat;  // 0, which is Unknown, if a shader cannot name it.
};

struct Extension {
  std::string_view name;
  uint32_t coreVersion;
  std::vector<std::string_view> dependencies;
};

struct Flag {
  std::string_view name;
  size_t offset;
};

// A feature or property structure, and its VkBool32 members.
struct FlagStruct {
  VkStructureType type;
  size_t size;
  uint32_t coreVersion;
  std::string_view extension;  // Empty for a structure that only core Vulkan has.
  std::vector<Flag> flags;
};

// A SPIR-V capability or extension. Any one of the versions, extensions, features or properties allows it.
struct SpirvNeed {
  std::string_view name;
  uint32_t capability;
  std::vector<std::string_view> anyOf;
};

std::span<const Format> formats();
std::span<const Extension> deviceExtensions();
std::span<const FlagStruct> featureStructs();  // VkPhysicalDeviceFeatures2 is first, then the other core ones.
std::span<const FlagStruct> propertyStructs();
std::span<const SpirvNeed> spirvCapabilities();
std::span<const SpirvNeed> spirvExtensions();
std::string_view resultName(VkResult result);

template <class Row>
const Row* find(std::span<const Row> table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &Row::name);
  return row == table.end() ? nullptr : &*row;
}

}  // namespace lanewise::registry
