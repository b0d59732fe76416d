#include "command/vk/features.h"

#include <fmt/format.h>

#include <ranges>

namespace lanewise::vk {
namespace {

constexpr std::string_view kOnlyOnRequest[] = {"robustBufferAccess",
                                               "robustImageAccess",
                                               "robustBufferAccess2",
                                               "robustImageAccess2",
                                               "protectedMemory",
                                               "bufferDeviceAddressCaptureReplay",
                                               "bufferDeviceAddressMultiDevice",
                                               "accelerationStructureCaptureReplay",
                                               "rayTracingPipelineShaderGroupHandleCaptureReplay",
                                               "rayTracingPipelineShaderGroupHandleCaptureReplayMixed",
                                               "primitiveFragmentShadingRateMeshShader"};

// Promoted extensions that became optional features, so that a device's version does not imply them.
constexpr std::string_view kOptionalInCore[] = {
    "VK_KHR_shader_draw_parameters", "VK_KHR_draw_indirect_count",          "VK_KHR_sampler_mirror_clamp_to_edge",
    "VK_EXT_descriptor_indexing",    "VK_EXT_sampler_filter_minmax",        "VK_EXT_shader_viewport_index_layer",
    "VK_EXT_4444_formats",           "VK_EXT_texture_compression_astc_hdr", "VK_EXT_ycbcr_2plane_444_formats"};

// In the order of their bits.
constexpr std::string_view kSubgroupOperations[] = {
    "BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD"};

}  // namespace

Features::Features(VkPhysicalDevice physical) {
  vkGetPhysicalDeviceProperties(physical, &properties);
  const uint32_t minor = std::min(VK_API_VERSION_MINOR(properties.apiVersion), 3u);
  if (minor == 0) throw workload::Unsupported("Vulkan 1.1");
  version_ = VK_MAKE_API_VERSION(0, 1, minor, 0);
  for (uint32_t i = 0; i <= minor; ++i) offered_.insert(fmt::format("VK_VERSION_1_{}", i));
  queryExtensions(physical);
  features_ = chain(registry::featureStructs());
  vkGetPhysicalDeviceFeatures2(physical, reinterpret_cast<VkPhysicalDeviceFeatures2*>(features_[0].header()));
  offerFlags(features_);
  queryProperties(physical);
}

void Features::queryExtensions(VkPhysicalDevice physical) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> listed(count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, listed.data());
  for (const VkExtensionProperties& extension : listed) extensions_.insert(extension.extensionName);
  offered_.insert(extensions_.begin(), extensions_.end());
  for (const registry::Extension& extension : registry::deviceExtensions()) {
    if (extension.coreVersion > version_ || std::ranges::count(kOptionalInCore, extension.name) > 0) continue;
    offered_.emplace(extension.name);
    extensions_.erase(std::string(extension.name));
  }
}

void Features::queryProperties(VkPhysicalDevice physical) {
  std::vector<Struct> structs = chain(registry::propertyStructs());
  vkGetPhysicalDeviceProperties2(physical, reinterpret_cast<VkPhysicalDeviceProperties2*>(structs[0].header()));
  offerFlags(structs);

  const auto query = [&](void* next) {
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, next};
    vkGetPhysicalDeviceProperties2(physical, &head);
  };
  query(&subgroups);
  if (offers(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) query(&driver);
  if (offers(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) query(&subgroupSizes);
  if (offers(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) query(&feedback);
  if (offers(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME)) query(&structures);
  if (offers(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME)) query(&rays);
  if (offers(VK_EXT_MESH_SHADER_EXTENSION_NAME)) query(&meshes);
  for (size_t bit = 0; bit < std::size(kSubgroupOperations); ++bit) {
    if (subgroups.supportedOperations >> bit & 1)
      offered_.insert(fmt::format("VK_SUBGROUP_FEATURE_{}_BIT", kSubgroupOperations[bit]));
  }
  for (size_t bit = 0; bit < std::size(shader::kStageRows); ++bit) {
    if (subgroups.supportedStages >> bit & 1) {
      offered_.insert(fmt::format("subgroups in {} shaders", shader::stageName(static_cast<shader::Stage>(bit))));
    }
  }
}

std::vector<Features::Struct> Features::chain(std::span<const registry::FlagStruct> table) const {
  std::vector<Struct> structs;
  for (const registry::FlagStruct& row : table) {
    // From 1.2 on, one structure for each version holds the promoted members. The two forms may not be mixed.
    const bool perVersion = row.type >= VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES &&
                            row.type <= VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES;
    const bool usable = row.coreVersion <= version_ ? structs.empty() || perVersion || version_ < VK_API_VERSION_1_2
                                                    : extensions_.contains(row.extension);
    if (!usable) continue;
    Struct next{&row, std::vector<uint64_t>(row.size / sizeof(uint64_t))};
    next.header()->sType = row.type;
    if (!structs.empty()) structs.back().header()->pNext = next.header();
    structs.push_back(std::move(next));
  }
  return structs;
}

void Features::offerFlags(std::vector<Struct>& structs) {
  for (Struct& holder : structs) {
    for (const registry::Flag& flag : holder.row->flags) {
      if (holder[flag]) offered_.emplace(flag.name);
    }
  }
}

void Features::enableExtension(std::string_view name) {
  if (!extensions_.contains(name) || !enabledExtensions_.emplace(name).second) return;
  if (const registry::Extension* extension = registry::find(registry::deviceExtensions(), name)) {
    for (const std::string_view dependency : extension->dependencies) enableExtension(dependency);
  }
}

void Features::require(const workload::Requirement& requirement) {
  bool met = requirement.optional;
  for (const std::string& name : requirement.anyOf) {
    if (!offers(name)) continue;
    met = true;
    requested_.insert(name);
    // Vulkan allows the second only with the first.
    if (name == "robustBufferAccess2") requested_.insert("robustBufferAccess");
    enableExtension(name);
    const auto holder = std::ranges::find_if(features_, [&](Struct& candidate) {
      const auto* flag = registry::find<registry::Flag>(candidate.row->flags, name);
      return flag && candidate[*flag];
    });
    if (holder != features_.end()) enableExtension(holder->row->extension);
  }
  if (met) return;
  if (requirement.anyOf.empty()) throw workload::Unsupported(requirement.reason + ", which Vulkan 1.4 does not define");
  const std::string reason = requirement.reason.empty() ? "" : fmt::format(" (for {})", requirement.reason);
  throw workload::Unsupported(fmt::format("{}{}", fmt::join(requirement.anyOf, " or "), reason));
}

std::vector<const char*> Features::enabledExtensions() const {
  std::vector<const char*> names;
  names.reserve(enabledExtensions_.size());
  for (const std::string& name : enabledExtensions_) names.push_back(name.c_str());
  return names;
}

const void* Features::enabledChain() {
  VkBaseOutStructure* next = nullptr;
  for (auto& holder : std::views::reverse(features_)) {
    if (holder.row->coreVersion > version_ && !enabledExtensions_.contains(holder.row->extension)) continue;
    for (const registry::Flag& flag : holder.row->flags) {
      if (std::ranges::count(kOnlyOnRequest, flag.name) > 0 && !requested_.contains(flag.name)) holder[flag] = VK_FALSE;
    }
    holder.header()->pNext = next;
    next = holder.header();
  }
  return next;
}

}  // namespace lanewise::vk
