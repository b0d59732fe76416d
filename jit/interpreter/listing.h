// A function's tree laid out as a list of steps and jumps, with a slot for each value.
#pragma once

#include <vector>

#include "jit/interpreter/step.h"
#include "jit/passes/tree.h"

namespace lanewise::interpreter {

struct Listing {
  /// It points into the function, which must outlive it.
  explicit Listing(const ir::Function& function);

  std::vector<Step> steps;
  passes::InstMap<uint32_t> slotOf;
  uint32_t slotBytes = 0;
  std::vector<std::byte> constants;        ///< The first slots, as every run starts with them.
  std::vector<const ir::Inst*> arguments;  ///< Those that the function uses. Each run fills in their slots.
};

}  // namespace lanewise::interpreter
