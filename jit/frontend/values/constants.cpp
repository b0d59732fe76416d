#include "jit/frontend/values/constants.h"

#include <algorithm>

#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;

Object scalarConstant(Context& context, const Instruction& instruction, uint64_t bits) {
  const DataType& type = context.types[instruction.type];
  require(type.kind == DataType::Scalar, "its type is not a scalar");
  if (const auto specId = context.module.decoration(instruction.result, spv::Decoration::SpecId)) {
    const auto given = context.source.specialization.find(*specId);
    if (given != context.source.specialization.end()) bits = given->second;
  }
  return {&type, {context.b.constant(type.component, type.component == ir::Type::Bool ? uint64_t{bits != 0} : bits)}};
}

/// The builder folds constants, so the rule of an ordinary instruction computes a constant too.
Object fold(Context& context, Instruction instruction, spv::Op opcode, size_t firstOperand) {
  instruction.opcode = opcode;
  instruction.operands = instruction.from(firstOperand);
  Object result = applyRule(context, instruction);
  require(result.type && std::ranges::all_of(result.scalars, [](ir::Value scalar) { return scalar->isConst(); }),
          "its operands are not all constants");
  return result;
}

}  // namespace

Object evaluateConstant(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    case OpConstantTrue:
    case OpSpecConstantTrue: return scalarConstant(context, instruction, 1);
    case OpConstantFalse:
    case OpSpecConstantFalse: return scalarConstant(context, instruction, 0);
    case OpConstant:
    case OpSpecConstant:
      return scalarConstant(context, instruction,
                            instruction.literal(0, bitsOf(context.types[instruction.type].component)));
    case OpConstantComposite:
    case OpSpecConstantComposite: return fold(context, instruction, OpCompositeConstruct, 0);
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: return fold(context, instruction, OpCompositeConstructReplicateEXT, 0);
    case OpSpecConstantOp: return fold(context, instruction, instruction.as<spv::Op>(0), 1);
    case OpConstantSizeOfEXT: return scalarConstant(context, instruction, context.types[instruction.word(0)].bytes);
    case OpConstantNull:
    case OpUndef: return context.zero(context.types[instruction.type]);
    default: unsupported("this instruction, outside a function,");
  }
}

}  // namespace lanewise::frontend
