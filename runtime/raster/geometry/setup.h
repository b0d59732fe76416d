// Set-up of one primitive at a time, for all that simd/triangles.h leaves: points, lines, polygon modes, several
// viewports, and triangles that are large or need clipping.
#pragma once

#include "runtime/raster/geometry/meshlet.h"

namespace lanewise::raster {

/// Clips, culls and bins a primitive of the meshlet.
void setUpPrimitive(Meshlet& meshlet, uint32_t primitive, uint32_t corners);

/// What depth bias adds to a triangle.
float depthBiasOf(const GeometryState& state, const abi::Plane& depth, float greatestDepth);

}  // namespace lanewise::raster
