// A stage's Input and Output variables. An input is read where the code loads it. An output is a private variable, and
// goes to its slots when the shader ends.
#pragma once

#include "frontend/context.h"

namespace lanewise::frontend {

/// Where one scalar of an interface variable is.
struct Slot {
  ir::Type type = ir::Type::Void;
  bool isSigned = false;
  std::optional<spv::BuiltIn> builtIn;
  ir::InputSlot place;  ///< For a built-in, its `slot` is the component.
};
/// By leaf, then by element.
using Slots = std::vector<std::vector<Slot>>;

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

  Context& context_;
  std::vector<Output> outputs_;
};

/// Loads from a fragment input, taken at another place in the pixel.
ir::Values interpolate(Context& context, const Object& pointer, ir::Position position, const ir::Values& operands);

}  // namespace lanewise::frontend
