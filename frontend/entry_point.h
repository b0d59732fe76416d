// Picks a module's entry point, and reads its execution modes.
#pragma once

#include "frontend/context.h"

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

}  // namespace lanewise::frontend
