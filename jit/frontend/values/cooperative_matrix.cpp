#include "jit/frontend/values/cooperative_matrix.h"

namespace lanewise::frontend {

using ir::Element;
using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;

CooperativeMatrix::CooperativeMatrix(Context& context, const DataType& matrixType, Value matrix)
    : type(matrixType),
      value(matrix ? matrix : context.b.constant(Type::Matrix, 0)),
      context_(context),
      b(context.b),
      subgroupSize_(context.subgroupSize()) {
  require(type.kind == DataType::CooperativeMatrix, "it needs a cooperative matrix");
  context.requireStage(ir::Stage::Compute);
}

Element CooperativeMatrix::element() const {
  if (type.entry->isBFloat) return Element::BF16;
  switch (type.entry->component) {
    case Type::I8: return Element::I8;
    case Type::I16: return Element::I16;
    case Type::F16: return Element::F16;
    case Type::F32: return Element::F32;
    default: return Element::I32;
  }
}

UInt CooperativeMatrix::positionOf(UInt index) const { return min(index, length() - 1) * subgroupSize_ + laneIndex(b); }

Object CooperativeMatrix::at(UInt position) const {
  const Type wordType = wordTypeOf(element());
  Value word = value->isConst()
                   ? b.constant(wordType, value->imm)
                   : b.emit(Op::MatrixGet, wordType, {value, position}, uint64_t{type.rows} * type.columns);
  return {type.entry, {fromWord(b, element(), word)}};
}

Value CooperativeMatrix::with(UInt index, Value scalar) const {
  require(scalar->type == type.entry->component, "an element is not of its matrix's component type");
  return b.emit(Op::MatrixSet, Type::Matrix, {value, index, toWord(b, element(), scalar)},
                uint64_t{type.rows} * type.columns);
}

Value CooperativeMatrix::filledWith(Value scalar) const {
  if (scalar->isConst() && scalar->type == type.entry->component) {
    return b.constant(Type::Matrix, toWord(b, element(), scalar)->imm);
  }
  return transformed([&](const CooperativeMatrix&, UInt) { return scalar; });
}

Value CooperativeMatrix::transformed(const std::function<Value(const CooperativeMatrix&, UInt)>& compute) const {
  Value result = b.variable(Type::Matrix);
  b.set(result, value);
  forEachIndex(context_, length(), [&](UInt index) {
    const CooperativeMatrix current(context_, type, b.get(result));
    b.set(result, current.with(index, compute(current, positionOf(index))));
  });
  return b.get(result);
}

void forEachIndex(Context& context, uint32_t count, const std::function<void(UInt)>& body) {
  ir::Builder& b = context.b;
  context.inRegion([&] { b.forRange(b.i32(0), b.i32(count), b.i32(1), [&](Value index) { body({b, index}); }); });
  context.spend(1);
}

}  // namespace lanewise::frontend
