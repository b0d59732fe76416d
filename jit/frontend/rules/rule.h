// A rule says what one SPIR-V instruction computes. Each file in this folder adds a family of them to one table.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "jit/frontend/context.h"

namespace lanewise::frontend {

using Floats = std::vector<ir::Float>;

/// The bits of FPFastMathMode that are made use of.
enum FastMath : uint32_t {
  kIgnoreSignOfZero = static_cast<uint32_t>(spv::FPFastMathModeMask::NSZ),
  kAllowReciprocal = static_cast<uint32_t>(spv::FPFastMathModeMask::AllowRecip),
  kAllowContract = static_cast<uint32_t>(spv::FPFastMathModeMask::AllowContract),
};

/// The instruction that a rule is applied to. Operands count from the first after the result, or after the number of
/// an extended instruction.
struct Site {
  Context& context;
  ir::Builder& b;
  const Instruction& instruction;
  Object result;
  /// If there are any, they stand for the operands: the rule is being applied to elements of cooperative matrices.
  std::span<const Object> elements;

  bool has(size_t index) const { return index < instruction.operands.size(); }
  uint32_t word(size_t index) const { return instruction.word(index); }
  const Object& operand(size_t index) const {
    return index < elements.size() ? elements[index] : context.object(word(index));
  }
  const ir::Values& values(size_t index) const { return operand(index).scalars; }
  ir::Value scalar(size_t index) const { return values(index).at(0); }
  uint64_t constant(size_t index) const { return context.constant(word(index)); }
  /// One component of an operand. A scalar stands for all of them.
  ir::Value component(size_t index, size_t which) const;
  /// An operand's components, with halves widened, for a formula of several steps. `giveRounded` narrows them again.
  Floats floats(size_t index) const;

  const DataType& type() const { return context.types[instruction.type]; }
  /// Whether the result may differ from that of one rounding for each operation.
  bool mayContract() const { return permits(kAllowContract); }
  bool permits(FastMath rewrite) const;

  void give(ir::Values scalars) { result = plainObject(type(), std::move(scalars)); }
  void giveRounded(const Floats& scalars);
  /// Gives `compute(i)` for each component i of the result.
  void giveEach(const std::function<ir::Value(size_t)>& compute);
  /// Gives the components of `compute(i)[0]`, then those of `compute(i)[1]`: a struct of two scalars or vectors.
  void givePairs(const std::function<std::array<ir::Value, 2>(size_t)>& compute);
};

using Rule = std::function<void(Site&)>;

struct Rules {
  std::unordered_map<spv::Op, Rule> core;
  std::unordered_map<uint32_t, Rule> glsl;
  Rule debugPrintf;

  Rule& operator[](spv::Op opcode) { return core[opcode]; }
  Rule& operator[](GLSLstd450 number) { return glsl[number]; }
};

void addIntegerRules(Rules& rules);
void addFloatRules(Rules& rules);
void addConversionRules(Rules& rules);
void addCompositeRules(Rules& rules);
void addLinearAlgebraRules(Rules& rules);
void addMemoryRules(Rules& rules);
void addAtomicRules(Rules& rules);
void addImageRules(Rules& rules);
void addSubgroupRules(Rules& rules);
void addFragmentRules(Rules& rules);
void addPrimitiveRules(Rules& rules);
void addRayQueryRules(Rules& rules);
void addRayPipelineRules(Rules& rules);
void addHostRules(Rules& rules);
/// It also extends the arithmetic, the conversions and the composites to matrices, so it comes after their rules.
void addCooperativeMatrixRules(Rules& rules);

/// The pointer operand at `index`, as the memory operands from `firstMask` on qualify it.
Object qualifiedPointer(Site& s, size_t index, size_t firstMask);

/// Emits any instruction but a call, a phi, a branch or a return, and returns its result.
Object applyRule(Context& context, const Instruction& instruction);

/// The rule that applies one IR operation to each component.
Rule each(ir::Op op);

/// The rule that applies a function of typed scalars, such as `[](Float x) { return 1.0 / x; }`, to each component.
template <typename Result, typename... Arguments>
Rule each(Result (*function)(Arguments...)) {
  return [function](Site& s) {
    s.giveEach([&](size_t i) {
      auto operand = [&, next = size_t{0}]() mutable { return s.component(next++, i); };
      const std::tuple<Arguments...> arguments{Arguments(s.b, operand())...};
      return std::apply(function, arguments).value();
    });
  };
}
template <typename Lambda>
Rule each(Lambda lambda) {
  return each(+lambda);
}

}  // namespace lanewise::frontend
