// How a value differs from lane to lane.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "jit/ir/function.h"

namespace lanewise::passes {

/// By lane, modulo the value's width. The first lane of each run has 0.
using Offsets = std::array<uint64_t, ir::kMaxWidth>;

/// The shortest run that is worth a scalar of its own: a quad.
inline constexpr unsigned kMinRun = 4;
/// With no more runs than this in a batch, scalar work for each costs about what one vector operation for all does.
inline constexpr unsigned kFewRuns = 4;

/// The lanes of a batch fall into runs. In each, the value is that of the run's first lane plus a known offset:
///
///   uniform      one run, no offsets                 a push constant
///   strided      one run with offsets                gl_GlobalInvocationID.x * 16
///   per row      runs of a row, with offsets         y * pitch + x, in an 8 x 8 workgroup
///   varying      runs of one lane
///
/// Only i32 and i64 have shapes between uniform and varying. A varying bool may be known to be equal over long runs, as
/// `lane < count` is for a count that is a multiple of 16. What it selects then keeps those runs.
struct Shape {
  uint8_t run = 1;
  uint8_t alignment = 0;  ///< The low zero bits of each run's first lane.
  /// Only a guess, as for an index that is clamped at the edge of an array. An access may test it at run time.
  bool guessed = false;
  const Offsets* offsets = nullptr;  ///< Null if all are 0. Equal tables have equal addresses.
  uint8_t equalLanes = 1;            ///< The length of those runs of a varying bool.

  uint64_t offset(unsigned lane) const { return offsets ? (*offsets)[lane] : 0; }
  /// What an i32 gains from one lane to another of the same run.
  int64_t distance(unsigned from, unsigned to) const {
    return ir::signExtend(offset(to) - offset(from), ir::Type::I32);
  }
  /// Whether scalars can stand for the value.
  bool isExact() const { return run > 1 && !guessed; }
  /// A guess counts as varying.
  Shape withoutGuess() const { return isExact() ? *this : Shape{}; }
  /// The longest runs within which all lanes are equal.
  unsigned flatRun() const {
    unsigned flat = std::max(run, equalLanes);
    for (unsigned lane = 1; offsets && lane < ir::kMaxWidth; ++lane) {
      if (lane % run != 0 && offset(lane) != offset(lane - 1)) flat = std::min(flat, 1U << std::countr_zero(lane));
    }
    return flat;
  }
  bool operator==(const Shape&) const = default;
};

}  // namespace lanewise::passes
