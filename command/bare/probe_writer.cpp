#include "command/bare/probe_writer.h"

#include <algorithm>

#include "command/bare/scalars.h"

namespace lanewise::bare {

using spirv::Id;

void ProbeWriter::rewriteFunctions(const std::function<void(spirv::Instruction)>& rewrite) {
  std::set<Id> reached;
  for (const spirv::Instruction* in : shader.code()) {
    if (in->op == spv::OpFunction) reached.insert(in->result);
  }
  bool inReached = false;
  for (const spirv::Instruction& in : editor.functions) {
    if (in.op == spv::OpFunction) inReached = reached.contains(in.result);
    if (inReached) {
      rewrite(in);
    } else {
      code.push_back(in);
    }
  }
  editor.functions = std::move(code);
}

uint32_t ProbeWriter::glslInstruction(const spirv::Instruction& in) const {
  return in.op == spv::OpExtInst && shader.module.definition(in[0]).text(0) == "GLSL.std.450" ? in[1] : 0;
}

bool ProbeWriter::isArithmetic(Id type) const {
  if (type == 0) return false;
  const Id scalar = types.scalar(type);
  const spv::Op kind = types.kind(scalar);
  if (kind != spv::OpTypeInt && kind != spv::OpTypeFloat) return kind == spv::OpTypeBool;
  if (types.bits(scalar) >= 32) return true;
  // A float with an encoding, such as bfloat16, can only be converted.
  if (kind == spv::OpTypeFloat && shader.module.definition(scalar).operands.size() > 1) return false;
  const spv::Capability needed = kind == spv::OpTypeFloat   ? spv::CapabilityFloat16
                                 : types.bits(scalar) == 16 ? spv::CapabilityInt16
                                                            : spv::CapabilityInt8;
  return std::ranges::any_of(editor.preamble,
                             [&](const auto& in) { return in.op == spv::OpCapability && in[0] == needed; });
}

Id ProbeWriter::splat(Id type, double value) {
  const Id scalar = types.scalar(type);
  const Id one = types.kind(scalar) == spv::OpTypeBool
                     ? editor.declare(value > 0 ? spv::OpConstantTrue : spv::OpConstantFalse, scalar, {})
                     : editor.declare(spv::OpConstant, scalar, literalWords(shader.module.definition(scalar), {value}));
  return scalar == type ? one : editor.declare(spv::OpConstantComposite, type, std::vector(types.length(type), one));
}

Id ProbeWriter::boolsLike(Id type) { return editor.vectorType(editor.boolType(), types.length(type)); }

Id ProbeWriter::emitRenamed(spirv::Instruction in) {
  ++sites;
  return emit(in.op, in.type, std::move(in.operands));
}

}  // namespace lanewise::bare
