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

bool isPerPrimitive(const Context& context, Id variable, const DataType& type) {
  const auto isDecorated = [&](Decorated target) {
    return context.module.has(target, spv::Decoration::PerPrimitiveEXT);
  };
  const DataType& block = type.innermost();
  bool found = isDecorated(variable);
  for (uint32_t i = 0; i < block.members.size(); ++i) found |= isDecorated({block.id, i});
  return found && context.shader.stage == ir::Stage::Mesh;
}

void giveCounts(ir::Builder& b, std::span<const ir::Value> counts) {
  const ir::Bool isFirst = ir::UInt(b, emitBuiltIn(b, {ir::BuiltIn::LocalInvocationIndex})) == 0;
  for (uint32_t i = 0; i < counts.size(); ++i)
    b.emit(ir::Op::StoreOutput, ir::Type::Void, {b.i32(0), counts[i], isFirst}, ir::kCountSlot + i);
}

}  // namespace lanewise::frontend
