// What pipelines and dynamic-state commands share. Both write to one raster::DrawState.
#pragma once

#include <bit>

#include "runtime/raster/draw_state.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

using CopyState = void (*)(raster::DrawState& to, const raster::DrawState& from);

/// The function that copies the part of the state which a VkDynamicState stands for.
CopyState copierOf(VkDynamicState state);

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

abi::StencilOps stencilOpsOf(VkStencilOp fail, VkStencilOp pass, VkStencilOp depthFail, VkCompareOp compare);

}  // namespace lanewise::vulkan
