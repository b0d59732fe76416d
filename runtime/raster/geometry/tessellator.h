// Divides a patch's domain into points, and the triangles, lines or points between them.
#pragma once

#include <optional>
#include <vector>

#include "jit/abi/primitive_stages.h"
#include "jit/ir/shader.h"

namespace lanewise::raster {

/// Coordinates are multiples of 2^-24, so 1 - x is exact, and every side of the domain is divided symmetrically.
struct DomainMesh {
  std::vector<float> u;
  std::vector<float> v;
  std::vector<uint32_t> corners;  ///< Numbers of points, `cornersOf(modes)` for each primitive.
};

inline uint32_t cornersOf(const ir::TessellationModes& modes) {
  return modes.pointMode ? 1 : modes.domain == ir::Domain::Isolines ? 2 : 3;
}

class Tessellator {
 public:
  void setModes(const ir::TessellationModes& modes, bool lowerLeftOrigin);
  /// The mesh is empty for a discarded patch. It lasts until the next call, which reuses it if it can.
  const DomainMesh& divide(const abi::TessellationLevels& levels);

 private:
  ir::TessellationModes modes_;
  bool lowerLeftOrigin_ = false;
  std::optional<abi::TessellationLevels> levels_;  ///< Of the mesh, after clamping.
  DomainMesh mesh_;
  DomainMesh discarded_;
};

}  // namespace lanewise::raster
