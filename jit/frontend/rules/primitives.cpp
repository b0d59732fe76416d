// What only a geometry shader does: it emits vertices and ends strips.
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

}  // namespace

void addPrimitiveRules(Rules& rules) {
  rules[OpEmitVertex] = rules[OpEmitStreamVertex] = onStream(ir::Op::EmitVertex);
  rules[OpEndPrimitive] = rules[OpEndStreamPrimitive] = onStream(ir::Op::EndPrimitive);
}

}  // namespace lanewise::frontend
