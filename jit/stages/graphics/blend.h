// Blending, logic operations and write masks: from a shader's output to one sample of a colour attachment.
#pragma once

#include "jit/stages/graphics/fragment.h"
#include "jit/stages/graphics/pixel.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

/// `color` has the format's value type. `second` is the second source of blending, as floats.
void writeColor(const ColorKey& key, const Pixel& pixel, const Sample& sample, const Texel& color, const Texel& second);

}  // namespace lanewise::stages
