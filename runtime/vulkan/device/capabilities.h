// The tables that are generated from capabilities/ and vk.xml.
#pragma once

#include <bitset>
#include <optional>
#include <string_view>

#include "generated/api.h"

namespace lanewise::exec {
struct Settings;
}

namespace lanewise::vulkan {

/// What a command or an extension belongs to.
enum class Level : uint8_t { Global, Instance, PhysicalDevice, Device };

struct ExtensionInfo {
  VkExtensionProperties properties;
  Level level;
};

/// Indexed by Extension.
std::span<const ExtensionInfo> extensions();
using ExtensionSet = std::bitset<static_cast<size_t>(Extension::Count)>;

void listExtensions(Level level, const char* layerName, Enumeration<VkExtensionProperties>& listed);
/// Throws for a name that is not offered at this level.
ExtensionSet selectExtensions(Level level, std::span<const char* const> names);

struct EntryPoint {
  std::string_view name;
  PFN_vkVoidFunction function;
  Level level;
  std::optional<Extension> extension;
  uint32_t version = 0;  ///< Of core Vulkan, if no extension offers it.
};

/// Sorted by name. A name that several extensions offer has a row for each.
std::span<const EntryPoint> entryPoints();

struct Feature {
  const char* name;
  bool offered;
};

/// The members of a structure of features, in order. Empty for any other structure.
std::span<const Feature> featuresIn(VkStructureType type);
/// Leaves alone a structure that it does not know.
void fillProperties(VkBaseOutStructure& structure, const exec::Settings& settings);

}  // namespace lanewise::vulkan
