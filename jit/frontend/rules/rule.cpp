#include "jit/frontend/rules/rule.h"

#include <fmt/core.h>

#include "jit/frontend/values/handles.h"
#include "jit/ir/bfloat.h"
#include "jit/ir/signature.h"

namespace lanewise::frontend {
namespace {

const Rules& allRules() {
  // Never destroyed, since a thread may still be compiling when the process exits.
  static const Rules* const kRules = [] {
    auto* rules = new Rules;
    for (const auto add :
         {addIntegerRules, addFloatRules, addConversionRules, addCompositeRules, addLinearAlgebraRules, addMemoryRules,
          addAtomicRules, addImageRules, addSubgroupRules, addFragmentRules, addPrimitiveRules, addRayQueryRules,
          addRayPipelineRules, addHostRules, addCooperativeMatrixRules}) {
      add(*rules);
    }
    return rules;
  }();
  return *kRules;
}

Object apply(const Rule& rule, Context& context, const Instruction& instruction) {
  Site site{context, context.b, instruction};
  rule(site);
  return std::move(site.result);
}

template <typename Table>
Object dispatch(const Table& table, typename Table::key_type key, Context& context, const Instruction& instruction) {
  const auto rule = table.find(key);
  if (rule == table.end()) unsupported("this instruction");
  return apply(rule->second, context, instruction);
}

}  // namespace

ir::Value Site::component(size_t index, size_t which) const {
  const ir::Values& scalars = values(index);
  if (scalars.size() == 1) return scalars[0];
  require(which < scalars.size(), "an operand has too few components");
  return scalars[which];
}

bool Site::permits(FastMath rewrite) const {
  if (context.module.has(instruction.result, spv::Decoration::NoContraction)) return false;
  if (const auto own = context.module.decoration(instruction.result, spv::Decoration::FPFastMathMode)) {
    return (*own & rewrite) != 0;
  }
  const auto found = context.fastMath.find(type().component);
  return found == context.fastMath.end() ? context.fastMath.empty() : (found->second & rewrite) != 0;
}

Floats Site::floats(size_t index) const {
  const DataType& operandType = *operand(index).type;
  const bool isReal = isFloat(operandType.component) || operandType.isBFloat;
  require(operandType.kind <= DataType::Matrix && isReal, "an operand is not made of floats");
  Floats scalars;
  for (ir::Value value : values(index)) {
    scalars.push_back(operandType.isBFloat ? ir::fromBFloat({b, value})
                                           : ir::Float(b, value).resize(std::max(value->type, ir::Type::F32)));
  }
  return scalars;
}

void Site::giveRounded(const Floats& scalars) {
  ir::Values rounded;
  for (const ir::Float scalar : scalars) {
    rounded.push_back(type().isBFloat ? toBFloat(scalar, ir::Rounding::NearestEven).value()
                                      : scalar.resize(type().component).value());
  }
  give(std::move(rounded));
}

void Site::giveEach(const std::function<ir::Value(size_t)>& compute) {
  checkValueSize(type());
  ir::Values scalars;
  for (size_t i = 0; i < type().scalars; ++i) scalars.push_back(compute(i));
  give(std::move(scalars));
}

void Site::givePairs(const std::function<std::array<ir::Value, 2>(size_t)>& compute) {
  const size_t count = values(0).size();
  ir::Values scalars(2 * count);
  for (size_t i = 0; i < count; ++i) {
    const auto [first, second] = compute(i);
    scalars[i] = first;
    scalars[count + i] = second;
  }
  give(std::move(scalars));
}

Object applyRule(Context& context, const Instruction& instruction) {
  checkHandleOperands(context, instruction);
  if (instruction.opcode != spv::Op::OpExtInst) {
    return dispatch(allRules().core, instruction.opcode, context, instruction);
  }
  const std::string_view set = context.module.definition(instruction.word(0)).string(0);
  Instruction extended = instruction;
  extended.operands = instruction.from(2);
  if (set == "NonSemantic.DebugPrintf") return apply(allRules().debugPrintf, context, extended);
  if (set != "GLSL.std.450") unsupported(fmt::format("the instruction set \"{}\"", set));
  return dispatch(allRules().glsl, instruction.word(1), context, extended);
}

Rule each(ir::Op op) {
  const size_t arity = infoOf(op).signature.substr(2).size();
  return [=](Site& s) {
    s.giveEach([&](size_t i) {
      ir::Values arguments;
      for (size_t operand = 0; operand < arity; ++operand) arguments.push_back(s.component(operand, i));
      return s.b.emit(op, ir::impliedType(op, arguments), arguments);
    });
  };
}

}  // namespace lanewise::frontend
