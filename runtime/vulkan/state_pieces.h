// raster::DrawState, cut into the pieces that can each be dynamic or not. To bind a pipeline, or to link a library into
// one, is to copy the pieces that it fixes.
#pragma once

#include <span>
#include <vector>

#include "generated/api.h"
#include "runtime/raster/draw_state.h"

namespace lanewise::vulkan {

/// The parts of a graphics pipeline, any of which a library may hold.
using Parts = VkGraphicsPipelineLibraryFlagsEXT;
inline constexpr Parts kVertexInput = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr Parts kPreRasterization = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr Parts kFragmentShader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr Parts kFragmentOutput = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

using CopyState = void (*)(raster::DrawState& to, const raster::DrawState& from);

/// The pieces of these parts that are not dynamic.
std::vector<CopyState> fixedPieces(Parts parts, std::span<const VkDynamicState> dynamic);

}  // namespace lanewise::vulkan
