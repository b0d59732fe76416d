// The parallelogram that a line covers, as an abi::Primitive's corners. It has no area if the line covers nothing.
#pragma once

#include "jit/abi/graphics.h"

namespace lanewise::raster {

/// `margin` pixels are added on all four sides.
std::array<abi::Point, 3> rectangularLine(abi::Point from, abi::Point to, float width, float margin);

/// Holds the centres of the pixels that the diamond-exit rule gives.
std::array<abi::Point, 3> bresenhamLine(abi::Point from, abi::Point to, float width);

/// For a line with the given corners. A Bresenham line is measured in columns or rows, and others along their axis.
abi::LineMeasures measureLine(abi::Point from, abi::Point to, const std::array<abi::Point, 3>& corners,
                              bool isBresenham);

}  // namespace lanewise::raster
