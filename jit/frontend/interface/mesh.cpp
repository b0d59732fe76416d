#include "jit/frontend/interface/mesh.h"

#include "jit/abi/mesh.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/ir/varyings.h"

namespace lanewise::frontend {

Object payloadPointer(Context& context, const Instruction& declaration) {
  ir::Shader& shader = context.shader;
  require(shader.stage == ir::Stage::Task || shader.stage == ir::Stage::Mesh, "this stage has no task payload");
  const uint64_t bytes = context.pointeeOf(nullPointer(context, declaration)).bytes;
  checkLimit(bytes, abi::kMaxPayloadBytes, "the number of bytes of a task payload");
  shader.payloadBytes = std::max<uint32_t>(shader.payloadBytes, bytes);
  const ir::Space space = shader.stage == ir::Stage::Task ? ir::Space::Local : ir::Space::Constant;
  return memoryPointer(context, declaration, {context.b.emit(ir::Op::PayloadBase), context.b.i32(bytes), {space}}, 0);
}

/// The Module keeps no decoration of an extension, but it has checked the lengths of the instructions.
bool isPerPrimitive(const Context& context, Id variable, const DataType& type) {
  if (context.shader.stage != ir::Stage::Mesh) return false;
  constexpr size_t kHeaderWords = 5;
  for (auto rest = context.source.words.subspan(kHeaderWords); !rest.empty(); rest = rest.subspan(rest[0] >> 16)) {
    const auto words = rest.first(rest[0] >> 16);
    const auto opcode = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
    if (opcode == spv::Op::OpFunction) break;
    if (words.size() < 3 || words.back() != static_cast<uint32_t>(spv::Decoration::PerPrimitiveEXT)) continue;
    if (opcode == spv::Op::OpDecorate && words.size() == 3 && words[1] == variable) return true;
    if (opcode == spv::Op::OpMemberDecorate && words.size() == 4 && words[1] == type.innermost().id) return true;
  }
  return false;
}

void giveCounts(ir::Builder& b, std::span<const ir::Value> counts) {
  const ir::Bool isFirst = ir::UInt(b, emitBuiltIn(b, {ir::BuiltIn::LocalInvocationIndex})) == 0;
  for (uint32_t i = 0; i < counts.size(); ++i)
    b.emit(ir::Op::StoreOutput, ir::Type::Void, {b.i32(0), counts[i], isFirst}, ir::kCountSlot + i);
}

}  // namespace lanewise::frontend
