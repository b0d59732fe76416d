// Atomics and barriers. Each keeps its order and its scope, but orders all kinds of memory, which is always allowed.
#include "jit/frontend/checks/shadow_memory.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rules/images.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::AtomicOp;
using ir::Order;
using ir::Value;
using Semantics = spv::MemorySemanticsMask;

// The operands that all atomics have.
constexpr size_t kPointer = 0;
constexpr size_t kScope = 1;  // The semantics follow it.

bool hasAny(uint64_t semantics, Semantics bits) { return (semantics & static_cast<uint32_t>(bits)) != 0; }

/// Of the scope and the semantics that start at an operand. Vulkan takes SequentiallyConsistent for AcquireRelease.
ir::Access orderAt(const Site& s, size_t operand, Order strongest) {
  const auto has = [&](Semantics half) {
    return hasAny(s.constant(operand + 1), half | Semantics::AcquireRelease | Semantics::SequentiallyConsistent);
  };
  const bool acquire = acquires(strongest) && has(Semantics::Acquire);
  const bool release = releases(strongest) && has(Semantics::Release);
  constexpr Order kOrders[2][2] = {{Order::Relaxed, Order::Release}, {Order::Acquire, Order::AcquireRelease}};
  const auto scope = static_cast<spv::Scope>(s.constant(operand) & INT32_MAX);
  const bool isOneThread =
      scope == spv::Scope::Invocation || scope == spv::Scope::Subgroup || scope == spv::Scope::Workgroup;
  return {.order = kOrders[acquire][release], .scope = isOneThread ? ir::SyncScope::Thread : ir::SyncScope::Device};
}

void emitFence(Site& s, Order order, ir::SyncScope scope) {
  s.b.emit(ir::Op::Fence, ir::Type::Void, {}, ir::Access{.order = order, .scope = scope}.encode());
}

void noteFence(Site& s) {
  if (s.context.shadow) s.context.shadow->noteFence();
}

/// Only buffers and images are shared between threads. Early compilers named the memory and left out the order.
ir::Access barrierAt(const Site& s, size_t operand) {
  ir::Access access = orderAt(s, operand, Order::AcquireRelease);
  if (access.order == Order::Relaxed) access.order = Order::AcquireRelease;
  const Semantics shared = Semantics::UniformMemory | Semantics::ImageMemory | Semantics::CrossWorkgroupMemory;
  if (!hasAny(s.constant(operand + 1), shared)) access.scope = ir::SyncScope::Thread;
  return access;
}

void fence(Site& s, ir::Access access) {
  emitFence(s, access.order, access.scope);
  noteFence(s);
}

/// Runs `access` on the pointer, which carries the order. An image instruction cannot, so it stands between fences.
template <typename Access>
void ordered(Site& s, Order strongest, Access access) {
  Object pointer = viewAs(s.operand(kPointer), s.instruction.type != 0 ? s.type() : *s.operand(3).type);
  require(s.context.pointeeOf(pointer).kind == DataType::Scalar, "its pointer does not point to a scalar");
  makeVolatile(pointer.place);
  pointer.place.isAtomic = true;
  const ir::Access wanted = orderAt(s, kScope, strongest);
  const bool isLocal = !pointer.place.image && pointer.place.access.space == ir::Space::Local;
  pointer.place.access.order = wanted.order;
  pointer.place.access.scope = isLocal ? ir::SyncScope::Thread : wanted.scope;
  const auto mark = [&](Order half) {
    if (pointer.place.image) emitFence(s, half, wanted.scope);
    noteFence(s);
  };
  if (releases(wanted.order)) mark(Order::Release);
  access(pointer);
  if (s.context.shadow) s.context.shadow->noteAtomic();
  if (acquires(wanted.order)) mark(Order::Acquire);
}

Value atomicInMemory(Context& context, const Object& pointer, AtomicOp op, Value value, Value compared) {
  const auto [memory, offset] = locateWritable(context, pointer);
  Value allowed = nullptr;
  if (context.source.checks) {
    // An exchange is a common way to give a variable its first value.
    const Use use = op == AtomicOp::Exchange ? Use::Store : Use::Update;
    checkIndices(context, pointer, use);
    allowed = checkMemory(context, pointer, std::array{Extent{0, bytesOf(value->type)}}, use);
  }
  return context.b.atomic(op, memory, offset, value, compared, allowed);
}

void modify(Site& s, AtomicOp op, Value value, Value compared = nullptr) {
  ordered(s, Order::AcquireRelease, [&](const Object& pointer) {
    const bool isFloatOp = op == AtomicOp::FAdd || op == AtomicOp::FMin || op == AtomicOp::FMax;
    const bool fits = op == AtomicOp::Exchange ? value->type != ir::Type::Bool
                                               : (isFloatOp ? isFloat(value->type) : isInteger(value->type));
    require(fits && value->type == s.context.pointeeOf(pointer).component, "its value has the wrong type");
    s.give({pointer.place.image ? atomicOnTexel(s.context, pointer, op, value, compared)
                                : atomicInMemory(s.context, pointer, op, value, compared)});
  });
}

void atomicLoad(Site& s) {
  ordered(s, Order::Acquire, [&](const Object& pointer) {
    s.give(pointer.place.image ? ir::Values{loadTexel(s.context, pointer, s.type().component)}
                               : load(s.context, pointer).scalars);
  });
}

void atomicStore(Site& s) {
  ordered(s, Order::Release, [&](const Object& pointer) {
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
  const ir::Access access = barrierAt(s, 1);
  if (s.constant(0) != static_cast<uint32_t>(spv::Scope::Workgroup)) {
    // The lanes of a batch are always in step, so it is enough that the batch is the subgroup.
    s.context.observeSubgroups();
    return fence(s, access);
  }
  if (!hasWorkgroups(s.context.shader.stage)) s.context.requireStage(ir::Stage::TessellationControl);
  const bool ordersThreads = access.scope == ir::SyncScope::Device;
  if (ordersThreads && releases(access.order)) emitFence(s, Order::Release, access.scope);
  s.b.emit(ir::Op::Barrier);
  if (ordersThreads && acquires(access.order)) emitFence(s, Order::Acquire, access.scope);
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
  rules[OpMemoryBarrier] = [](Site& s) { fence(s, barrierAt(s, 0)); };
}

}  // namespace lanewise::frontend
