#include "jit/ir/math.h"

#include <cmath>
#include <limits>

#include "jit/ir/evaluate.h"

namespace lanewise::ir {
namespace {

/// The fields of an f32 or an f64.
struct Encoding {
  explicit Encoding(Type type)
      : bits(integerType(bitsOf(type))),
        fractionBits(type == Type::F64 ? 52 : 23),
        bias(type == Type::F64 ? 1023 : 127) {}

  /// The exponent is an i32 within the normal range.
  Float powerOfTwo(Int exponent) const { return asFloat(UInt(exponent + bias).resize(bits) << fractionBits); }

  Type bits;
  int fractionBits;
  int bias;
};

/// Looks through at most `depth` operations.
bool isNeverNan(Value value, int depth = 4) {
  if (value->isConst()) return !std::isnan(decodeFloat(value->type, value->imm));
  if (depth == 0) return false;
  const auto operand = [&](size_t index) { return isNeverNan(value->args[index], depth - 1); };
  switch (value->op) {
    case Op::SToF:
    case Op::UToF: return true;
    case Op::FMin:
    case Op::FMax: return operand(1);
    case Op::FNeg:
    case Op::FAbs:
    case Op::FConvert: return operand(0);
    case Op::Select: return operand(1) && operand(2);
    default: return false;
  }
}

/// `fmin` and `fmax` give their second operand if either is NaN, so one that never is goes there, and needs no test.
Float chooseNumber(Op op, Float x, Float y) {
  if (!isNeverNan(y) && isNeverNan(x)) std::swap(x, y);
  const Float chosen(x.builder(), x.builder().emit(op, {x, y}));
  return isNeverNan(y) ? chosen : select(isNan(y), x, chosen);
}

}  // namespace

Bool isNan(Float x) { return x != x; }  // NOLINT(misc-redundant-expression)
Bool isInfinite(Float x) { return abs(x) == std::numeric_limits<double>::infinity(); }

Float copySign(Float magnitude, Float sign) {
  const uint64_t signBit = signBitOf(sign.type());
  return asFloat((asBits(magnitude) & ~signBit) | (asBits(sign) & signBit));
}

Float minNumber(Float x, Float y) { return chooseNumber(Op::FMin, x, y); }
Float maxNumber(Float x, Float y) { return chooseNumber(Op::FMax, x, y); }

Divisor::Divisor(Float value) {
  const Encoding encoding(value.type());
  const double leastNormal = std::ldexp(1.0, 1 - encoding.bias);
  const Float one(value.builder(), value.builder().real(value.type(), 1));
  scale_ = select(abs(value) < leastNormal, std::ldexp(1.0, encoding.fractionBits),
                  select(abs(value) > 1 / leastNormal, 0.25, one));
  reciprocal_ = 1.0 / (value * scale_);
}

Float inverseSqrt(Float x) {
  if (x.type() == Type::F16) return inverseSqrt(x.resize(Type::F32)).resize(Type::F16);
  return 1.0 / sqrt(x);
}

Float fract(Float x) { return x - floor(x); }

Float mix(Float x, Float y, Float t) { return fma(y, t, fma(-x, t, x)); }

Float ldexp(Float x, Int exponent) {
  if (x.type() == Type::F16) return ldexp(x.resize(Type::F32), exponent).resize(Type::F16);
  if (exponent.type() == Type::I64) exponent = clamp(exponent, INT32_MIN, INT32_MAX);
  // Three normal powers of two span the distance from the least denormal to overflow. With the largest step last, only
  // that step can round: if an earlier one does, the result is zero or infinite anyway.
  const Encoding encoding(x.type());
  Int rest = exponent.resize(Type::I32);
  std::array<Int, 3> steps;
  for (Int& step : steps) {
    step = clamp(rest, 1 - encoding.bias, encoding.bias);
    rest = rest - step;
  }
  return x * encoding.powerOfTwo(steps[2]) * encoding.powerOfTwo(steps[1]) * encoding.powerOfTwo(steps[0]);
}

Decomposed frexp(Float x) {
  if (x.type() == Type::F16) {
    const Decomposed wide = frexp(x.resize(Type::F32));
    return {wide.significand.resize(Type::F16), wide.exponent};
  }
  const Encoding encoding(x.type());
  const Bool denormal = abs(x) < std::ldexp(1.0, 1 - encoding.bias);
  const UInt bits = asBits(select(denormal, x * std::ldexp(1.0, encoding.fractionBits), x));
  const uint64_t fieldMask = uint64_t(2 * encoding.bias + 1) << encoding.fractionBits;
  const Int field(((bits & fieldMask) >> encoding.fractionBits).resize(Type::I32));
  const Int exponent = field - (encoding.bias - 1) - select(denormal, Int(encoding.fractionBits), 0);
  const Float significand = asFloat((bits & ~fieldMask) | uint64_t(encoding.bias - 1) << encoding.fractionBits);
  const Bool special = (field == 0) | (field == 2 * encoding.bias + 1);
  return {select(special, x, significand), select(special, 0, exponent)};
}

Float narrow(Float x, Type type, Rounding rounding) {
  const Float nearest = x.resize(type);
  if (rounding == Rounding::NearestEven) return nearest;
  // Where the nearest value lies on the wrong side, its neighbour is the answer, and neighbours differ by 1 in bits.
  const Float back = nearest.resize(x.type());
  const UInt bits = asBits(nearest);
  if (rounding == Rounding::TowardZero) return asFloat(select(abs(back) > abs(x), bits - 1, bits));
  const Bool wrongSide = rounding == Rounding::Up ? back < x : back > x;
  return asFloat(select(wrongSide, select(abs(back) > abs(x), bits - 1, bits + 1), bits));
}

Float fineDerivative(Float x, Axis axis) {
  const UInt lane = laneIndex(x.builder());
  const unsigned step = axis == Axis::X ? 1 : 2;
  return shuffle(x, lane | step) - shuffle(x, lane & ~step);
}

Float coarseDerivative(Float x, Axis axis) {
  const UInt first = laneIndex(x.builder()) & ~3U;
  return shuffle(x, first + (axis == Axis::X ? 1 : 2)) - shuffle(x, first);
}

}  // namespace lanewise::ir
