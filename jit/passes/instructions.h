// Small questions about one instruction, which several passes and both back ends ask.
#pragma once

#include <algorithm>

#include "jit/ir/function.h"

namespace lanewise::passes {

/// The `repeat` of a loop, or null if it never goes round.
inline ir::Inst* repeatOf(const ir::Inst* loop) {
  return loop->nest->body.back()->op == ir::Op::Repeat ? loop->nest->body.back() : nullptr;
}

/// Those of a construct or an `image`. Any other instruction has none.
inline std::span<const ir::Value> resultsOf(const ir::Inst* inst) {
  return inst->nest ? std::span<const ir::Value>(inst->nest->results) : std::span<const ir::Value>();
}

/// The results or parameters that the operands of a jump or a loop become. Any other instruction has none.
inline std::span<const ir::Value> receiversOf(const ir::Inst* inst) {
  switch (inst->op) {
    case ir::Op::Exit: return inst->target->nest->results;
    case ir::Op::Repeat: return inst->target->nest->parameters;
    case ir::Op::Loop: return inst->nest->parameters;
    default: return {};
  }
}

/// Calls `use` on each operand of the instruction and of all that it contains.
template <typename Use>
void forEachOperand(const ir::Inst* inst, const Use& use) {
  std::ranges::for_each(inst->args, use);
  if (inst->kind() != ir::kConstruct) return;
  ir::forEachInst(inst, [&](const ir::Inst* inner) { std::ranges::for_each(inner->args, use); });
}

/// What a load, store or atomic touches in each lane.
inline uint32_t elementBytesOf(const ir::Inst* access) {
  return bytesOf(access->op == ir::Op::Store ? access->args[ir::kStored]->type : access->type);
}

/// Memory holds no bools, so a pass that puts one there widens it to a word.
constexpr ir::Type storedType(ir::Type type) { return type == ir::Type::Bool ? ir::Type::I32 : type; }

}  // namespace lanewise::passes
