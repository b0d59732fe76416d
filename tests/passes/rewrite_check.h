// Checks a pass on printed IR.
#pragma once

#include <doctest/doctest.h>

#include "jit/ir/text.h"
#include "jit/ir/verify.h"
#include "jit/passes/passes.h"

namespace lanewise::passes {

using Pass = ir::Function (*)(const ir::Function&);
inline constexpr unsigned kTestWidth = 8;

inline void checkRewrite(std::initializer_list<Pass> passes, std::string_view before, std::string_view after) {
  ir::Function function = ir::parse(before, kTestWidth);
  for (const Pass pass : passes) {
    function = pass(function);
    ir::verify(function);
  }
  // Both sides are read and printed once more, so names and the order of commuting operands do not matter.
  CHECK(ir::print(ir::parse(ir::print(function), kTestWidth)) == ir::print(ir::parse(after, kTestWidth)));
}

inline void checkUnchanged(Pass pass, std::string_view text) { checkRewrite({pass}, text, text); }

/// Clears away the variables that masking and splitting leave.
inline ir::Function tidy(const ir::Function& function) {
  return removeDeadCode(simplify(removeDeadCode(promote(function))));
}

}  // namespace lanewise::passes
