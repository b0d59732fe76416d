// The arithmetic of set-up. It is written once for a float and for a vector of them, so a triangle gets the same bits
// whichever path it takes.
#pragma once

#include <limits>

#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {

/// Vector set-up leaves a vertex that may need clipping with this for its x, and for its y the planes that it is
/// outside.
inline constexpr int32_t kNeedsClipping = std::numeric_limits<int32_t>::min();

template <typename Int, typename Float>
struct WindowVertexOf {
  Int x;
  Int y;
  Float depth;
  Float inverseW;
};
using WindowVertex = WindowVertexOf<int32_t, float>;

/// x and y are in sub-pixels, not yet rounded.
template <typename Float>
[[gnu::always_inline]] inline WindowVertexOf<Float, Float> project(const Projection& viewport, Float x, Float y,
                                                                   Float z, Float w) {
  const Float inverseW = Float(1.0F) / w;
  return {x * inverseW * viewport.scale[0] + viewport.offset[0], y * inverseW * viewport.scale[1] + viewport.offset[1],
          z / w * viewport.scale[2] + viewport.offset[2], inverseW};
}

/// A triangle's two sides from its first corner, over twice its area.
template <typename Float>
struct Gradients {
  [[gnu::always_inline]] Gradients(Float x1, Float y1, Float x2, Float y2, Float doubleArea) {
    const Float inverse = Float(1.0F) / doubleArea;
    secondPerX = y2 * inverse;
    secondPerY = -x2 * inverse;
    thirdPerX = -y1 * inverse;
    thirdPerY = x1 * inverse;
  }

  [[gnu::always_inline]] abi::PlaneOf<Float> planeThrough(Float first, Float second, Float third) const {
    return {first, (second - first) * secondPerX + (third - first) * thirdPerX,
            (second - first) * secondPerY + (third - first) * thirdPerY};
  }

  /// Of the barycentric coordinates of the second and third corners.
  Float secondPerX;
  Float secondPerY;
  Float thirdPerX;
  Float thirdPerY;
};

/// The pixels that have a sample within a box of sub-pixels, short of its right and bottom sides.
template <typename Int>
[[gnu::always_inline]] inline BoxOf<Int> pixelsSampling(const BoxOf<Int>& box, int32_t inset) {
  return {(box.left + (inset - 1)) >> abi::kSubPixelBits, (box.top + (inset - 1)) >> abi::kSubPixelBits,
          (box.right - (inset + 1)) >> abi::kSubPixelBits, (box.bottom - (inset + 1)) >> abi::kSubPixelBits};
}

}  // namespace lanewise::raster
