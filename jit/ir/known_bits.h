// What an integer's operands say about its largest value and its low zero bits. That removes bounds checks, and shows
// when a division or a shift keeps an index contiguous.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::ir {

/// Sets `limit` and `alignment`. They hold in every lane, active or not.
void inferKnownBits(const Function& function, Inst* inst);

/// Whether each byte of an i32 is known to be below 128.
bool hasSmallBytes(const Inst* value);

inline bool isNonNegative(Value value) { return value->limit < signBitOf(value->type); }

/// Whether it is a constant mask that clears some low bits and keeps all the others.
inline bool roundsDown(const Inst* mask) {
  return mask->isConst() && mask->imm != 0 && (mask->imm | (mask->imm - 1)) == onesOf(mask->type);
}

}  // namespace lanewise::ir
