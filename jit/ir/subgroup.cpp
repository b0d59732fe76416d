#include "jit/ir/subgroup.h"

#include <limits>

namespace lanewise::ir {
namespace {

Value identityOf(Builder& b, Op op, Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case Op::Mul: return b.constant(type, 1);
    case Op::And:
    case Op::UMin: return b.constant(type, onesOf(type));
    case Op::SMin: return b.constant(type, signBitOf(type) - 1);
    case Op::SMax: return b.constant(type, signBitOf(type));
    case Op::FMul: return b.real(type, 1);
    case Op::FMin: return b.real(type, kInfinity);
    case Op::FMax: return b.real(type, -kInfinity);
    default: return b.constant(type, 0);
  }
}

/// Shuffles see all lanes, so the lanes that take no part hold the identity.
Value contribution(Builder& b, Op op, Value value) {
  Value identity = identityOf(b, op, value->type);
  if (op == Op::FMin || op == Op::FMax) value = b.emit(op, {value, identity});
  return b.select(active(b), value, identity);
}

Value shiftUp(Builder& b, Value value, unsigned distance, Value fill) {
  const UInt lane = laneIndex(b);
  return b.select(lane >= distance, readLane(value, max(lane, distance) - distance), fill);
}

}  // namespace

UInt lowestLane(UInt mask) { return UInt(mask.builder(), mask.builder().emit(Op::Ctz, {mask})).resize(Type::I32); }
UInt firstActiveLane(Builder& b) { return lowestLane(ballot(active(b))); }

Value readLane(Value value, UInt lane) { return lane.builder().emit(Op::Shuffle, {value, lane}); }

Bool allEqual(Builder& b, Value value) {
  const Op differ = value->type == Type::Bool ? Op::Xor : isFloat(value->type) ? Op::FNe : Op::Ne;
  return !any({b, b.emit(differ, {value, readLane(value, firstActiveLane(b))})});
}

UInt lanesBelow(UInt lane) { return (1 << lane.resize(Type::I64)) - 1; }
UInt lanesThrough(UInt lane) { return (2 << lane.resize(Type::I64)) - 1; }

Value reduce(Builder& b, Op op, Value value, unsigned cluster, unsigned subgroupSize) {
  const bool whole = cluster >= subgroupSize;
  if (whole && value->type == Type::Bool && op != Op::Xor) {
    return op == Op::Or ? any({b, value}) : !any(!Bool(b, value));
  }
  value = contribution(b, op, value);
  // The widest step comes first: it combines whole registers, and leaves fewer distinct ones to shuffle.
  for (unsigned step = (whole ? subgroupSize : cluster) / 2; step != 0; step /= 2) {
    value = b.emit(op, {value, readLane(value, laneIndex(b) ^ step)});
  }
  return whole ? readLane(value, {b, b.i32(0)}) : value;
}

Value inclusiveScan(Builder& b, Op op, Value value, unsigned subgroupSize) {
  value = contribution(b, op, value);
  for (unsigned step = 1; step < subgroupSize; step *= 2) {
    value = b.emit(op, {value, shiftUp(b, value, step, identityOf(b, op, value->type))});
  }
  return value;
}

Value exclusiveScan(Builder& b, Op op, Value value, unsigned subgroupSize) {
  Value inclusive = inclusiveScan(b, op, value, subgroupSize);
  if (op == Op::Add || op == Op::Xor) return b.emit(op == Op::Add ? Op::Sub : Op::Xor, {inclusive, value});
  return shiftUp(b, inclusive, 1, identityOf(b, op, value->type));
}

}  // namespace lanewise::ir
