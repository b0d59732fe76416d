// The parallelogram that a line covers, as an abi::Primitive's corners. It has no area if the line covers nothing.
#pragma once

#include "jit/abi/graphics.h"

namespace lanewise::raster {

std::array<abi::Point, 3> rectangularLine(abi::Point from, abi::Point to, float width);

/// Holds the centres of the pixels that the diamond-exit rule gives.
std::array<abi::Point, 3> bresenhamLine(abi::Point from, abi::Point to, float width);

}  // namespace lanewise::raster
