// Clips one primitive against the guard band, the near and far planes and the shader's clip distances. The viewport's
// sides need no clipping, since they act as a scissor.
#pragma once

#include <span>

#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {

struct ClipVertex {
  std::array<double, 4> position;
  std::array<double, 3> barycentrics;  ///< In the primitive that was shaded.
};

class Clipper {
 public:
  /// Each plane adds at most one vertex to a convex polygon.
  static constexpr size_t kCapacity = 3 + 6 + abi::kMaxDistances;

  /// `corners` are places in `vertices`.
  Clipper(const GeometryState& state, const Projection& viewport, const abi::ShadedVertices& vertices,
          std::span<const uint32_t> corners);

  /// What is left: nothing, or a point, a line or a convex polygon, as the primitive was.
  std::span<const ClipVertex> result() const { return {polygon_.data(), count_}; }

 private:
  template <typename Distance>
  void clip(const Distance& distanceOf);

  std::array<ClipVertex, kCapacity> polygon_;
  size_t count_;
  bool isClosed_;
};

}  // namespace lanewise::raster
