// Finds how often a loop goes round, by running its counters. They need not start from a constant: a loop from x - 1
// to x + 1 makes three trips in every lane.
#pragma once

#include <optional>

#include "jit/ir/function.h"

namespace lanewise::passes {

/// A value is traced back to a counter through at most this many operations.
inline constexpr int kMaxCounterDepth = 8;

struct Trips {
  uint32_t count = 0;  ///< The most times that the body is started.
  /// A condition that in every lane has the value `leavesWhen` on trip `count`, and on no earlier one. It may be null.
  ir::Value condition = nullptr;
  bool leavesWhen = false;
};

/// Gives nothing for a loop that may make more than a few dozen trips. The loop must have a `repeat`.
std::optional<Trips> countTrips(const ir::Function& function, const ir::Inst* loop);

/// Whether the loop is known to be left, if its body ends: it never repeats, makes few trips, or counts to a bound.
bool mustEnd(const ir::Function& function, const ir::Inst* loop);

}  // namespace lanewise::passes
