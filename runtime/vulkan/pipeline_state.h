// Reads the fixed-function state of a graphics pipeline's create info.
#pragma once

#include "runtime/vulkan/state_pieces.h"

namespace lanewise::vulkan {

std::span<const VkDynamicState> dynamicStatesOf(const VkGraphicsPipelineCreateInfo& info);

/// Whether the pre-rasterization part turns rasterization off for good.
bool alwaysDiscards(const VkGraphicsPipelineCreateInfo& info);

/// A pointer to state that is dynamic, unused or of another part may be wild, and is never followed.
raster::DrawState readState(const VkGraphicsPipelineCreateInfo& info, Parts parts);

}  // namespace lanewise::vulkan
