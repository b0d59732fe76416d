#include "target/x86_64/quick/strips.h"

#include <bit>
#include <utility>

namespace lanewise::quick {

using ir::Inst;
using ir::Op;

namespace {

/// Whether the rule takes the second operand as a part of an instruction.
bool hasImmediate(const Inst* inst) {
  if (inst->args.size() != 2 || !inst->args[1]->isConst()) return false;
  return (inst->op >= Op::Shl && inst->op <= Op::AShr) ||
         (inst->op == Op::Mul && std::has_single_bit(inst->args[1]->imm));
}

}  // namespace

Strips::Strips(Assembler& assembler) : a(assembler), registers_(a.isAvx512 ? 32 : 16), states_(a.plan.function) {}

bool Strips::staysInVector(const Inst* shuffle) const {
  const Inst* sources = shuffle->args[1];
  if (a.vectors == 1 || a.plan.isUniform(shuffle->args[0])) return true;
  if (sources->op != Op::Lanes) return false;
  const unsigned width = a.plan.function.width;
  for (unsigned lane = 0; lane < width; ++lane) {
    if (a.plan.function.lanes[sources->imm][lane] % width / a.lanes != lane / a.lanes) return false;
  }
  return true;
}

/// In the order in which `instruction` asks for them.
void Strips::listUses(const Inst* inst) {
  const auto add = [&](const Inst* value) { uses_.push_back({value, kNever}); };
  if (inst->op == Op::Shuffle && !staysInVector(inst)) return add(inst->args[1]);
  if (!isAccess(inst->op))
    return void(std::ranges::for_each(inst->args.first(hasImmediate(inst) ? 1 : inst->args.size()), add));
  add(inst->args[ir::kOffset]);
  if (!inst->args.back()->isConst(1)) add(inst->args.back());
  if (inst->op == Op::Load) return;
  if (const passes::AccessGroup* group = a.plan.groupOf(inst)) {
    for (const auto& member : group->members) add(member.inst->args[ir::kStored]);
  } else {
    std::ranges::for_each(inst->args.subspan(ir::kStored, inst->op == Op::Atomic ? 2 : 1), add);
  }
}

void Strips::emit(const Strip& strip) {
  uses_.clear();
  for (const Inst* inst : strip.instructions) listUses(inst);
  for (const Move& move : strip.moves) uses_.push_back({move.from, kNever});
  for (uint32_t index = uses_.size(); index-- > 0;)
    uses_[index].next = std::exchange(states_[uses_[index].value].nextUse, index);
  nextUse_ = 0;

  Xbyak::Label& next = a.newLabel();
  if (a.vectors > 1) {
    a.xor_(a.vectorOffset.cvt32(), a.vectorOffset.cvt32());
    a.bind(next);
  }
  for (const Inst* inst : strip.instructions) {
    instruction(inst, strip.end);
    finishInstruction();
  }
  for (const Move& move : strip.moves) {
    a.vmovups(a.currentOf(a.frame[move.to]), operand());
    finishInstruction();
  }
  if (a.vectors > 1) {
    a.add(a.vectorOffset.cvt32(), 4 * a.lanes);
    a.cmp(a.vectorOffset.cvt32(), 4 * a.plan.function.width);
    a.jne(next);
  }
}

void Strips::instruction(const Inst* inst, uint32_t end) {
  if (isAccess(inst->op)) return access(inst, end);
  if (inst->op == Op::Shuffle) return shuffle(inst, end);
  std::array<Vector, 3> operands;
  const size_t count = hasImmediate(inst) ? 1 : inst->args.size();
  for (size_t i = 0; i < count; ++i) operands[i] = operand();
  const Vector result = fresh(true);
  emitVector(a, inst, result, std::span(operands).first(count));
  define(inst, result, end);
}

void Strips::shuffle(const Inst* inst, uint32_t end) {
  if (staysInVector(inst)) {
    const Vector values = operand();
    const Vector sources = operand();
    const Vector result = fresh(true);
    a.vpermd(result, sources, values);
    return define(inst, result, end);
  }
  const Vector sources = operand();
  const Vector result = fresh(true);
  const Vector indices = a.temporary(0, result), active = a.temporary(1, result);
  a.splat(indices, a.plan.function.width - 1);
  a.vandps(indices, indices, sources);
  a.splat(result, 0);
  const Address values = a.ptr[a.startOf(a.frame[inst->args[0]]) + indices * 4];
  if (a.isAvx512) {
    a.kxnorw(a.k1, a.k1, a.k1);
    a.vgatherdps(result | a.k1, values);
  } else {
    a.vpcmpeqd(active, active, active);
    a.vgatherdps(result, values, active);
  }
  define(inst, result, end);
}

void Strips::access(const Inst* inst, uint32_t end) {
  const passes::AccessGroup* group = a.plan.groupOf(inst);
  const passes::AccessGroup::Member alone{const_cast<Inst*>(inst), 0};
  AccessSite site;
  site.inst = inst;
  site.members = group ? std::span(group->members) : std::span(&alone, 1);
  site.leaderPosition = group ? group->leaderPosition : 0;
  site.offsets = operand();
  if (!inst->args.back()->isConst(1)) site.predicate = operand();
  const size_t values = inst->op == Op::Load ? 0 : inst->op == Op::Atomic ? 2 : site.members.size();
  for (size_t i = 0; i < values; ++i) site.values.at(i) = operand();
  if (inst->op == Op::Store) return emitAccess(a, site);

  const uint32_t words = std::bit_ceil(site.members.back().position / 4 + 1);
  for (uint32_t i = 0; i < words; ++i) site.results.at(i) = fresh(false);
  emitAccess(a, site);
  for (const auto& [member, position] : site.members) {
    Vector holder = site.results[position / 4];
    // Loads of different types may have the same place.
    if (holders_[holder.getIdx()] != nullptr) a.moveVector(holder = fresh(false), site.results[position / 4]);
    define(member, holder, end);
  }
}

Vector Strips::operand() {
  const Use& use = uses_[nextUse_++];
  State& state = states_[use.value];
  if (state.place == kNowhere) {
    const Vector holder = fresh(false);
    state.isLocal ? a.vmovups(holder, a.ptr[a.frameBase + state.spill]) : a.loadVector(holder, a.frame[use.value]);
    holders_[holder.getIdx()] = use.value;
    state.place = static_cast<int8_t>(holder.getIdx());
  }
  state.nextUse = use.next;
  busy_ |= 1U << state.place;
  return vectorOf(state.place, a.lanes);
}

Vector Strips::fresh(bool mayReuse) {
  int chosen = kNowhere;
  for (uint32_t rest = mayReuse ? busy_ : 0; rest != 0 && chosen == kNowhere; rest &= rest - 1) {
    if (states_[holders_[std::countr_zero(rest)]].nextUse == kNever) chosen = std::countr_zero(rest);
  }
  uint32_t furthest = 0;
  for (int index = Assembler::kTemporaries, best = kNowhere; chosen == kNowhere; ++index) {
    if (index == registers_) {
      chosen = best;
    } else if ((busy_ >> index & 1) == 0) {
      if (holders_[index] == nullptr) {
        chosen = index;
      } else if (states_[holders_[index]].nextUse >= furthest) {
        furthest = states_[holders_[index]].nextUse;
        best = index;
      }
    }
  }
  evict(chosen);
  busy_ |= 1U << chosen;
  return vectorOf(chosen, a.lanes);
}

void Strips::evict(int index) {
  const Inst* value = std::exchange(holders_[index], nullptr);
  if (value == nullptr) return;
  State& state = states_[value];
  state.place = kNowhere;
  if (state.nextUse == kNever) {
    if (state.spill != 0) freeSpills_.push_back(std::exchange(state.spill, 0));
  } else if (state.isLocal && state.spill == 0) {
    if (freeSpills_.empty()) freeSpills_.push_back(a.frame.reserve(64));
    state.spill = freeSpills_.back();
    freeSpills_.pop_back();
    a.vmovups(a.ptr[a.frameBase + state.spill], vectorOf(index, a.lanes));
  }
}

void Strips::define(const Inst* value, const Vector& holder, uint32_t end) {
  State& state = states_[value];
  state.place = static_cast<int8_t>(holder.getIdx());
  holders_[holder.getIdx()] = value;
  state.isLocal = a.plan.lastUseOf(value) <= end;
  if (!state.isLocal) a.vmovups(a.currentOf(a.frame.define(value)), holder);
}

void Strips::finishInstruction() {
  for (; busy_ != 0; busy_ &= busy_ - 1) {
    const int index = std::countr_zero(busy_);
    if (holders_[index] != nullptr && states_[holders_[index]].nextUse == kNever) evict(index);
  }
}

}  // namespace lanewise::quick
