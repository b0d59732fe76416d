// Which built-in variables each stage has, and where their values come from.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// Asks the stage for one scalar, without the checks that a shader's own use of it gets.
inline ir::Value emitBuiltIn(ir::Builder& b, ir::BuiltInSlot slot, ir::Type type = ir::Type::I32) {
  return b.emit(ir::Op::BuiltIn, type, {}, ir::toImm(slot));
}

/// One scalar of a built-in input.
ir::Value readBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component);
void writeBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component, ir::Value value);
/// The slot of a built-in that travels between stages.
uint32_t varyingOfBuiltIn(spv::BuiltIn builtIn, uint32_t component);

}  // namespace lanewise::frontend
