#include "jit/stages/graphics/primitive_inputs.h"

#include "jit/abi/primitive_stages.h"
#include "jit/stages/arguments.h"

namespace lanewise::stages {

using namespace ir;
using abi::PrimitiveArguments;

UInt primitiveCount(Builder& b) {
  return {b, argumentField(b, Type::I32, offsetof(PrimitiveArguments, primitiveCount))};
}
UInt cornerCount(Builder& b) { return {b, argumentField(b, Type::I32, offsetof(PrimitiveArguments, cornerCount))}; }

UInt idOf(Builder& b, UInt primitive) {
  return {b, b.load(Type::I32, argumentMemory(b, offsetof(PrimitiveArguments, ids), kGivenMemory), primitive * 4)};
}

Value loadInput(Builder& b, Type type, UInt offset) {
  return b.load(type, argumentMemory(b, offsetof(PrimitiveArguments, inputs), kGivenMemory), offset);
}

Value loadCorner(Builder& b, const Inst* input, const RecordLayout& layout, UInt primitive, UInt vertex) {
  const UInt corner = primitive * cornerCount(b) + min(vertex, cornerCount(b) - 1);
  const Memory corners = argumentMemory(b, offsetof(PrimitiveArguments, corners), kGivenMemory);
  const UInt record(b, b.load(Type::I32, corners, corner * 4));
  return loadInput(b, input->type,
                   record * layout.recordBytes() + layout.offsetOf(fromImm<InputSlot>(input->imm).slot));
}

}  // namespace lanewise::stages
