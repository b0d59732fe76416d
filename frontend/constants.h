// Constants and specialization constants.
#pragma once

#include "frontend/context.h"

namespace lanewise::frontend {

Object evaluateConstant(Context& context, const Instruction& instruction);

}  // namespace lanewise::frontend
