// A pipeline of a workload: its stages, what it binds, what it draws into, and its fixed-function state.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "command/calls/descriptor_types.h"
#include "command/shader/source.h"
#include "command/workload/rays.h"

namespace lanewise::workload {

struct ShaderStage {
  static constexpr uint32_t kSmallestSubgroup = UINT32_MAX - 1, kLargestSubgroup = UINT32_MAX;

  size_t shader = 0;
  shader::Stage stage = shader::Stage::Compute;
  std::string entryPoint = "main";
  std::map<uint32_t, uint32_t> specialization;
  VkPipelineShaderStageCreateFlags subgroupFlags = 0;
  uint32_t subgroupSize = 0;  // 0 leaves it to the driver.

  VkShaderStageFlagBits bit() const { return static_cast<VkShaderStageFlagBits>(1 << int(stage)); }
};

// With no resource, sampler or structure, it is a null descriptor.
struct Descriptor {
  std::optional<size_t> resource, sampler;
  VkDeviceSize offset = 0, range = VK_WHOLE_SIZE;
  uint32_t dynamicOffset = 0, baseLevel = 0;
  std::optional<size_t> structure;
};

using calls::isDynamic;

struct Binding {
  VkDescriptorType type;
  std::vector<Descriptor> descriptors;
  bool readOnly = false;   // Every shader of the pipeline that uses it declares so.
  bool isMutable = false;  // The layout leaves its type open.

  bool isImage() const {
    return type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  }
  bool hasWritableType() const {
    return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  }
  bool mayBeWritten() const { return hasWritableType() && !readOnly; }
};

struct Attachment {
  size_t resource;
  uint32_t level = 0;
  bool operator==(const Attachment&) const = default;
};

// The keys are locations and input attachment indices.
struct Targets {
  uint32_t width = 250, height = 250, layers = 1;
  uint32_t viewMask = 0;  // Not 0 for multiview.
  std::map<uint32_t, Attachment> colors, resolves, inputs;
  std::optional<Attachment> depthStencil;

  uint32_t attachmentLayers() const { return std::max<uint32_t>(layers, std::bit_width(viewMask)); }
  bool operator==(const Targets&) const = default;
};

struct GraphicsState {
  VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                .lineWidth = 1};
  VkPipelineDepthStencilStateCreateInfo depthStencil{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS,
      .front = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = 0xff, .writeMask = 0xff},
      .back = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = 0xff, .writeMask = 0xff}};
  VkPipelineColorBlendAttachmentState blend{
      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf};
  std::array<float, 4> blendConstants{};
  std::optional<VkLogicOp> logicOp;
  // By index. One that is left out covers the framebuffer.
  std::map<uint32_t, VkViewport> viewports;
  std::map<uint32_t, VkRect2D> scissors;
  uint32_t patchControlPoints = 3;
  bool primitiveRestart = false, alphaToCoverage = false;

  // Each of these needs an extension unless it is left as it is.
  VkPipelineRasterizationLineStateCreateInfoEXT lines{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
  std::optional<bool> depthClip;
  bool depthFromMinusOne = false, lastVertexProvokes = false;
  std::set<uint32_t> unwrittenColors;  // Locations.

  uint32_t viewportCount() const {
    const auto lastIndex = [](const auto& items) { return items.empty() ? 0 : items.rbegin()->first; };
    return 1 + std::max(lastIndex(viewports), lastIndex(scissors));
  }
  bool setsLineState() const {
    return lines.lineRasterizationMode != VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT || lines.stippledLineEnable;
  }
};

struct Pipeline {
  using Slot = std::pair<uint32_t, uint32_t>;  // Descriptor set and binding.

  std::string name;
  bool graphics = false;
  std::vector<ShaderStage> stages;
  std::map<Slot, Binding> bindings;
  std::optional<size_t> pushConstants;
  Targets targets;
  GraphicsState state;
  std::map<uint32_t, size_t> feedback;  // The resource of each transform feedback binding.
  bool pushesLastSet = false;
  std::optional<RayState> rays;  // Only a ray-tracing pipeline has it.
  // What the shaders need of the device's limits, where that is known.
  std::array<uint32_t, 3> workgroupSize{};
  uint64_t sharedBytes = 0;
  uint32_t varyingLocations = 0, distances = 0;

  bool has(shader::Stage stage) const { return std::ranges::count(stages, stage, &ShaderStage::stage) > 0; }
};

}  // namespace lanewise::workload
