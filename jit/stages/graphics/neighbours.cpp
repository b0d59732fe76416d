#include "jit/stages/graphics/neighbours.h"

#include <algorithm>

#include "jit/stages/image/instruction.h"

namespace lanewise::stages {

using namespace ir;

Neighbours::Neighbours(const Shader& shader)
    : steps_(shader.function.size(), kNever), areDispensable_(shader.subgroupSize == 0) {
  forEachInst(shader.function.root(), [&](const Inst* inst) {
    for (Value arg : inst->args) steps_[arg->id] = stepsOf(arg);
    steps_[inst->id] = measure(inst);
    areDispensable_ &= canDoAlone(shader.function, inst);
    if (inst->op != Op::Image || stepsTo(inst->args) != 0) return;
    for (Value result : inst->nest->results) steps_[result->id] = 0;
  });
}

std::optional<uint32_t> Neighbours::cornersRead(const Function& function, const Inst* shuffle) {
  if (shuffle->args[1]->op != Op::Lanes) return std::nullopt;
  const std::vector<uint64_t>& table = function.lanes[shuffle->args[1]->imm];
  for (size_t lane = 0; lane < table.size(); ++lane) {
    if (table[lane % 4] >= 4 || table[lane] != lane / 4 * 4 + table[lane % 4]) return std::nullopt;
  }
  return table[0] | table[1] << 2 | table[2] << 4 | table[3] << 6;
}

uint8_t Neighbours::stepsOf(Value value) const {
  return value->kind() == kLeaf && value->op != Op::Lanes ? 0 : steps_[value->id];
}

uint8_t Neighbours::stepsTo(std::span<const Value> values) const {
  uint8_t most = 0;
  for (Value value : values) most = std::max(most, stepsOf(value));
  return most;
}

uint8_t Neighbours::measure(const Inst* inst) const {
  if (inst->op == Op::Input) {
    if (!inst->args.empty()) return kNever;
    return fromImm<InputSlot>(inst->imm).interpolation == Interpolation::Flat ? 0 : 1;
  }
  if (inst->op == Op::BuiltIn) return fromImm<BuiltInSlot>(inst->imm).builtIn == BuiltIn::SampleMask ? kNever : 1;
  const uint8_t before = stepsTo(inst->args);
  if (before == 0) return inst->isPure() || inst->op == Op::Load ? 0 : kNever;
  const bool canRepeat = isArithmetic(inst->op) || (inst->op == Op::Load && inst->isPure());
  return canRepeat ? std::min<uint8_t>(before + 1, kNever) : kNever;
}

bool Neighbours::canDoAlone(const Function& function, const Inst* inst) const {
  if (inst->op == Op::Shuffle) return cornersRead(function, inst) && stepsOf(inst->args[0]) != kNever;
  if (inst->op != Op::Image || !takesDerivatives(function.imageOps[inst->imm])) return true;
  const ImageOp& op = function.imageOps[inst->imm];
  return stepsTo(inst->args.subspan(op.firstOf(ImageOperand::Coordinate), op.countOf(ImageOperand::Coordinate))) !=
         kNever;
}

}  // namespace lanewise::stages
