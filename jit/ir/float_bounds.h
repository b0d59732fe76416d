// What is known about the range of a float.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::ir {

/// A number that the value never exceeds, or infinity if none is known or it may be NaN. Looks through at most `depth`
/// operations.
double upperBoundOf(const Inst* value, int depth = 4);

}  // namespace lanewise::ir
