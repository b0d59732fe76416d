// Atomics and barriers. Every atomic has the widest scope and every barrier orders all memory, which is always allowed.
#include "frontend/pointers.h"
#include "frontend/rules/images.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::AtomicOp;
using ir::Value;
using Semantics = spv::MemorySemanticsMask;

// The operands that all atomics have.
constexpr size_t kPointer = 0;
constexpr size_t kSemantics = 2;

/// Runs `access`, with the fences that release before it and acquire after it.
template <typename Access>
void ordered(Site& s, Access access) {
  const auto fenceIf = [&](Semantics half) {
    const auto orders = static_cast<uint32_t>(half | Semantics::AcquireRelease | Semantics::SequentiallyConsistent);
    if ((s.constant(kSemantics) & orders) != 0) s.b.emit(ir::Op::Fence);
  };
  Object pointer = s.operand(kPointer);
  require(s.context.pointeeOf(pointer).kind == DataType::Scalar, "its pointer does not point to a scalar");
  makeVolatile(pointer.place);
  fenceIf(Semantics::Release);
  access(pointer);
  fenceIf(Semantics::Acquire);
}

void modify(Site& s, AtomicOp op, Value value, Value compared = nullptr) {
  ordered(s, [&](const Object& pointer) {
    const bool isFloatOp = op == AtomicOp::FAdd || op == AtomicOp::FMin || op == AtomicOp::FMax;
    const bool fits = op == AtomicOp::Exchange ? value->type != ir::Type::Bool
                                               : (isFloatOp ? isFloat(value->type) : isInteger(value->type));
    require(fits && value->type == s.context.pointeeOf(pointer).component, "its value has the wrong type");
    s.give({pointer.place.image
                ? atomicOnTexel(s.b, pointer, op, value, compared)
                : s.b.atomic(op, writableMemoryOf(pointer), pointer.scalars[kPointerOffset], value, compared)});
  });
}

void atomicLoad(Site& s) {
  ordered(s, [&](const Object& pointer) {
    s.give(pointer.place.image ? ir::Values{loadTexel(s.b, pointer, s.type().component)}
                               : load(s.context, pointer).scalars);
  });
}

void atomicStore(Site& s) {
  ordered(s, [&](const Object& pointer) {
    if (!pointer.place.image) return store(s.context, pointer, s.operand(3));
    atomicOnTexel(s.b, pointer, AtomicOp::Exchange, s.scalar(3), nullptr);
  });
}

Rule addConstant(int amount) {
  return [=](Site& s) {
    require(isInteger(s.type().component), "its result is not an integer");
    modify(s, AtomicOp::Add, s.b.constant(s.type().component, amount));
  };
}

void controlBarrier(Site& s) {
  const bool wholeWorkgroup = s.constant(0) == static_cast<uint32_t>(spv::Scope::Workgroup);
  if (wholeWorkgroup && s.context.shader.stage != ir::Stage::TessellationControl)
    s.context.requireStage(ir::Stage::Compute);
  // The lanes of a batch are always in step, so it is enough that the batch is the subgroup.
  if (!wholeWorkgroup) s.context.subgroupSize();
  s.b.emit(wholeWorkgroup ? ir::Op::Barrier : ir::Op::Fence);
}

}  // namespace

void addAtomicRules(Rules& rules) {
  constexpr std::pair<spv::Op, AtomicOp> kWithValue[] = {
      {OpAtomicExchange, AtomicOp::Exchange}, {OpAtomicIAdd, AtomicOp::Add},     {OpAtomicSMin, AtomicOp::SMin},
      {OpAtomicUMin, AtomicOp::UMin},         {OpAtomicSMax, AtomicOp::SMax},    {OpAtomicUMax, AtomicOp::UMax},
      {OpAtomicAnd, AtomicOp::And},           {OpAtomicOr, AtomicOp::Or},        {OpAtomicXor, AtomicOp::Xor},
      {OpAtomicFAddEXT, AtomicOp::FAdd},      {OpAtomicFMinEXT, AtomicOp::FMin}, {OpAtomicFMaxEXT, AtomicOp::FMax}};
  for (const auto& row : kWithValue) rules[row.first] = [op = row.second](Site& s) { modify(s, op, s.scalar(3)); };
  rules[OpAtomicISub] = [](Site& s) { modify(s, AtomicOp::Add, -ir::Int(s.b, s.scalar(3))); };
  rules[OpAtomicIIncrement] = addConstant(1);
  rules[OpAtomicIDecrement] = addConstant(-1);
  rules[OpAtomicCompareExchange] = [](Site& s) { modify(s, AtomicOp::CompareExchange, s.scalar(4), s.scalar(5)); };
  rules[OpAtomicLoad] = atomicLoad;
  rules[OpAtomicStore] = atomicStore;
  rules[OpControlBarrier] = controlBarrier;
  rules[OpMemoryBarrier] = [](Site& s) { s.b.emit(ir::Op::Fence); };
}

}  // namespace lanewise::frontend
