// The builder's rewrites. Each one is exact to the bit, so a result never depends on what was known at compile time.
#pragma once

#include "jit/ir/builder.h"

namespace lanewise::ir {

/// The order of a commutative operation's operands: constants last, and otherwise the older value first.
bool goesSecond(Value a, Value b);

/// A simpler value equal to the instruction described, or null.
Value simplify(Builder& b, Op op, Type type, std::span<const Value> args, uint64_t imm);

}  // namespace lanewise::ir
