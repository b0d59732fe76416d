// The counts and the indices of task and mesh shaders.
#include <fmt/core.h>

#include "jit/abi/mesh.h"
#include "jit/frontend/checks/checks.h"
#include "jit/frontend/checks/reporter.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/ir/varyings.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::UInt;

/// What OpSetMeshOutputsEXT has set. The first invocation gives it, and no other runs ahead of that one.
UInt countOf(ir::Builder& b, bool ofPrimitives) {
  return {b, b.emit(ir::Op::LoadOutput, ir::Type::I32, {b.i32(0)}, ir::kCountSlot + (ofPrimitives ? 1 : 0))};
}

Bool isFirstInvocation(ir::Builder& b) { return UInt(b, emitBuiltIn(b, {ir::BuiltIn::LocalInvocationIndex})) == 0; }

}  // namespace

void checkMeshGrid(Context& context, const ir::Values& grid) {
  ir::Builder& b = context.b;
  Bool isTooLarge(b, b.boolean(false));
  UInt groups(b, b.i64(1));
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    isTooLarge |= UInt(b, grid[axis]) > abi::kMaxMeshGrid[axis];
    groups = groups * UInt(b, grid[axis]).resize(ir::Type::I64);
  }
  reportIf(context, (isTooLarge | (groups > abi::kMaxMeshGroups)) & isFirstInvocation(b),
           "out of bounds: it launches (%u, %u, %u) mesh workgroups, which is beyond the device's limits", grid);
}

void checkMeshCounts(Context& context, const ir::Values& counts) {
  ir::Builder& b = context.b;
  const uint32_t vertices = context.shader.outputVertices;
  const uint32_t primitives = context.shader.outputPrimitives;
  reportIf(context, ((UInt(b, counts[0]) > vertices) | (UInt(b, counts[1]) > primitives)) & isFirstInvocation(b),
           fmt::format("out of bounds: it sets %u vertices and %u primitives, but declares at most {} and {}", vertices,
                       primitives),
           counts);
}

void checkMeshElement(Context& context, UInt element, bool isPrimitive) {
  const UInt count = countOf(context.b, isPrimitive);
  // An index beyond the array has a report of its own.
  const uint32_t length = isPrimitive ? context.shader.outputPrimitives : context.shader.outputVertices;
  reportIf(context, (element >= count) & (element < length),
           fmt::format("out of bounds: it uses {} %u of a mesh that is set to have %u",
                       isPrimitive ? "primitive" : "vertex"),
           {element, count});
}

void checkCorner(Context& context, UInt vertex) {
  const UInt count = countOf(context.b, false);
  reportIf(context, vertex >= count, "out of bounds: a primitive names vertex %u of a mesh that is set to have %u",
           {vertex, count});
}

}  // namespace lanewise::frontend
