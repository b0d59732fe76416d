#include "runtime/raster/geometry/input_check.h"

#include <fmt/core.h>

#include "jit/abi/format.h"
#include "jit/compiler/graphics.h"
#include "jit/ir/error.h"
#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {
namespace {

void checkTopology(const DrawState& state) {
  const bool drawsPatches = state.input.topology == Topology::PatchList;
  if (state.program->linkage().tessellation.has_value() == drawsPatches) return;
  throw ir::InputError(drawsPatches
                           ? "the topology is a list of patches, but the pipeline has no tessellation shaders"
                           : "the pipeline has tessellation shaders, but the topology is not a list of patches");
}

void checkAttributes(const stages::VertexKey& key) {
  for (size_t location = 0; location < key.attributes.size(); ++location) {
    const uint32_t format = key.attributes[location].format;
    if (format == 0 || abi::formatOf(format).isDefined()) continue;
    throw ir::InputError(
        fmt::format("the vertex attribute at location {} has VkFormat {}, which is not supported", location, format));
  }
}

}  // namespace

void checkVertexInput(const DrawState& state) {
  if (state.program->linkage().mesh) return;
  checkTopology(state);
  checkAttributes(vertexKeyOf(state));
}

}  // namespace lanewise::raster
