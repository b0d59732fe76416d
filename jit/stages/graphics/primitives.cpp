#include "jit/stages/graphics/primitives.h"

#include <algorithm>
#include <bit>

#include "jit/abi/graphics.h"

namespace lanewise::stages {

using ir::Stage;

unsigned fitWidth(const Linkage& linkage, Stage stage, unsigned wanted) {
  if (stage == Stage::TessellationControl)
    return std::max(wanted, std::bit_ceil(linkage.tessellation->patch.vertexCount));
  if (stage != Stage::Geometry) return wanted;
  return std::min(wanted, std::bit_floor(abi::kMaxMeshletVertices / std::max(linkage.geometry->mostVertices, 1U)));
}

}  // namespace lanewise::stages
