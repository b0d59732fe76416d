// Emits a function's tree of constructs, and inlines the functions that it calls.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// Afterwards the builder stands where all invocations arrive, the discarded ones too.
void emitEntryFunction(Context& context, Id function);

}  // namespace lanewise::frontend
