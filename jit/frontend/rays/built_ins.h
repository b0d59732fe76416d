// The built-in variables of ray-tracing shaders. All come from the invocation's frame.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

ir::Value launchId(ir::Builder& b, uint32_t axis);
ir::Value readRayBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component);

}  // namespace lanewise::frontend
