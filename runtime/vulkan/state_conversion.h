// Turns Vulkan's descriptions of state into the rasterizer's, for pipelines and dynamic-state commands alike.
#pragma once

#include <bit>

#include "runtime/raster/draw_state.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

/// The rasterizer's enumerators have Vulkan's values.
template <typename To, typename From>
void convert(To& field, From value) {
  field = static_cast<To>(value);
}

/// Its viewports and rectangles have Vulkan's layout.
template <typename To, typename From>
void setRange(std::array<To, raster::kMaxViewports>& fields, uint32_t first, std::span<const From> values) {
  for (const From& value : values) fields.at(first++) = std::bit_cast<To>(value);
}

inline abi::StencilOps stencilOpsOf(VkStencilOp fail, VkStencilOp pass, VkStencilOp depthFail, VkCompareOp compare) {
  return {static_cast<abi::StencilOp>(fail), static_cast<abi::StencilOp>(pass), static_cast<abi::StencilOp>(depthFail),
          static_cast<abi::Comparison>(compare)};
}

/// From a pipeline's rasterization state, or from the command's structure.
template <typename Info>
raster::DepthBias depthBiasOf(const Info& info) {
  raster::DepthBias bias{false, info.depthBiasConstantFactor, info.depthBiasClamp, info.depthBiasSlopeFactor};
  if (const auto* representation = find<VkDepthBiasRepresentationInfoEXT>(info.pNext)) {
    convert(bias.unit, representation->depthBiasRepresentation);
    convert(bias.isExact, representation->depthBiasExact);
  }
  return bias;
}

template <typename Description>
void setEquations(abi::Blend& blend, const Description& given) {
  const auto equationOf = [](VkBlendFactor source, VkBlendFactor destination, VkBlendOp op) {
    return abi::BlendEquation{static_cast<abi::BlendFactor>(source), static_cast<abi::BlendFactor>(destination),
                              static_cast<abi::BlendOp>(op)};
  };
  blend.color = equationOf(given.srcColorBlendFactor, given.dstColorBlendFactor, given.colorBlendOp);
  blend.alpha = equationOf(given.srcAlphaBlendFactor, given.dstAlphaBlendFactor, given.alphaBlendOp);
}

/// The channels of a format whose channels have 64 bits, or 0.
constexpr uint32_t wideChannelsOf(VkFormat format) {
  const bool isWide = format >= VK_FORMAT_R64_UINT && format <= VK_FORMAT_R64G64B64A64_SFLOAT;
  return isWide ? (format - VK_FORMAT_R64_UINT) / 3 + 1 : 0;
}

/// A shader takes a 64-bit input as two words, and is never given a converted or a missing channel of one. So such
/// an attribute is fetched as words, four to a location.
inline void setAttribute(raster::InputState& input, uint32_t location, VkFormat format, uint32_t binding,
                         uint32_t offset) {
  const auto wordsOf = [](uint32_t channels) -> uint32_t {
    return channels == 1 ? VK_FORMAT_R32G32_UINT : VK_FORMAT_R32G32B32A32_UINT;
  };
  const uint32_t wide = wideChannelsOf(format);
  input.attributes.at(location) = {wide != 0 ? wordsOf(wide) : static_cast<uint32_t>(format), binding, offset};
  if (wide > 2 && location + 1 < input.attributes.size() && input.attributes[location + 1].format == 0) {
    input.attributes[location + 1] = {wordsOf(wide - 2), binding, offset + 16};
  }
}

/// The buffers stay as they are.
template <typename Binding, typename Attribute>
void setVertexInput(raster::InputState& input, std::span<Binding> bindings, std::span<Attribute> attributes) {
  for (const Binding& given : bindings) {
    raster::VertexBinding& binding = input.bindings.at(given.binding);
    binding.stride = given.stride;
    binding.perInstance = given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE;
    if constexpr (requires { given.divisor; }) binding.divisor = given.divisor;
  }
  input.attributes = {};
  for (const Attribute& given : attributes) {
    setAttribute(input, given.location, given.format, given.binding, given.offset);
  }
}

/// There may be more of them than a pass can have attachments.
inline uint8_t bitsOf(std::span<const VkBool32> enables) {
  unsigned bits = 0;
  for (size_t i = 0; i < std::min<size_t>(enables.size(), abi::kMaxColorAttachments); ++i) bits |= enables[i] << i;
  return static_cast<uint8_t>(bits);
}

}  // namespace lanewise::vulkan
