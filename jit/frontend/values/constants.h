// Constants and specialization constants.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

Object evaluateConstant(Context& context, const Instruction& instruction);

}  // namespace lanewise::frontend
