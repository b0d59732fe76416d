#include "jit/stages/numeric.h"

namespace lanewise::stages {

using namespace ir;

namespace {

constexpr unsigned kMantissaBits = 23;
constexpr unsigned kFloatBias = 127;
/// Halves, the unsigned floats and the shared exponent all have five bits of exponent.
constexpr unsigned kSmallExponentBits = 5;
constexpr unsigned kSmallBias = 15;
constexpr unsigned kSharedMantissaBits = 9;

float largestOf(unsigned bits) { return static_cast<float>((1U << bits) - 1); }

/// A product is cheaper than a quotient, and good enough for a narrow channel if it takes the largest value to 1. Up
/// to 16 bits, a reciprocal in two parts gives the very bits of the quotient.
Float normalize(Float value, float largest) {
  const float reciprocal = 1 / largest;
  if (largest < 256 && largest * reciprocal == 1) return value * reciprocal;
  if (largest < 256 || largest > 65535) return value / largest;
  return fma(value, reciprocal, value * static_cast<float>(1.0 / largest - reciprocal));
}

Float powerOfTwo(UInt biasedExponent) { return asFloat(biasedExponent << kMantissaBits); }

/// Rounds to nearest even. What is finite stays finite, and what is negative becomes zero.
UInt toUnsignedFloat(Float value, unsigned bits) {
  const unsigned mantissa = bits - kSmallExponentBits;
  const unsigned dropped = kMantissaBits - mantissa;
  const uint32_t infinity = 31U << mantissa;
  const Float positive = max(value, 0.0F);
  const UInt wide = asBits(positive) - ((kFloatBias - kSmallBias) << kMantissaBits);
  const UInt normal = (wide + ((1U << (dropped - 1)) - 1) + ((wide >> dropped) & 1)) >> dropped;
  const UInt denormal(roundToInt(positive * static_cast<float>(1U << (kSmallBias - 1 + mantissa))));
  const UInt finite = select(positive < 0x1p-14F, denormal, min(normal, infinity - 1));
  const UInt number = select(value == std::numeric_limits<float>::infinity(), infinity, finite);
  return select(value != value, infinity | 1U << (mantissa - 1), number);  // NOLINT(misc-redundant-expression)
}

/// The coefficients start at the highest power.
Float polynomial(Float x, std::initializer_list<float> coefficients) {
  Float sum = *coefficients.begin();
  for (const float coefficient : std::span(coefficients).subspan(1)) sum = fma(sum, x, coefficient);
  return sum;
}

}  // namespace

Float fromUnorm(UInt value, unsigned bits) { return normalize(toFloat(Int(value)), largestOf(bits)); }
Float fromSnorm(Int value, unsigned bits) { return max(normalize(toFloat(value), largestOf(bits - 1)), -1.0F); }

UInt toUnorm(Float value, unsigned bits) { return UInt(roundToInt(clamp(value, 0.0F, 1.0F) * largestOf(bits))); }

Int toSnorm(Float value, unsigned bits) {
  const Float number = select(value != value, 0.0F, value);  // NOLINT(misc-redundant-expression)
  return roundToInt(clamp(number, -1.0F, 1.0F) * largestOf(bits - 1));
}

Float fromFloatBits(UInt value, unsigned bits) {
  if (bits == 32) return asFloat(value);
  const UInt half = bits == 16 ? value : value << (15 - bits);
  return asFloat(half.resize(Type::I16)).resize(Type::F32);
}

UInt toFloatBits(Float value, unsigned bits) {
  if (bits == 32) return asBits(value);
  return bits == 16 ? asBits(value.resize(Type::F16)).resize(Type::I32) : toUnsignedFloat(value, bits);
}

std::array<Float, 3> fromSharedExponent(UInt word) {
  const Float scale = powerOfTwo((word >> 3 * kSharedMantissaBits) + (kFloatBias - kSmallBias - kSharedMantissaBits));
  const auto channel = [&](unsigned i) { return toFloat((word >> i * kSharedMantissaBits) & 511) * scale; };
  return {channel(0), channel(1), channel(2)};
}

UInt toSharedExponent(std::array<Float, 3> color) {
  for (Float& channel : color) channel = clamp(channel, 0.0F, 511.0F / 512 * 65536);
  const auto mantissaOf = [](Float value, UInt exponent) {
    const Float scale = powerOfTwo((kFloatBias + kSmallBias + kSharedMantissaBits) - exponent);
    return UInt(truncToInt(fma(value, scale, 0.5F)));
  };
  const Float largest = max(max(color[0], color[1]), color[2]);
  constexpr unsigned kLowest = kFloatBias - kSmallBias - 1;
  const UInt estimate = max(asBits(largest) >> kMantissaBits, kLowest) - kLowest;
  const UInt exponent = estimate + (mantissaOf(largest, estimate) >> kSharedMantissaBits);  // Rounding may carry.
  UInt word = exponent << 3 * kSharedMantissaBits;
  for (unsigned i = 0; i < 3; ++i) word |= mantissaOf(color[i], exponent) << i * kSharedMantissaBits;
  return word;
}

// The curves are minimax fits: of ((x + 0.055) / 1.055)^2.4, and of 1.055 q^(5/3) - 0.055 in the fourth root q.
Float srgbToLinear(Float value) {
  const Float curve = polynomial(value - 1.0F, {0.135322955F, 0.423543272F, 0.56775626F, 0.347141054F, 0.322034561F,
                                                1.53145267F, 2.27617643F, 1.0F});
  return select(value <= 0.04045F, value * (1 / 12.92F), curve);
}

Float roughlyFromSrgb(UInt byte) {
  const Float x = toFloat(Int(byte));
  const Float curve = polynomial(
      x, {7.54711913e-14F, -6.97684965e-11F, 3.96956672e-08F, 8.02857267e-06F, 0.000127177889F, 0.000928335008F});
  return select(byte < 11, x * (1 / 255.0F / 12.92F), curve);
}

Float linearToSrgb(Float value) {
  const Float curve = polynomial(sqrt(sqrt(value)) - 1.0F,
                                 {-0.065842792F, -0.0463032765F, -0.0970317843F, 0.57996429F, 1.75795859F, 1.0F});
  return select(value <= 0.0031308F, value * 12.92F, curve);
}

}  // namespace lanewise::stages
