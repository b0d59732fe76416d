// Interval arithmetic. The operations that it follows are monotonic in each operand on either side of zero, and so is
// rounding. So their extremes, and any NaN, arise where each operand is at a bound or at zero.
#include "jit/ir/float_bounds.h"

#include <algorithm>
#include <cmath>

#include "jit/ir/evaluate.h"
#include "jit/ir/known_bits.h"

namespace lanewise::ir {
namespace {

/// The bits of the values that an operand is tried at.
using Corners = std::array<uint64_t, 3>;

Corners cornersOf(Type type, FloatBounds bounds) {
  return {encodeFloat(type, bounds.low), encodeFloat(type, bounds.high),
          encodeFloat(type, std::clamp(0.0, bounds.low, bounds.high))};
}

std::optional<FloatBounds> atCorners(const Inst* inst, const std::array<Corners, 3>& corners) {
  FloatBounds bounds{HUGE_VAL, -HUGE_VAL};
  const auto of = [&](size_t operand) {
    return std::span(corners[operand]).first(operand < inst->args.size() ? 3 : 1);
  };
  for (const uint64_t x : of(0)) {
    for (const uint64_t y : of(1)) {
      for (const uint64_t z : of(2)) {
        const uint64_t bits = evaluate(inst->op, inst->type, inst->args[0]->type, {x, y, z}, inst->imm);
        const double result = decodeFloat(inst->type, bits);
        if (std::isnan(result)) return std::nullopt;
        bounds = {std::min(bounds.low, result), std::max(bounds.high, result)};
      }
    }
  }
  return bounds;
}

std::optional<FloatBounds> ofConversion(const Inst* inst) {
  const Value whole = inst->args[0];
  const uint64_t lowest = signBitOf(whole->type);
  const bool mayBeNegative = inst->op == Op::SToF && !isNonNegative(whole);
  return atCorners(inst, {mayBeNegative ? Corners{lowest, lowest - 1} : Corners{0, whole->limit}});
}

std::optional<FloatBounds> ofArithmetic(const Inst* inst, int depth) {
  std::array<Corners, 3> corners{};
  for (size_t i = inst->args.size(); i-- > 0;) {
    std::optional<FloatBounds> bounds = boundsOf(inst->args[i], depth - 1);
    // These take their second operand if the first is NaN, as they may for a number.
    if (!bounds && i == 0 && (inst->op == Op::FMin || inst->op == Op::FMax)) bounds = {-HUGE_VAL, HUGE_VAL};
    if (!bounds) return std::nullopt;
    corners[i] = cornersOf(inst->args[i]->type, *bounds);
  }
  return atCorners(inst, corners);
}

}  // namespace

std::optional<FloatBounds> boundsOf(const Inst* value, int depth) {
  if (value->isConst()) {
    const double number = decodeFloat(value->type, value->imm);
    return std::isnan(number) ? std::nullopt : std::optional(FloatBounds{number, number});
  }
  if (value->op == Op::SToF || value->op == Op::UToF) return ofConversion(value);
  constexpr Op kFollowed[] = {Op::FAdd, Op::FSub, Op::FMul,  Op::Fma,  Op::FMin,      Op::FMax,      Op::FNeg,
                              Op::FAbs, Op::Sqrt, Op::Floor, Op::Ceil, Op::RoundZero, Op::RoundEven, Op::FConvert};
  return depth > 0 && std::ranges::count(kFollowed, value->op) != 0 ? ofArithmetic(value, depth) : std::nullopt;
}

}  // namespace lanewise::ir
