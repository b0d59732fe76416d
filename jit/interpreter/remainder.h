// Lets machine code take over a run in the middle.
#pragma once

#include "jit/interpreter/interpreter.h"

namespace lanewise::interpreter {

/// A masked function that does the rest of a run which stopped at `loop`. Its one argument is Outcome::slots.
ir::Function remainderOf(const Program& program, const ir::Inst* loop);

}  // namespace lanewise::interpreter
