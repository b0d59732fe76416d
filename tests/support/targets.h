// The ways of compiling that a result must not depend on.
#pragma once

#include <string>
#include <vector>

#include "jit/compiler/compiler.h"

namespace lanewise::test {

/// LLVM and the quick compiler for every instruction set that this CPU runs, and last the interpreter, at each of these
/// widths, with verification on.
std::vector<compiler::Options> targets(const std::vector<unsigned>& widths = {8, 16, 32, 64});

std::string describe(const compiler::Options& options);

}  // namespace lanewise::test
