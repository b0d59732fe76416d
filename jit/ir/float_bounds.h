// What is known about the range of a float.
#pragma once

#include <optional>

#include "jit/ir/function.h"

namespace lanewise::ir {

/// Either may be infinite.
struct FloatBounds {
  double low;
  double high;

  bool operator==(const FloatBounds&) const = default;
};

/// They hold in every lane, active or not. There are none if the value may be NaN. Looks through at most `depth`
/// operations.
std::optional<FloatBounds> boundsOf(const Inst* value, int depth = 6);

/// Whether a float is known to be a number below the limit.
inline bool isBelow(const Inst* value, double limit) {
  const std::optional<FloatBounds> bounds = boundsOf(value);
  return bounds && bounds->high < limit;
}

}  // namespace lanewise::ir
