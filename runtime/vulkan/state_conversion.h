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
    input.attributes.at(given.location) = {static_cast<uint32_t>(given.format), given.binding, given.offset};
  }
}

/// There may be more of them than a pass can have attachments.
inline uint8_t bitsOf(std::span<const VkBool32> enables) {
  unsigned bits = 0;
  for (size_t i = 0; i < std::min<size_t>(enables.size(), abi::kMaxColorAttachments); ++i) bits |= enables[i] << i;
  return static_cast<uint8_t>(bits);
}

}  // namespace lanewise::vulkan
