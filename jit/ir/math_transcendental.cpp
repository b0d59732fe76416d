// Each function reduces its argument to a short interval, where a minimax polynomial stands in for it.
#include <cmath>
#include <limits>
#include <numbers>

#include "jit/ir/evaluate.h"
#include "jit/ir/math.h"

namespace lanewise::ir {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;
using std::numbers::pi;
using Limits = std::numeric_limits<float>;

/// Adding this rounds a number below 2^22 to an integer, and leaves that integer in the sum's low bits.
constexpr float kRounder = 0x1.8p23F;
constexpr int kFractionBits = 23;
/// Past this, multiplying saves little, and its denormal results are slow on some CPUs.
constexpr double kMaxMultipliedPower = 16;

// Coefficients, from the constant term up.

/// 2^f on [0, 1]. It meets both ends, so that exp2 is exact at whole numbers and has no step there.
constexpr double kExp2[] = {1, 0.693151739, 0.240159271, 0.0558186765, 0.00899099456, 0.00187931884};
/// log2(1 + f) / f, for 1 + f in [sqrt(1/2), sqrt(2)].
constexpr double kLog2[] = {1.44269496,  -0.721352788, 0.480923242, -0.360239642,
                            0.287098698, -0.248876834, 0.234042372, -0.145811789};
/// cos(x) as a polynomial in x^2, up to pi/2.
constexpr double kCos[] = {1, -0.499999312, 0.0416639577, -0.00138556682, 2.31881494e-05};
// For `oddSeries`: sin up to pi/2, atan up to 1, and the others up to 1/2.
constexpr double kSin[] = {-0.166666594, 0.00833306297, -0.000198093466, 2.60518214e-06};
constexpr double kAtan[] = {-0.33328492, 0.198978736, -0.135445773, 0.084841062, -0.0377967409, 0.00810637495};
constexpr double kAsin[] = {0.166655632, 0.0754093572, 0.0400071772, 0.0500108659};
constexpr double kSinh[] = {1.0 / 6, 1.0 / 120, 1.0 / 5040};
constexpr double kTanh[] = {-0.333331484, 0.133259873, -0.0530529522, 0.0172569944};

Float polynomial(Float x, std::span<const double> coefficients, double scale = 1) {
  Float sum = coefficients.back() * scale;
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, x, coefficients[i] * scale);
  return sum;
}

/// x + x^3 * P(x^2), which stays accurate relative to x near zero.
Float oddSeries(Float x, Float square, std::span<const double> coefficients) {
  return fma(x * square, polynomial(square, coefficients), x);
}

/// Unlike `clamp`, this hands on a NaN.
Float confine(Float x, double low, double high) { return min(high, max(low, x)); }

Float single(Float x) { return x.resize(Type::F32); }

Float powerOfTwo(Float x) {
  // An exponent field of 0 makes the scale zero, and one of 255 makes it infinite.
  const Float bounded = confine(x, -127, 128);
  const Float whole = floor(bounded);
  const Float scale = asFloat(asBits(whole + (kRounder + 127)) << kFractionBits);
  return polynomial(bounded - whole, kExp2) * scale;
}

/// log2(x) * scale.
Float logarithm(Float x, double scale) {
  constexpr auto kRootOfHalf = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  const Int shifted = Int(asBits(x)) - kRootOfHalf;
  const Float exponent = toFloat(shifted >> kFractionBits);
  const Float f = asFloat((shifted & ((1 << kFractionBits) - 1)) + kRootOfHalf) - 1.0;
  const Float normal = fma(f, polynomial(f, kLog2, scale), exponent * scale);
  // The second operand wins only if x is infinite or NaN.
  const Float positive = max(normal, x - Limits::max());
  return select(x < 0.0, Limits::quiet_NaN(), select(x < Limits::min(), -Limits::infinity(), positive));
}

Float wholePower(Float x, unsigned exponent) {
  if (exponent == 1) return x;
  const Float root = wholePower(x, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * x;
}

/// An angle as a number of half turns and a rest. A sine and a cosine of one angle share this work.
struct ReducedAngle {
  explicit ReducedAngle(Float angle) {
    constexpr float kPiHigh = std::numbers::pi_v<float>;
    const Float rounded = fma(angle, std::numbers::inv_pi, kRounder);
    const Float halfTurns = rounded - kRounder;
    rest = fma(halfTurns, kPiHigh - pi, fma(halfTurns, -kPiHigh, angle));
    signFlip = asBits(rounded) << 31;
  }
  Float sine() const { return oddSeries(rest, rest * rest, kSin); }
  Float cosine() const { return polynomial(rest * rest, kCos); }
  /// The rest of a huge angle is not small, so the polynomials' results need a bound.
  Float restore(Float ofRest) const { return asFloat(asBits(confine(ofRest, -1, 1)) ^ signFlip); }

  Float rest;
  UInt signFlip;
};

/// asin(|x|) is `angle` up to 1/2, and pi/2 - 2 * `angle` above, where the slope is too steep for a polynomial.
struct ArcSine {
  explicit ArcSine(Float x) : steep(abs(x) > 0.5) {
    const Float square = select(steep, fma(abs(x), -0.5, 0.5), x * x);
    angle = oddSeries(select(steep, sqrt(square), abs(x)), square, kAsin);
  }
  Bool steep;
  Float angle;
};

/// e^|x| / 2. Vulkan defines sinh and cosh by their formulas, so it overflows where e^|x| does.
Float halfExponential(Float x) {
  const Float half = powerOfTwo(fma(abs(x), log2e, -1.0));
  return select(half >= 0x1p127, Limits::infinity(), half);
}

/// log(x + sqrt(x^2 + addend)), without overflow in the square.
Float areaFunction(Float x, double addend) {
  const Bool huge = x > 0x1p30;
  return logarithm(select(huge, x, x + sqrt(fma(x, x, addend))), ln2) + select(huge, Float(ln2), 0.0);
}

}  // namespace

Float exp2(Float x) { return powerOfTwo(single(x)).resize(x.type()); }
Float exp(Float x) { return powerOfTwo(single(x) * log2e).resize(x.type()); }
Float log2(Float x) { return logarithm(single(x), 1).resize(x.type()); }
Float log(Float x) { return logarithm(single(x), ln2).resize(x.type()); }

Float pow(Float x, Float y) {
  const Float exponent = single({x.builder(), y.in(x.builder(), x.type())});
  if (exponent.value()->isConst()) {
    const double known = decodeFloat(Type::F32, exponent.value()->imm);
    if (known == 0.5) return sqrt(x);
    if (known >= 1 && known <= kMaxMultipliedPower && known == std::floor(known)) {
      return wholePower(single(x), static_cast<unsigned>(known)).resize(x.type());
    }
  }
  const Float power = powerOfTwo(exponent * logarithm(single(x), 1));
  return select(exponent == 0.0, select(x == 0.0, Float(0.0), 1.0), power).resize(x.type());
}

Float sin(Float x) {
  const ReducedAngle angle(single(x));
  return angle.restore(angle.sine()).resize(x.type());
}

Float cos(Float x) {
  const ReducedAngle angle(single(x));
  return angle.restore(angle.cosine()).resize(x.type());
}

Float tan(Float x) {
  // The cosine as a sine stays accurate where it nears zero, and the tangent grows.
  constexpr float kHalfPiHigh = std::numbers::pi_v<float> / 2;
  const ReducedAngle angle(single(x));
  const Float complement = kHalfPiHigh - abs(angle.rest) + (pi / 2 - kHalfPiHigh);
  const Float cosine = oddSeries(complement, complement * complement, kSin);
  return (confine(angle.sine(), -1, 1) / confine(cosine, -1, 1)).resize(x.type());
}

Float asin(Float x) {
  const ArcSine arc(single(x));
  return copySign(select(arc.steep, fma(arc.angle, -2.0, pi / 2), arc.angle), single(x)).resize(x.type());
}

Float acos(Float x) {
  const ArcSine arc(single(x));
  const Float angle = copySign(arc.angle, single(x));
  const Float nearEnds = fma(angle, 2.0, select(x < 0.0, Float(pi), 0.0));
  return select(arc.steep, nearEnds, pi / 2 - angle).resize(x.type());
}

Float atan(Float x) { return atan2(x, {x.builder(), x.builder().real(x.type(), 1)}); }

Float atan2(Float y, Float x) {
  const Float rise = abs(single(y));
  const Float run = abs(single(x));
  const Bool steep = rise > run;
  // Equal operands are apart because 0 / 0 and infinity / infinity are not numbers.
  const Float quotient = select(steep, run, rise) / select(steep, rise, run);
  const Float slope = select(rise == run, select(run == 0.0, Float(0.0), 1.0), quotient);
  const Float inOctant = oddSeries(slope, slope * slope, kAtan);
  const Float inQuadrant = select(steep, pi / 2 - inOctant, inOctant);
  return copySign(select(Int(asBits(x)) < 0, pi - inQuadrant, inQuadrant), single(y)).resize(x.type());
}

Float sinh(Float x) {
  const Float size = abs(single(x));
  const Float half = halfExponential(size);
  return copySign(select(size < 0.5, oddSeries(size, size * size, kSinh), half - 0.25 / half), single(x))
      .resize(x.type());
}

Float cosh(Float x) {
  const Float half = halfExponential(single(x));
  return (half + 0.25 / half).resize(x.type());
}

Float tanh(Float x) {
  const Float size = abs(single(x));
  const Float large = 1.0 - 2.0 / (powerOfTwo(size * (2 * log2e)) + 1.0);
  return copySign(select(size < 0.5, oddSeries(size, size * size, kTanh), large), single(x)).resize(x.type());
}

Float asinh(Float x) { return copySign(areaFunction(abs(single(x)), 1), single(x)).resize(x.type()); }

Float acosh(Float x) { return select(x < 1.0, Limits::quiet_NaN(), areaFunction(single(x), -1)).resize(x.type()); }

Float atanh(Float x) { return logarithm((1.0 + single(x)) / (1.0 - single(x)), ln2 / 2).resize(x.type()); }

}  // namespace lanewise::ir
