// An `image` instruction with its operands, and the records that it reads.
#pragma once

#include "jit/abi/image_descriptor.h"
#include "jit/abi/sampler_descriptor.h"
#include "jit/ir/typed.h"
#include "jit/stages/arguments.h"

namespace lanewise::stages {

inline bool usesSampler(const ir::ImageOp& op) {
  using enum ir::ImageAction;
  return op.action == Sample || op.action == Gather || op.action == QueryLod;
}

/// Whether the level of detail comes from the coordinates of the other lanes of the quad.
inline bool takesDerivatives(const ir::ImageOp& op) {
  const bool needsLod = op.action == ir::ImageAction::Sample || op.action == ir::ImageAction::QueryLod;
  return needsLod && op.countOf(ir::ImageOperand::Lod) + op.countOf(ir::ImageOperand::GradientX) == 0;
}

struct ImageInstruction {
  ir::Builder& b;
  ir::ImageOp op;
  ir::Values args;

  bool has(ir::ImageOperand role) const { return op.countOf(role) != 0; }
  ir::Value operand(ir::ImageOperand role, unsigned i = 0) const { return args[op.firstOf(role) + i]; }
  ir::Float real(ir::ImageOperand role, unsigned i = 0) const { return {b, operand(role, i)}; }
  ir::UInt whole(ir::ImageOperand role, unsigned i = 0) const { return {b, operand(role, i)}; }
  /// Gives a role other operands, or none.
  void replace(ir::ImageOperand role, std::span<const ir::Value> values);

  /// Of a face, for a cube.
  unsigned axes() const;
  /// The coordinates before the layer, when they are floats: a cube has a direction.
  unsigned directions() const { return op.dim == ir::ImageDim::Cube ? 3 : axes(); }
  std::vector<ir::Type> resultTypes() const;
  ir::Values zeros() const;
  /// The results that a texel gives. A view of another numeric type or width gives its low bits.
  ir::Values resultsOf(std::span<const ir::Value, 4> texel) const;
};

/// An `if` that gives the values that its arms return.
template <typename Then, typename Otherwise>
ir::Values branch(ir::Bool condition, std::span<const ir::Type> types, Then&& then, Otherwise&& otherwise) {
  if (condition.value()->isConst()) return condition.value()->imm != 0 ? then() : otherwise();
  ir::Builder& b = condition.builder();
  ir::Inst* construct = b.beginIf(condition, types);
  b.exit(construct, then());
  b.beginElse();
  b.exit(construct, otherwise());
  return b.end();
}

}  // namespace lanewise::stages
