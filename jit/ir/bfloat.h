// Conversions of bfloat16, which is the upper half of an f32. The IR has no type for it, and holds its bits in an i16.
#pragma once

#include "jit/ir/math.h"

namespace lanewise::ir {

/// An f32 of the same value.
Float fromBFloat(UInt bits);
/// From a float of any type, with one rounding. A NaN stays one.
UInt toBFloat(Float x, Rounding rounding);
/// From an integer of any type, with one rounding to the nearest.
UInt integerToBFloat(UInt x, bool isSigned);

}  // namespace lanewise::ir
