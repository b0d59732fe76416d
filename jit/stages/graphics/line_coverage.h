// What stippling and smoothing take from the parallelogram that a line is rasterized as.
#pragma once

#include "jit/stages/graphics/pixel.h"

namespace lanewise::stages {

/// Whether the stipple pattern keeps a sample.
ir::Bool isInDash(const Pixel& pixel, ir::UInt sample);

/// About what share of the pixel a smooth line covers.
ir::Float smoothCoverage(const Pixel& pixel);

}  // namespace lanewise::stages
