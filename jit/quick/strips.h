// Emits a strip as a loop over the vectors of the batch, and gives its values their registers.
#pragma once

#include <bit>
#include <utility>

#include "jit/quick/access_form.h"
#include "jit/quick/rules.h"

namespace lanewise::quick {

/// When no register is free, the value whose next use is furthest away gives up its own.
///
/// The family's assembler names the registers and moves their values. Beside it stand `emitVector`, `emitShuffle` and
/// `emitAccess`, which have the rules.
template <typename Assembler>
class Strips {
 public:
  explicit Strips(Assembler& assembler) : a(assembler), states_(a.plan.function) {}

  void emit(const Strip& strip);

 private:
  using Inst = ir::Inst;
  using Op = ir::Op;
  using Vector = typename Assembler::Vector;

  static constexpr uint32_t kNever = UINT32_MAX;
  static constexpr int kNowhere = -1;

  /// An operand that is needed in a register, and the index of the next use of the same value.
  struct Use {
    const Inst* value;
    uint32_t next;
  };
  struct State {
    int8_t place = kNowhere;  ///< Its register.
    bool isLocal = false;     ///< It has no slot, so it has to be spilled if it loses its register.
    bool isLive = false;      ///< While `mostLive` counts.
    uint32_t spill = 0;       ///< Where it was, or 0.
    uint32_t nextUse = kNever;
  };

  void listUses(const Inst* inst);
  /// About how many registers the strip's varying values need at once.
  int mostLive(const Strip& strip);
  /// Loads constants and uniform values before the loop, into the last registers, as far as the strip can spare them.
  void keepInvariants(const Strip& strip);
  void instruction(const Inst* inst, uint32_t end);
  void access(const Inst* inst, uint32_t end);
  void shuffle(const Inst* inst, uint32_t end);

  /// The next of the listed operands. Its register stays as it is until `finishInstruction`.
  Vector operand();
  /// A register for a result. It may be that of an operand which is not used again, if `reusable` has its bit.
  Vector fresh(uint32_t reusable = 0);
  /// Notes the register of a result, and stores it if it is used after `end`.
  void define(const Inst* value, const Vector& holder, uint32_t end);
  void finishInstruction();
  void evict(int index);

  Assembler& a;
  passes::InstMap<State> states_;
  std::vector<Use> uses_;
  std::vector<uint32_t> usesEnd_;  ///< By instruction, the index after its last use.
  uint32_t nextUse_ = 0;
  int firstKept_ = 0;  ///< The registers from this one on hold the same values all through the strip.
  std::array<const Inst*, 32> holders_{};
  uint32_t busy_ = 0;  ///< A bit for each register of the current instruction.
  std::vector<uint32_t> freeSpills_;
};

/// In the order in which `instruction` asks for them.
template <typename Assembler>
void Strips<Assembler>::listUses(const Inst* inst) {
  const auto add = [&](const Inst* value) { uses_.push_back({value, kNever}); };
  if (inst->op == Op::Shuffle && !staysInVector(a.plan, inst, a.lanes)) return add(inst->args[1]);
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

template <typename Assembler>
void Strips<Assembler>::emit(const Strip& strip) {
  uses_.clear();
  usesEnd_.clear();
  for (const Inst* inst : strip.instructions) {
    listUses(inst);
    usesEnd_.push_back(uses_.size());
  }
  for (const Move& move : strip.moves) uses_.push_back({move.from, kNever});
  for (uint32_t index = uses_.size(); index-- > 0;)
    uses_[index].next = std::exchange(states_[uses_[index].value].nextUse, index);
  nextUse_ = 0;

  firstKept_ = a.registers;
  if (Assembler::kKeepsInvariants) keepInvariants(strip);
  a.startStrip(strip);
  for (const Inst* inst : strip.instructions) {
    instruction(inst, strip.end);
    finishInstruction();
  }
  for (const Move& move : strip.moves) {
    a.storeVector(a.frame[move.to], operand());
    finishInstruction();
  }
  a.endStrip();
  for (int index = firstKept_; index < a.registers; ++index) evict(index);
}

template <typename Assembler>
int Strips<Assembler>::mostLive(const Strip& strip) {
  int live = 0, most = 0;
  const auto setLive = [&](const Inst* value, bool isLive) {
    live += int{isLive} - int{std::exchange(states_[value].isLive, isLive)};
    most = std::max(most, live);
  };
  for (uint32_t index = 0, done = 0; index < uses_.size(); ++index) {
    for (; done < usesEnd_.size() && usesEnd_[done] <= index; ++done) {
      setLive(strip.instructions[done], states_[strip.instructions[done]].nextUse != kNever);
    }
    const Use& use = uses_[index];
    setLive(use.value, use.next != kNever && !a.plan.isUniform(use.value));
  }
  return most;
}

template <typename Assembler>
void Strips<Assembler>::keepInvariants(const Strip& strip) {
  // One access can need this many: its offsets, its predicate, and four words in each of two types.
  constexpr int kMostOfInstruction = 10;
  constexpr int kUsualOfInstruction = 4;
  const int needed = Assembler::kTemporaries + std::max(mostLive(strip) + kUsualOfInstruction, kMostOfInstruction);
  // Uniform values cost more to load than constants do.
  for (const bool takesConstants : {false, true}) {
    for (const Use& use : uses_) {
      State& state = states_[use.value];
      if (firstKept_ <= needed) return;
      if (state.place != kNowhere || !a.plan.isUniform(use.value) || use.value->isConst() != takesConstants) continue;
      state.place = static_cast<int8_t>(--firstKept_);
      holders_[firstKept_] = use.value;
      a.loadVector(a.vector(firstKept_), a.frame[use.value]);
    }
  }
}

template <typename Assembler>
void Strips<Assembler>::instruction(const Inst* inst, uint32_t end) {
  if (isAccess(inst->op)) return access(inst, end);
  if (inst->op == Op::Shuffle) return shuffle(inst, end);
  std::array<Vector, 3> operands;
  const size_t count = hasImmediate(inst) ? 1 : inst->args.size();
  for (size_t i = 0; i < count; ++i) operands[i] = operand();
  const Vector result = fresh(a.accumulates(inst) ? 1U << a.indexOf(operands[count - 1]) : busy_);
  emitVector(a, inst, result, std::span<const Vector>(operands).first(count));
  define(inst, result, end);
}

template <typename Assembler>
void Strips<Assembler>::shuffle(const Inst* inst, uint32_t end) {
  std::optional<Vector> values;
  if (staysInVector(a.plan, inst, a.lanes)) values = operand();
  const Vector sources = operand();
  const Vector result = fresh(busy_);
  emitShuffle(a, inst, result, values, sources);
  define(inst, result, end);
}

template <typename Assembler>
void Strips<Assembler>::access(const Inst* inst, uint32_t end) {
  const passes::AccessGroup* group = a.plan.groupOf(inst);
  const passes::AccessGroup::Member alone{const_cast<Inst*>(inst), 0};
  const auto members = group ? std::span(group->members) : std::span(&alone, 1);
  AccessSite<Vector> site;
  site.inst = inst;
  site.offsets = operand();
  if (!inst->args.back()->isConst(1)) site.predicate = operand();
  const size_t values = inst->op == Op::Load ? 0 : inst->op == Op::Atomic ? 2 : members.size();
  for (size_t i = 0; i < values; ++i) site.values.at(i) = operand();
  if (inst->op == Op::Store) return emitAccess(a, site);

  const uint32_t words = std::bit_ceil(members.back().position / 4 + 1);
  for (uint32_t i = 0; i < words; ++i) site.results.at(i) = fresh();
  emitAccess(a, site);
  for (const auto& [member, position] : members) {
    Vector holder = site.results[position / 4];
    // Loads of different types may have the same place.
    if (holders_[a.indexOf(holder)] != nullptr) a.moveVector(holder = fresh(), site.results[position / 4]);
    define(member, holder, end);
  }
}

template <typename Assembler>
typename Assembler::Vector Strips<Assembler>::operand() {
  const Use& use = uses_[nextUse_++];
  State& state = states_[use.value];
  if (state.place == kNowhere) {
    const Vector holder = fresh();
    state.isLocal ? a.reload(holder, state.spill) : a.loadVector(holder, a.frame[use.value]);
    holders_[a.indexOf(holder)] = use.value;
    state.place = static_cast<int8_t>(a.indexOf(holder));
  }
  state.nextUse = use.next;
  if (state.place < firstKept_) busy_ |= 1U << state.place;
  return a.vector(state.place);
}

template <typename Assembler>
typename Assembler::Vector Strips<Assembler>::fresh(uint32_t reusable) {
  int chosen = kNowhere;
  for (uint32_t rest = reusable & busy_; rest != 0 && chosen == kNowhere; rest &= rest - 1) {
    if (states_[holders_[std::countr_zero(rest)]].nextUse == kNever) chosen = std::countr_zero(rest);
  }
  uint32_t furthest = 0;
  for (int index = Assembler::kTemporaries, best = kNowhere; chosen == kNowhere; ++index) {
    if (index == firstKept_) {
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
  return a.vector(chosen);
}

template <typename Assembler>
void Strips<Assembler>::evict(int index) {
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
    a.spill(state.spill, a.vector(index));
  }
}

template <typename Assembler>
void Strips<Assembler>::define(const Inst* value, const Vector& holder, uint32_t end) {
  State& state = states_[value];
  state.place = static_cast<int8_t>(a.indexOf(holder));
  holders_[a.indexOf(holder)] = value;
  state.isLocal = a.plan.lastUseOf(value) <= end;
  if (!state.isLocal) a.storeVector(a.frame.define(value), holder);
}

template <typename Assembler>
void Strips<Assembler>::finishInstruction() {
  for (; busy_ != 0; busy_ &= busy_ - 1) {
    const int index = std::countr_zero(busy_);
    if (holders_[index] != nullptr && states_[holders_[index]].nextUse == kNever) evict(index);
  }
}

}  // namespace lanewise::quick
