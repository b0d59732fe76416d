// Reads the signatures in the table of operations.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::ir {

/// The result type, for an operation whose signature fixes it or ties it to an operand.
Type impliedType(Op op, std::span<const Value> args);

/// Throws an InternalError unless the types fit.
void checkSignature(Op op, Type type, std::span<const Value> args);

}  // namespace lanewise::ir
