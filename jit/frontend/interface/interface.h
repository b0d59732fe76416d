// A stage's Input and Output variables. An input is read where the code loads it. An output is a private variable that
// goes to its slots when the shader ends, or in a geometry shader at once. The invocations of a tessellation control
// shader or a mesh shader share their outputs.
#pragma once

#include "jit/frontend/interface/slots.h"

namespace lanewise::frontend {

class Interface {
 public:
  /// Declares the variables that the entry point lists.
  Interface(Context& context, std::span<const Id> listed);
  /// Emits the outputs that any code writes.
  void writeOutputs();

 private:
  struct Output {
    const Instruction* declaration;
    PrivateVariable* variable;
    Slots slots;
  };
  void declare(const Instruction& declaration);
  Variable& makeVariable(const Instruction& declaration, const DataType& type, bool isInput);

  Context& context_;
  std::vector<Output> outputs_;
};

/// Loads from a fragment input, taken at another place in the pixel.
ir::Values interpolate(Context& context, const Object& pointer, ir::Position position, const ir::Values& operands);

}  // namespace lanewise::frontend
