// Operations across the active lanes of a subgroup, which is one batch. Whatever is the same in all lanes comes out of
// `ballot`, `any` or a shuffle with a uniform index, so that the compiler knows it.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::ir {

/// The lowest lane that has its bit in a mask, as an i32.
UInt lowestLane(UInt mask);
UInt firstActiveLane(Builder& b);
/// The value, of any type, that the given lane holds.
Value readLane(Value value, UInt lane);
Bool allEqual(Builder& b, Value value);

/// An i64 with a bit for each lane before `lane`, and with one for `lane` too.
UInt lanesBelow(UInt lane);
UInt lanesThrough(UInt lane);

// `op` is Add, Mul, And, Or, Xor, an integer minimum or maximum, FAdd, FMul, FMin or FMax. The last two skip NaNs.
// The order of a float sum or product depends only on which lanes are active.

/// Combines each aligned run of `cluster` lanes. Both sizes are powers of two.
Value reduce(Builder& b, Op op, Value value, unsigned cluster, unsigned subgroupSize);
Value inclusiveScan(Builder& b, Op op, Value value, unsigned subgroupSize);
Value exclusiveScan(Builder& b, Op op, Value value, unsigned subgroupSize);

}  // namespace lanewise::ir
