// How shaders make primitives. A geometry shader emits vertices and ends strips, a task shader launches meshes, and a
// mesh shader says how large its mesh is.
#include "jit/frontend/checks/checks.h"
#include "jit/frontend/interface/mesh.h"
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;

Rule onStream(ir::Op op) {
  return [op](Site& s) {
    s.context.requireStage(ir::Stage::Geometry);
    const uint64_t stream = s.has(0) ? s.constant(0) : 0;
    require(stream < ir::kMaxStreams, "there is no such stream");
    s.b.emit(op, ir::Type::Void, {}, stream);
  };
}

/// An instruction of one stage whose first operands are the workgroup's counts.
Rule counting(ir::Stage stage, size_t operands, void (*check)(Context&, const ir::Values&)) {
  return [=](Site& s) {
    s.context.requireStage(stage);
    ir::Values counts(operands);
    for (size_t i = 0; i < operands; ++i) {
      counts[i] = s.scalar(i);
      require(counts[i]->type == ir::Type::I32, "a count is not a 32-bit integer");
    }
    if (s.context.source.checks) check(s.context, counts);
    giveCounts(s.b, counts);
  };
}

}  // namespace

void addPrimitiveRules(Rules& rules) {
  rules[OpEmitVertex] = rules[OpEmitStreamVertex] = onStream(ir::Op::EmitVertex);
  rules[OpEndPrimitive] = rules[OpEndStreamPrimitive] = onStream(ir::Op::EndPrimitive);
  rules[OpEmitMeshTasksEXT] = counting(ir::Stage::Task, 3, checkMeshGrid);
  rules[OpSetMeshOutputsEXT] = counting(ir::Stage::Mesh, 2, checkMeshCounts);
}

}  // namespace lanewise::frontend
