// Images, samplers and pointers other than device addresses are handles. Generated code trusts what they hold, so a
// handle may only come from another of its kind: an invalid module must not get to pass off a number as one.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// Refuses to take a value of one type for one of another, if either holds a handle and their forms differ.
void requireSameHandles(const DataType& given, const DataType& wanted);

/// Refuses an instruction that would make a handle from anything else. Loads, stores, access chains and calls see to
/// that themselves.
void checkHandleOperands(Context& context, const Instruction& instruction);

}  // namespace lanewise::frontend
