// What each OpVariable stands for, other than an input or an output.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// Declares the Private variables that the entry point uses, and lays out its shared memory.
void declareGlobals(Context& context);

/// Declares a Function or Private variable where the builder stands, and returns the pointer to it.
Object declareVariable(Context& context, const Instruction& declaration);

/// The pointer to a variable, which is given its initial value if it has one.
Object initializedPointer(Context& context, const Instruction& declaration, Variable& variable);

/// The pointer to a buffer, an image, a sampler, an array of one of those, or the push constants.
Object resourcePointer(Context& context, const Instruction& declaration);

}  // namespace lanewise::frontend
