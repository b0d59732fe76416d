// The state that a graphics pipeline or a library fixes: all that its parts own, but for what it leaves dynamic.
#pragma once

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

class FixedState {
 public:
  /// Adds these parts. A pointer to state that is dynamic, unused or of another part may be wild, and is never
  /// followed.
  void read(const VkGraphicsPipelineCreateInfo& info, Parts parts);
  /// Adds the parts of a library.
  void link(const FixedState& library) { add(library.values_, library.copies_); }

  /// Leaves all else as it is.
  void applyTo(raster::DrawState& live) const {
    for (const CopyState copy : copies_) copy(live, values_);
  }

 private:
  void add(const raster::DrawState& values, std::span<const CopyState> copies);

  raster::DrawState values_;
  std::vector<CopyState> copies_;
};

/// Gives the states that only a pipeline can set their defaults, which is what shader objects draw with.
void resetStateOfPipelines(raster::DrawState& live);

/// Whether the pre-rasterization part turns rasterization off for good.
bool alwaysDiscards(const VkGraphicsPipelineCreateInfo& info);

}  // namespace lanewise::vulkan
