// The edge functions that decide coverage. They are exact, so two primitives that share an edge share out its samples.
#pragma once

#include "jit/abi/graphics.h"
#include "target/cpu.h"

namespace lanewise::raster {

/// Corners stay within these window coordinates, which keeps an edge's change across a tile below 2^30.
inline constexpr int32_t kGuardBandLow = -8192 * abi::kSubPixels;
inline constexpr int32_t kGuardBandHigh = 24576 * abi::kSubPixels;

/// To nearest even, as vectors do it.
inline int32_t roundToInt(float value) { return target::roundToInt(value); }

/// Twice the area, positive for corners that go clockwise on the screen.
inline int64_t doubleArea(abi::Point a, abi::Point b, abi::Point c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{c.x - a.x} * (b.y - a.y);
}

struct Edge {
  Edge() = default;
  Edge(abi::Point from, abi::Point to) : start(from), perX(from.y - to.y), perY(to.x - from.x) {}

  /// Negative outside. A point on the edge is inside only if that is a left or a top edge.
  int64_t at(int32_t x, int32_t y) const {
    const bool isTopOrLeft = 2 * perX + int32_t{perY > 0} > 0;
    return int64_t{perX} * (x - start.x) + int64_t{perY} * (y - start.y) - int64_t{!isTopOrLeft};
  }

  abi::Point start;
  int32_t perX = 0;
  int32_t perY = 0;
};

inline abi::Point fourthCorner(const abi::Primitive& primitive) {
  const auto& [a, b, c] = primitive.corners;
  return {b.x + c.x - a.x, b.y + c.y - a.y};
}

template <size_t kCount>
[[gnu::always_inline]] inline std::array<Edge, kCount> edgesOf(const abi::Primitive& primitive) {
  const auto& [a, b, c] = primitive.corners;
  if constexpr (kCount == 3) {
    return {Edge(a, b), Edge(b, c), Edge(c, a)};
  } else {
    return {Edge(a, b), Edge(b, fourthCorner(primitive)), Edge(fourthCorner(primitive), c), Edge(c, a)};
  }
}

}  // namespace lanewise::raster
