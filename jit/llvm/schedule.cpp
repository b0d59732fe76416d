#include "jit/llvm/schedule.h"

#include <queue>
#include <utility>

#include "jit/passes/instructions.h"
#include "jit/passes/strips.h"

namespace lanewise::backend {
namespace {

using ir::Inst;
using ir::Op;

/// Fewer instructions than this, for all chunks together, are not worth a loop.
constexpr size_t kLeastStripCode = 40;
/// The iterations of a longer strip hardly overlap, so each takes two chunks. A load of texels brings as much again.
constexpr size_t kLongStrip = 32;
/// With this many, two chunks of any strip fit. That halves the cost of the loop, and pairs the accesses to slots.
constexpr unsigned kManyRegisters = 32;

/// Whether each chunk of a `shuffle` takes the same lanes of its own.
bool staysInChunk(const ir::Function& function, const Inst* shuffle, unsigned lanes) {
  if (shuffle->args[1]->op != Op::Lanes) return false;
  const std::vector<uint64_t>& sources = function.lanes[shuffle->args[1]->imm];
  for (unsigned lane = 0; lane < function.width; ++lane) {
    if (sources[lane % lanes] >= lanes || sources[lane] != sources[lane % lanes] + lane / lanes * lanes) return false;
  }
  return true;
}

bool onlyReads(const Inst* inst) { return inst->op == Op::Load ? !inst->access().isVolatile : inst->isPure(); }

}  // namespace

Schedule::Schedule(const ir::Function& function, const passes::Shapes& shapes, const passes::Accesses& accesses,
                   const target::Target& target)
    : function_(function),
      shapes_(shapes),
      accesses_(accesses),
      chunkLanes_(target.lanes),
      hasStrips_(passes::runsInStrips(function, target)),
      hasManyRegisters_(target.registers >= kManyRegisters),
      facts_(function) {
  ir::forEachInst(function.root(), [&](const Inst* inst) {
    if (inst->op == Op::Select && shapes[inst].guessed) notePredicted(inst->args[0]);
  });
  divide(function.root()->nest->body);
  divide(function.root()->nest->otherwise);
  if (!hasStrips_) return;
  traceConstruct(function.root());
  assignSlots();
}

void Schedule::notePredicted(const Inst* condition) {
  for (std::vector<const Inst*> left{condition}; !left.empty();) {
    const Inst* value = left.back();
    left.pop_back();
    if (std::exchange(facts_[value].isPredicted, true) || value->op != Op::And) continue;
    left.insert(left.end(), value->args.begin(), value->args.end());
  }
}

std::vector<const Inst*> Schedule::definedBy(const Inst* inst) const {
  if (inst->type == ir::Type::Void) return {};
  if (inst->op != Op::Load) return {inst};
  std::vector<const Inst*> members;
  if (accesses_.groupOf(inst).leader != inst) return members;
  for (const auto& member : accesses_.groupOf(inst).members) members.push_back(member.inst);
  return members;
}

std::vector<const Inst*> Schedule::operandsOf(const Inst* inst) const {
  std::vector<const Inst*> operands(inst->args.begin(), inst->args.end());
  if (inst->op == Op::Shuffle && inst->args[1]->op == Op::Lanes) operands.pop_back();
  if (!isAccess(inst->op)) return operands;
  const passes::AccessGroup& group = accesses_.groupOf(inst);
  if (group.leader != inst) return {};
  if (inst->op != Op::Store) return operands;
  for (const auto& member : group.members) operands.push_back(member.inst->args[ir::kStored]);
  return operands;
}

bool Schedule::fitsStrip(const Inst* inst) const {
  if (!hasStrips_ || inst->type == ir::Type::Void || !mayLeaveRegisters(inst)) return false;
  if (inst->op == Op::Shuffle) return staysInChunk(function_, inst, chunkLanes_);
  if (inst->op != Op::Load) return isArithmetic(inst->op);
  const ir::Access access = inst->access();
  const passes::AccessGroup& group = accesses_.groupOf(inst);
  const auto isUniform = [&](const Inst* operand) { return shapes_.isUniform(operand); };
  return group.leader == inst && group.pattern == passes::Pattern::Scattered && access.bounds != ir::Bounds::Raw &&
         !access.isVolatile && std::ranges::all_of(inst->args.first(ir::kOffset), isUniform) &&
         std::ranges::all_of(group.members, [&](const auto& member) { return mayLeaveRegisters(member.inst); });
}

void Schedule::divide(const ir::Region& region) {
  std::vector<Step> steps;
  std::vector<const Inst*> open;
  const auto isOpen = [&](const Inst* value) { return stripOf(value) == strips_; };
  for (const Inst* inst : region) {
    if (fitsStrip(inst)) {
      if (passes::loadsTexels(accesses_, inst) && isOpen(inst->args[ir::kOffset])) closeStrip(open, steps, inst);
      open.push_back(inst);
      for (const Inst* value : definedBy(inst)) facts_[value].strip = strips_;
      continue;
    }
    if (!open.empty() && (!onlyReads(inst) || std::ranges::any_of(operandsOf(inst), isOpen))) {
      closeStrip(open, steps, inst);
    }
    steps.push_back({inst});
    if (inst->kind() != ir::kConstruct) continue;
    divide(inst->nest->body);
    divide(inst->nest->otherwise);
  }
  steps_.emplace(&region, std::move(steps));
}

void Schedule::closeStrip(std::vector<const Inst*>& open, std::vector<Step>& steps, const Inst* next) {
  const auto loads =
      std::ranges::count_if(open, [&](const Inst* inst) { return passes::loadsTexels(accesses_, inst); });
  if (loads == 0 && open.size() * (function_.width / chunkLanes_) < kLeastStripCode) {
    for (const Inst* inst : open) {
      steps.push_back({inst});
      for (const Inst* value : definedBy(inst)) facts_[value].strip = 0;
    }
    return open.clear();
  }
  const bool takesTwo = hasManyRegisters_ || open.size() > kLongStrip * (1 + loads);
  Step& step = steps.emplace_back(Step{.strip = std::exchange(open, {}), .chunks = takesTwo ? 2U : 1U});
  ++strips_;
  if (next->kind() != ir::kTerminator) return;
  // The jump's other operands are read after the strip, so none may be a parameter that it has replaced.
  const std::span<const ir::Value> receivers = passes::receiversOf(next);
  for (size_t i = 0; i < receivers.size(); ++i) {
    const Inst* operand = next->args[i];
    if (operand != receivers[i] && operand->op == Op::Parameter && operand->target == next->target) return;
    if (stripOf(operand) == strips_ - 1 && !mayLeaveRegisters(receivers[i])) return;
  }
  step.jump = next;
}

void Schedule::trace(const ir::Region& region) {
  const Step* last = nullptr;
  for (const Step& step : stepsOf(region)) {
    ++step_;
    for (const Inst* inst : step.strip) {
      for (const Inst* operand : operandsOf(inst)) use(operand, stripOf(inst));
      for (const Inst* value : definedBy(inst)) define(value);
    }
    if (const Inst* inst = step.inst) {
      const std::vector<const Inst*> operands = operandsOf(inst);
      const uint32_t writer = last && last->jump == inst ? stripOf(last->strip[0]) : 0;
      for (size_t i = 0; i < operands.size(); ++i) {
        const bool isWritten = writer != 0 && stripOf(operands[i]) == writer;
        isWritten ? void(facts_[passes::receiversOf(inst)[i]].needsSlot = true) : use(operands[i], 0);
      }
      inst->kind() == ir::kConstruct ? traceConstruct(inst)
                                     : void(std::ranges::for_each(definedBy(inst), [&](auto* v) { define(v); }));
    }
    last = &step;
  }
}

void Schedule::traceConstruct(const Inst* construct) {
  const ir::Nest& nest = *construct->nest;
  for (const Inst* parameter : nest.parameters) define(parameter);
  for (const Inst* result : nest.results) define(result);
  if (construct->op == Op::Loop) loops_.push_back({++step_, {nest.parameters.begin(), nest.parameters.end()}});
  trace(nest.body);
  trace(nest.otherwise);
  for (const Inst* result : nest.results) facts_[result].lastStep = step_ + 1;
  if (construct->op != Op::Loop) return;
  for (const Inst* value : loops_.back().kept) facts_[value].lastStep = step_;
  loops_.pop_back();
}

void Schedule::define(const Inst* value) {
  facts_[value].firstStep = facts_[value].lastStep = step_;
  values_.push_back(value);
}

void Schedule::use(const Inst* value, uint32_t strip) {
  if (value->kind() == ir::kLeaf || shapes_.isUniform(value)) return;
  Facts& facts = facts_[value];
  facts.needsSlot |= facts.strip != strip;
  facts.lastStep = step_;
  const auto outermost = std::ranges::upper_bound(loops_, facts.firstStep, {}, &OpenLoop::firstStep);
  if (outermost != loops_.end()) outermost->kept.push_back(value);
}

/// A linear scan. The slot that was freed last is taken first, since it is in the cache.
void Schedule::assignSlots() {
  const auto endsLater = [&](const Inst* a, const Inst* b) { return facts_[a].lastStep > facts_[b].lastStep; };
  std::priority_queue<const Inst*, std::vector<const Inst*>, decltype(endsLater)> live(endsLater);
  std::array<std::vector<uint32_t>, 2> unused;  // Of words, and of 64-bit values.
  const auto sizeOf = [](const Inst* value) { return bitsOf(value->type) == 64 ? 1U : 0U; };
  for (const Inst* value : values_) {
    Facts& facts = facts_[value];
    if (!facts.needsSlot) continue;
    for (; !live.empty() && facts_[live.top()].lastStep < facts.firstStep; live.pop()) {
      unused[sizeOf(live.top())].push_back(*slotOf(live.top()));
    }
    std::vector<uint32_t>& free = unused[sizeOf(value)];
    if (free.empty()) free.push_back(std::exchange(slotBytes_, slotBytes_ + (function_.width * 4 << sizeOf(value))));
    facts.slot = free.back();
    free.pop_back();
    live.push(value);
  }
}

}  // namespace lanewise::backend
