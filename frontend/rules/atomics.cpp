// Atomics and barriers. Every atomic has the widest scope and every barrier orders all memory, which is always allowed.
#include "frontend/checks/shadow_memory.h"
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

void fence(Site& s) {
  s.b.emit(ir::Op::Fence);
  if (s.context.shadow) s.context.shadow->noteFence();
}

/// Runs `access`, with the fences that release before it and acquire after it.
template <typename Access>
void ordered(Site& s, Access access) {
  const auto fenceIf = [&](Semantics half) {
    const auto orders = static_cast<uint32_t>(half | Semantics::AcquireRelease | Semantics::SequentiallyConsistent);
    if ((s.constant(kSemantics) & orders) != 0) fence(s);
  };
  Object pointer = s.operand(kPointer);
  require(s.context.pointeeOf(pointer).kind == DataType::Scalar, "its pointer does not point to a scalar");
  makeVolatile(pointer.place);
  pointer.place.isAtomic = true;
  fenceIf(Semantics::Release);
  access(pointer);
  if (s.context.shadow) s.context.shadow->noteAtomic();
  fenceIf(Semantics::Acquire);
}

Value atomicInMemory(Context& context, const Object& pointer, AtomicOp op, Value value, Value compared) {
  const ir::Memory memory = writableMemoryOf(pointer);
  Value allowed = nullptr;
  if (context.source.checks) {
    // An exchange is a common way to give a variable its first value.
    const Use use = op == AtomicOp::Exchange ? Use::Store : Use::Update;
    checkIndices(context, pointer, use);
    allowed = checkMemory(context, pointer, std::array{Extent{0, bytesOf(value->type)}}, use);
  }
  return context.b.atomic(op, memory, pointer.scalars[kPointerOffset], value, compared, allowed);
}

void modify(Site& s, AtomicOp op, Value value, Value compared = nullptr) {
  ordered(s, [&](const Object& pointer) {
    const bool isFloatOp = op == AtomicOp::FAdd || op == AtomicOp::FMin || op == AtomicOp::FMax;
    const bool fits = op == AtomicOp::Exchange ? value->type != ir::Type::Bool
                                               : (isFloatOp ? isFloat(value->type) : isInteger(value->type));
    require(fits && value->type == s.context.pointeeOf(pointer).component, "its value has the wrong type");
    s.give({pointer.place.image ? atomicOnTexel(s.context, pointer, op, value, compared)
                                : atomicInMemory(s.context, pointer, op, value, compared)});
  });
}

void atomicLoad(Site& s) {
  ordered(s, [&](const Object& pointer) {
    s.give(pointer.place.image ? ir::Values{loadTexel(s.context, pointer, s.type().component)}
                               : load(s.context, pointer).scalars);
  });
}

void atomicStore(Site& s) {
  ordered(s, [&](const Object& pointer) {
    if (!pointer.place.image) return store(s.context, pointer, s.operand(3));
    atomicOnTexel(s.context, pointer, AtomicOp::Exchange, s.scalar(3), nullptr);
  });
}

Rule addConstant(int amount) {
  return [=](Site& s) {
    require(isInteger(s.type().component), "its result is not an integer");
    modify(s, AtomicOp::Add, s.b.constant(s.type().component, amount));
  };
}

void controlBarrier(Site& s) {
  if (s.constant(0) != static_cast<uint32_t>(spv::Scope::Workgroup)) {
    // The lanes of a batch are always in step, so it is enough that the batch is the subgroup.
    s.context.observeSubgroups();
    return fence(s);
  }
  if (s.context.shader.stage != ir::Stage::TessellationControl) s.context.requireStage(ir::Stage::Compute);
  s.b.emit(ir::Op::Barrier);
  if (s.context.source.checks) checkBarrier(s.context);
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
  rules[OpMemoryBarrier] = fence;
}

}  // namespace lanewise::frontend
