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

/// The texel at (x, y) of a face, where each may be one step outside it. The result's slice is a face. Past a corner,
/// it is one of the three texels that meet there.
TexelPlace acrossCubeEdge(ir::Int x, ir::Int y, ir::UInt face, ir::UInt size);

}  // namespace lanewise::stages
