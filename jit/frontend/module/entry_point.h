// Picks a module's entry point, and reads its execution modes.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

struct EntryPoint {
  const Instruction* instruction;
  std::optional<ir::Stage> stage;  ///< Absent for a stage that the IR does not have.
  Id function;
  std::string_view name;
  std::span<const Id> interface;
};

EntryPoint findEntryPoint(const Module& module, const Source& source);

/// Fills in the shader's workgroup size and its other properties.
void readExecutionModes(Context& context, const EntryPoint& entry);

/// Its stage, and the application's name for it, or else its source file, or else a hash of its module.
std::string describeShader(const Module& module, const EntryPoint& entry, const Source& source);

}  // namespace lanewise::frontend
