// Points and boxes, as vectors of four floats. Every CPU has those, so the builder is compiled only once.
#pragma once

#include <bit>
#include <limits>

#include "jit/abi/acceleration_structure.h"

namespace lanewise::rays {

/// The fourth lane of a point is no coordinate.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = int32_t __attribute__((vector_size(16)));

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// No coordinate in a tree is larger, so that the sum or difference of a few stays finite.
inline constexpr float kFarthest = 0x1p124F;

constexpr Float4 splat(float value) { return Float4{value, value, value, value}; }
/// Both give `b` if either is a NaN.
inline Float4 least(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 most(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 withinReach(Float4 point) { return least(most(point, splat(-kFarthest)), splat(kFarthest)); }
/// Of a comparison's first three lanes.
inline bool allOf(Int4 mask) { return (mask[0] & mask[1] & mask[2]) != 0; }

struct Box {
  Float4 lower;
  Float4 upper;

  static constexpr Box empty() { return {splat(kInfinity), splat(-kInfinity)}; }
  static Box of(const abi::Bounds& bounds) {
    const auto& [lower, upper] = bounds;
    return {Float4{lower[0], lower[1], lower[2], 0}, Float4{upper[0], upper[1], upper[2], 0}};
  }

  abi::Bounds bounds() const { return {{lower[0], lower[1], lower[2]}, {upper[0], upper[1], upper[2]}}; }
  /// False for an empty box, and for one with a NaN.
  bool isProper() const { return allOf(lower <= upper); }
  Float4 extent() const { return upper - lower; }
  /// Twice the centre, which orders boxes just as well.
  Float4 centre() const { return lower + upper; }
  /// Half of it. No float could hold that of every box.
  double area() const {
    const Float4 sides = extent();
    return double{sides[0]} * (double{sides[1]} + sides[2]) + double{sides[1]} * sides[2];
  }
  void add(const Box& other) { *this = {least(lower, other.lower), most(upper, other.upper)}; }
  void add(Float4 point) { add({point, point}); }
};

}  // namespace lanewise::rays
