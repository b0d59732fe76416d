// What the rules for atomics need of images.
#pragma once

#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {

/// An atomic operation through the result of OpImageTexelPointer. `compared` may be null.
ir::Value atomicOnTexel(Context& context, const Object& pointer, ir::AtomicOp op, ir::Value value, ir::Value compared);
ir::Value loadTexel(Context& context, const Object& pointer, ir::Type type);

}  // namespace lanewise::frontend
