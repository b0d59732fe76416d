// An `image` instruction with its operands, as the code that lowers it sees it.
#pragma once

#include "jit/abi/image_descriptor.h"
#include "jit/abi/sampler_descriptor.h"
#include "jit/ir/typed.h"
#include "jit/stages/arguments.h"

namespace lanewise::stages {

inline constexpr unsigned kCubeFaces = 6;

inline bool usesSampler(const ir::ImageOp& op) {
  using enum ir::ImageAction;
  return op.action == Sample || op.action == Gather || op.action == QueryLod;
}

/// Whether the level of detail comes from the coordinates of the other lanes of the quad.
inline bool takesDerivatives(const ir::ImageOp& op) {
  const bool needsLod = op.action == ir::ImageAction::Sample || op.action == ir::ImageAction::QueryLod;
  return needsLod && op.countOf(ir::ImageOperand::Lod) + op.countOf(ir::ImageOperand::GradientX) == 0;
}

/// Of the operands of a role from Coordinate on.
ir::Type operandType(const ir::ImageOp& op, ir::ImageOperand role);

struct ImageInstruction {
  ir::Builder& b;
  ir::ImageOp op;
  ir::Values args;
  /// A sample also gets code for the cases that are common where neighbouring lanes shade neighbouring pixels. That
  /// nearly doubles its size, and changes no result.
  bool takesShortcuts = false;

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

}  // namespace lanewise::stages
