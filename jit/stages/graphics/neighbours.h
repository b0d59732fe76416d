// Finds out whether a fragment shader can do without the rest of its quad. Most derivatives are taken of values that
// follow from the inputs in a few steps, and an invocation can repeat those steps for a neighbour's place.
#pragma once

#include <optional>

#include "jit/ir/shader.h"

namespace lanewise::stages {

class Neighbours {
 public:
  explicit Neighbours(const ir::Shader& shader);

  /// Whether every value that an invocation takes from another can be worked out again.
  bool areDispensable() const { return areDispensable_; }
  /// For a value that can: whether it differs over a quad.
  bool differ(ir::Value value) const { return steps_[value->id] != 0; }

  /// For a shuffle within quads, the corner that each corner reads, in two bits each.
  static std::optional<uint32_t> cornersRead(const ir::Function& function, const ir::Inst* shuffle);

 private:
  static constexpr uint8_t kMostSteps = 24;
  static constexpr uint8_t kNever = kMostSteps + 1;

  uint8_t stepsOf(ir::Value value) const;
  uint8_t stepsTo(std::span<const ir::Value> values) const;
  uint8_t measure(const ir::Inst* inst) const;
  bool canDoAlone(const ir::Function& function, const ir::Inst* inst) const;

  std::vector<uint8_t> steps_;  ///< By value, the longest chain of operations from an input that differs.
  bool areDispensable_;
};

}  // namespace lanewise::stages
