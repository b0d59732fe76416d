// Tells a shader's author where it will be slow.
#pragma once

#include <string>

#include "jit/ir/function.h"

namespace lanewise::compiler {

/// A line for each branch that diverges, in a function that has no masks yet.
std::string reportBranches(const ir::Function& function);

/// A line for each group of accesses that is not plain scalar or vector code, and a count of all, in a masked function.
std::string reportAccesses(const ir::Function& function);

}  // namespace lanewise::compiler
