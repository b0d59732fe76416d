// The depth bounds, stencil and depth tests of one sample.
#pragma once

#include "jit/stages/graphics/fragment.h"
#include "jit/stages/graphics/pixel.h"

namespace lanewise::stages {

/// Updates the tile, and gives whether the sample is still covered. `reference` replaces the stencil reference unless
/// it is null.
ir::Bool testDepthAndStencil(const DepthStencilKey& key, const Pixel& pixel, const Sample& sample, ir::Float depth,
                             ir::Value reference);

}  // namespace lanewise::stages
