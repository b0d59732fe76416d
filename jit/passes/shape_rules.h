// How each operation changes the shapes of its operands. shapes.h applies these rules to a whole function.
#pragma once

#include <set>

#include "jit/passes/shape.h"

namespace lanewise::passes {

/// It owns the tables of offsets that its shapes point to.
class ShapeRules {
 public:
  explicit ShapeRules(const ir::Function& function) : function_(function), width_(function.width) {}

  /// The shape of an instruction that is not a parameter or a result, given those of its operands.
  Shape of(const ir::Inst* inst, std::span<const Shape> args);
  /// The shape of a value that the whole batch takes from one of two.
  Shape join(const Shape& a, const Shape& b, ir::Type type);

 private:
  template <typename Lane>
  Shape make(ir::Type type, unsigned run, unsigned alignment, bool guessed, Lane offsetOf);
  Shape shorten(const Shape& shape, unsigned run, ir::Type type);
  Shape flat(const ir::Inst* inst, std::span<const Shape> args) const;
  Shape ofBool(unsigned equalLanes) const;
  Shape order(const ir::Inst* inst, std::span<const Shape> args);
  Shape linear(const ir::Inst* inst, const Shape& a, const Shape& b);
  Shape withoutCarry(const ir::Inst* inst, const Shape& a);
  Shape withoutLowBits(const ir::Inst* inst, const Shape& a);
  Shape guess(const ir::Inst* inst, std::span<const Shape> args);
  Shape select(const ir::Inst* inst, std::span<const Shape> args);
  Shape load(const ir::Inst* inst, std::span<const Shape> args) const;
  Shape uniform(const ir::Inst* inst) const { return {static_cast<uint8_t>(width_), inst->alignment}; }

  const ir::Function& function_;
  unsigned width_;
  std::set<Offsets> tables_;
};

}  // namespace lanewise::passes
