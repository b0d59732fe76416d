#include "runtime/raster/geometry/clipper.h"

#include <cmath>
#include <utility>

#include "runtime/raster/edge.h"

namespace lanewise::raster {
namespace {

/// Always from the inside out, so that the two polygons on an edge cut it at the same point.
ClipVertex cut(const ClipVertex& inside, double insideDistance, const ClipVertex& outside, double outsideDistance) {
  const double t = insideDistance / (insideDistance - outsideDistance);
  const auto between = [t](double from, double to) { return from + t * (to - from); };
  ClipVertex vertex;
  std::ranges::transform(inside.position, outside.position, vertex.position.begin(), between);
  std::ranges::transform(inside.barycentrics, outside.barycentrics, vertex.barycentrics.begin(), between);
  return vertex;
}

}  // namespace

Clipper::Clipper(const GeometryState& state, const Projection& viewport, const abi::ShadedVertices& vertices,
                 std::span<const uint32_t> corners)
    : count_(corners.size()), isClosed_(corners.size() == 3) {
  for (size_t corner = 0; corner < corners.size(); ++corner) {
    polygon_[corner].barycentrics = {};
    polygon_[corner].barycentrics[corner] = 1;
    for (size_t axis = 0; axis < 4; ++axis) {
      polygon_[corner].position[axis] = vertices.outputs[axis][corners[corner]];
      if (!std::isfinite(polygon_[corner].position[axis])) count_ = 0;
    }
  }
  const auto distances = std::span(vertices.outputs).subspan(abi::kFirstDistance);
  for (const auto& cull : distances.subspan(state.shader->clipDistances, state.shader->cullDistances)) {
    if (std::ranges::all_of(corners, [&](uint32_t corner) { return cull[corner] < 0; })) count_ = 0;
  }

  const auto clipAxis = [&](size_t axis, double scale, double perW) {
    clip([&](const ClipVertex& vertex) { return vertex.position[axis] * scale + vertex.position[3] * perW; });
  };
  if (state.clipsDepth) {
    clipAxis(2, 1, state.nearScale());
    clipAxis(2, -1, 1);
  }
  for (size_t axis = 0; axis < 2; ++axis) {
    clipAxis(axis, viewport.scale[axis], double{viewport.offset[axis]} - kGuardBandLow);
    clipAxis(axis, -viewport.scale[axis], kGuardBandHigh - double{viewport.offset[axis]});
    if (corners.size() > 1) continue;
    clipAxis(axis, 1, 1);  // A point whose centre is outside the view volume is dropped whole.
    clipAxis(axis, -1, 1);
  }
  for (const auto& plane : distances.first(state.shader->clipDistances)) {
    clip([&](const ClipVertex& vertex) {
      double distance = 0;
      for (size_t corner = 0; corner < corners.size(); ++corner)
        distance += vertex.barycentrics[corner] * plane[corners[corner]];
      return distance;
    });
  }
  // Inside all planes w can still be 0, at the eye, from where the primitive is seen edge on.
  if (!std::ranges::all_of(result(), [](const ClipVertex& vertex) {
        return std::isnormal(float(vertex.position[3])) && vertex.position[3] > 0;
      }))
    count_ = 0;
}

template <typename Distance>
void Clipper::clip(const Distance& distanceOf) {
  std::array<double, kCapacity> distances;
  size_t inside = 0;
  for (size_t i = 0; i < count_; ++i) {
    distances[i] = distanceOf(polygon_[i]);
    inside += distances[i] >= 0 ? 1 : 0;
  }
  if (inside == 0) count_ = 0;
  if (inside == count_) return;

  const auto whole = polygon_;
  const size_t count = std::exchange(count_, 0);
  const auto keep = [&](const ClipVertex& vertex) {
    if (count_ < kCapacity) polygon_[count_++] = vertex;
  };
  for (size_t i = 0; i < count; ++i) {
    const size_t next = (i + 1) % count;
    if (distances[i] >= 0) keep(whole[i]);
    if ((next == 0 && !isClosed_) || (distances[i] >= 0) == (distances[next] >= 0)) continue;
    const auto [in, out] = distances[i] >= 0 ? std::pair(i, next) : std::pair(next, i);
    keep(cut(whole[in], distances[in], whole[out], distances[out]));
  }
}

}  // namespace lanewise::raster
