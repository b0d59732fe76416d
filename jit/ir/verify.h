// Checks the invariants that function.h states.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::ir {

/// Throws an InternalError that names the first broken invariant.
void verify(const Function& function);

}  // namespace lanewise::ir
