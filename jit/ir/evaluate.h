// The arithmetic operations on constants. Generated code gives exactly these bits, apart from the payload of a NaN.
#pragma once

#include <array>

#include "jit/ir/ops.h"
#include "jit/ir/type.h"

namespace lanewise::ir {

uint64_t encodeFloat(Type type, double value);
double decodeFloat(Type type, uint64_t bits);

/// `from` is the type of the first operand.
uint64_t evaluate(Op op, Type type, Type from, const std::array<uint64_t, 3>& args, uint64_t imm = 0);

}  // namespace lanewise::ir
