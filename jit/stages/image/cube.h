// Cube maps: from a direction to a place on a face, and across the edges between faces.
#pragma once

#include "jit/stages/image/view.h"

namespace lanewise::stages {

using Vector3 = std::array<ir::Float, 3>;

/// The face that a direction points at, by the table in the specification's "Cube Map Face Selection".
class CubeFace {
 public:
  explicit CubeFace(const Vector3& direction);

  ir::UInt index() const;
  /// From 0 to 1 across the face.
  std::array<ir::Float, 2> coordinates() const;
  /// How fast the coordinates change, given how fast the direction does.
  std::array<ir::Float, 2> derivatives(const Vector3& change) const;

 private:
  /// Along the face's s and t, and along its outward normal.
  Vector3 toFaceAxes(const Vector3& vector) const;

  ir::Bool alongY_;
  ir::Bool alongZ_;
  ir::Bool negative_;
  Vector3 onFace_;
};

/// Whether a texel is one step past an edge of its face, along one axis.
struct EdgeCrossing {
  bool upward;  ///< The only way in which it can be.
  ir::Bool happens;
};

/// Where a texel is, given the nearest one on its own face. Slices are faces. Past a corner, it is one of the three
/// texels that meet there.
TexelPlace acrossCubeEdge(const TexelPlace& nearest, const std::array<EdgeCrossing, 2>& crossings, ir::UInt size);

}  // namespace lanewise::stages
