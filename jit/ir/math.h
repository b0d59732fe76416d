// Mathematical functions as straight-line IR. They use no estimates and no library calls, so their bits are the same on
// every CPU. docs/shaders.md gives the error of each.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::ir {

// These compute in f32, whatever the type of the argument. NaN gives NaN.

/// A result below the smallest normal number is 0.
Float exp2(Float x);
Float exp(Float x);
/// A denormal argument counts as 0, and gives minus infinity.
Float log2(Float x);
Float log(Float x);
/// A constant exponent that is a small whole number is done by multiplying, and so takes a negative base.
/// An exponent of 0 gives 1, but 0 for a base of 0, as on lavapipe.
Float pow(Float x, Float y);
/// Within [-1, 1] for every finite argument.
Float sin(Float x);
Float cos(Float x);
Float tan(Float x);
Float asin(Float x);
Float acos(Float x);
Float atan(Float x);
Float atan2(Float y, Float x);
Float sinh(Float x);
Float cosh(Float x);
Float tanh(Float x);
Float asinh(Float x);
Float acosh(Float x);
Float atanh(Float x);

// These work in the type of the argument.

Bool isNan(Float x);
Bool isInfinite(Float x);
Float copySign(Float magnitude, Float sign);
/// If one operand is NaN, these give the other.
Float minNumber(Float x, Float y);
Float maxNumber(Float x, Float y);
Float inverseSqrt(Float x);
Float fract(Float x);
/// Exactly `x` where `t` is 0, and exactly `y` where it is 1.
Float mix(Float x, Float y, Float t);
/// Correctly rounded for every exponent, of any integer type.
Float ldexp(Float x, Int exponent);

/// Divides several numbers at the cost of one division, within 1.5 ULP. It works in f32 or f64.
class Divisor {
 public:
  explicit Divisor(Float value);
  friend Float operator/(Float x, const Divisor& y) { return x * y.reciprocal_ * y.scale_; }

 private:
  /// A power of two. It is 1, unless the value's own reciprocal would be infinite or denormal.
  Float scale_;
  Float reciprocal_;
};

struct Decomposed {
  Float significand;
  Int exponent;  ///< An i32.
};
/// Zero, infinity and NaN are their own significand, with an exponent of 0.
Decomposed frexp(Float x);

enum class Rounding : uint8_t { NearestEven, TowardZero, Up, Down };
/// Converts to a narrower float type.
Float narrow(Float x, Type type, Rounding rounding);

// Differences within a quad: four aligned lanes that hold the pixels (0,0), (1,0), (0,1) and (1,1).

enum class Axis : uint8_t { X, Y };
/// Taken in the lane's own row or column.
Float fineDerivative(Float x, Axis axis);
/// Taken in the first row or column, so the same in the whole quad.
Float coarseDerivative(Float x, Axis axis);

}  // namespace lanewise::ir
