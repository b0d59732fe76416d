#include "jit/ir/math.h"

#include <cmath>
#include <limits>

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

}  // namespace

Bool isNan(Float x) { return x != x; }  // NOLINT(misc-redundant-expression)
Bool isInfinite(Float x) { return abs(x) == std::numeric_limits<double>::infinity(); }

Float copySign(Float magnitude, Float sign) {
  const uint64_t signBit = signBitOf(sign.type());
  return asFloat((asBits(magnitude) & ~signBit) | (asBits(sign) & signBit));
}

// `min` and `max` give their second operand if either is NaN, so a constant there needs no test.
Float minNumber(Float x, Float y) {
  if (x.value()->isConst()) std::swap(x, y);
  return select(isNan(y), x, min(x, y));
}

Float maxNumber(Float x, Float y) {
  if (x.value()->isConst()) std::swap(x, y);
  return select(isNan(y), x, max(x, y));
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
