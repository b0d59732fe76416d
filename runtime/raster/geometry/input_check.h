// Refuses vertex input that the shaders cannot take.
#pragma once

#include "runtime/raster/draw_state.h"

namespace lanewise::raster {

/// The state has a program. Throws an ir::InputError that names the cause.
void checkVertexInput(const DrawState& state);

}  // namespace lanewise::raster
