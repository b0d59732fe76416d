// The blend modes of PDF and SVG, as VK_EXT_blend_operation_advanced defines them.
#pragma once

#include <array>

#include "jit/abi/graphics_state.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

using Rgba = std::array<ir::Float, 4>;

/// The operation of `blend.color` is an advanced one. The destination's format may have rounded it by `rounding`.
Rgba blendAdvanced(const abi::Blend& blend, const Rgba& source, const Rgba& destination, float rounding);

}  // namespace lanewise::stages
