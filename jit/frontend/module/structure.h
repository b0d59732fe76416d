// Recovers the tree of constructs that a function's merge instructions describe.
#pragma once

#include "jit/frontend/module/module.h"

namespace lanewise::frontend {

struct Node;
/// Each sequence becomes one region of the IR, so the values that it defines end with it.
using Sequence = std::vector<Node>;

/// One arm of a switch.
struct Case {
  std::vector<uint64_t> literals;
  bool isDefault = false;
  bool isFallenInto = false;  ///< From the case before it.
};

struct Node {
  enum Kind : uint8_t {
    Code,    ///< The phis and the body of `block`.
    Edge,    ///< Gives the phis of `successor` their values for coming from `block`.
    Return,  ///< Gives the function the result that ends `block`. It does not jump.
    Kill,    ///< Applies the rule of what ends `block`, and ends the invocation.
    Exit,    ///< Leaves the construct with this `number`.
    If,      ///< Two regions, on the condition that ends `block`.
    Switch,  ///< A region for each case, on the selector that ends `block`. No lane runs off the end of the last.
    Scope,
    Loop,
  };
  Kind kind;
  const Block* block = nullptr;
  const Block* successor = nullptr;
  unsigned number = 0;  ///< Of a switch, a scope or a loop, and unique in its function.
  std::vector<Sequence> regions;
  std::vector<Case> cases;
};

Sequence recoverStructure(const Module& module, const Function& function);

/// The operand that a phi takes when control comes from the given block.
Id incomingValue(const Instruction& phi, const Block& from);

}  // namespace lanewise::frontend
