#include "jit/quick/rules.h"

#include <algorithm>
#include <bit>

#include "jit/passes/instructions.h"

namespace lanewise::quick {
namespace {

using ir::Inst;
using ir::Op;
using ir::Type;

bool hasVectorRule(const Inst* inst) {
  const Reach reach = vectorReachOf(inst->op);
  const auto fits = [&](const Inst* value) {
    return value->type == Type::Bool || bitsOf(value->type) == 32 || (reach == kNarrowToo && !isLong(value->type));
  };
  return reach != kNoTypes && fits(inst) && std::ranges::all_of(inst->args, fits);
}

bool hasScalarRule(const Plan& plan, const Inst* inst) {
  const auto isUniform = [&](const Inst* value) { return plan.isUniform(value); };
  if (inst->op == Op::Fence || inst->op == Op::Clear) return true;
  if (inst->op == Op::Store) return std::ranges::all_of(inst->args, isUniform);
  if (inst->op == Op::Atomic || !isUniform(inst)) return false;
  if (inst->op == Op::Load) return inst->access().bounds != ir::Bounds::Raw || isUniform(inst->args.back());
  // The rule for a vector's division takes a whole one.
  const bool divides = inst->op >= Op::UDiv && inst->op <= Op::SRem;
  return !isArithmetic(inst->op) || usesIntegerRule(inst) || (hasVectorRule(inst) && !divides);
}

bool hasAccessRule(const Plan& plan, const Inst* inst) {
  const uint32_t bytes = passes::elementBytesOf(inst);
  const bool hasCode = inst->op == Op::Atomic ? bytes == 4 && inst->access().atomic < ir::AtomicOp::FAdd : bytes <= 4;
  const bool givesVector = inst->op == Op::Store || !plan.isUniform(inst);
  return hasCode && givesVector && plan.isUniform(inst->args[ir::kBase]) && plan.isUniform(inst->args[ir::kSize]);
}

}  // namespace

bool usesIntegerRule(const Inst* inst) {
  const auto fits = [](const Inst* value) { return value->type == Type::Bool || bitsOf(value->type) >= 32; };
  const bool movesBits = inst->op == Op::ZExt || inst->op == Op::Bitcast || inst->op == Op::Select;
  return hasIntegerRule(inst->op) && (movesBits || (fits(inst) && std::ranges::all_of(inst->args, fits)));
}

bool hasImmediate(const Inst* inst) {
  if (inst->args.size() != 2 || !inst->args[1]->isConst()) return false;
  return (inst->op >= Op::Shl && inst->op <= Op::AShr) ||
         (inst->op == Op::Mul && std::has_single_bit(inst->args[1]->imm));
}

bool staysInVector(const Plan& plan, const Inst* shuffle, unsigned lanes) {
  const Inst* sources = shuffle->args[1];
  const unsigned width = plan.function.width;
  if (width == lanes || plan.isUniform(shuffle->args[0])) return true;
  if (sources->op != Op::Lanes) return false;
  for (unsigned lane = 0; lane < width; ++lane) {
    if (plan.function.lanes[sources->imm][lane] % width / lanes != lane / lanes) return false;
  }
  return true;
}

Emitter::Way wayOf(const Plan& plan, const Inst* inst, unsigned lanes) {
  using Way = Emitter::Way;
  if (hasScalarRule(plan, inst)) return Way::Once;
  if (isAccess(inst->op)) return hasAccessRule(plan, inst) ? Way::InStrip : Way::Interpreted;
  if (plan.isUniform(inst) || isLong(inst->type)) return Way::Interpreted;
  if (inst->op == Op::Shuffle) return staysInVector(plan, inst, lanes) ? Way::InStrip : Way::StartingStrip;
  return hasVectorRule(inst) ? Way::InStrip : Way::Interpreted;
}

}  // namespace lanewise::quick
