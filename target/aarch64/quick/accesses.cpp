// Loads, stores and atomics of one vector. NEON has no gathers and no masks, so the code in line is for four lanes that
// may all touch memory: one interleaving instruction if they are at consecutive elements, and otherwise one for each
// lane. What is left, such as a store with an inactive lane, goes out of line to code that tests each lane.
#include <bit>

#include "target/aarch64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::AtomicOp;
using ir::Bounds;
using ir::Op;
using namespace asmjit::a64::regs;  // NOLINT(google-build-using-namespace)
using asmjit::a64::ptr;
using Ids = asmjit::a64::Inst;

constexpr unsigned kLanes = Assembler::lanes;
constexpr GpX kOffset = x2, kAddress = x3;

/// The instructions for structures of one to four elements, which lie in as many consecutive registers.
using Structures = std::array<asmjit::InstId, 4>;
constexpr Structures kLoads{Ids::kIdLd1_v, Ids::kIdLd2_v, Ids::kIdLd3_v, Ids::kIdLd4_v};
constexpr Structures kRepeatingLoads{Ids::kIdLd1r_v, Ids::kIdLd2r_v, Ids::kIdLd3r_v, Ids::kIdLd4r_v};
constexpr Structures kStores{Ids::kIdSt1_v, Ids::kIdSt2_v, Ids::kIdSt3_v, Ids::kIdSt4_v};

class Access : AccessForm {
 public:
  Access(Assembler& assembler, const AccessSite<Vector>& site)
      : AccessForm(assembler.plan, site.inst), a(assembler), s(site), isLoad_(site.inst->op == Op::Load) {
    if (ignoresPredicate()) s.predicate.reset();
  }

  void emit() {
    base_ = a.scalarOf(inst_->args[ir::kBase], x0);
    if (isChecked_) size_ = a.scalarOf(inst_->args[ir::kSize], x1);
    a.orderBefore(inst_->access());
    inst_->op == Op::Atomic ? byLane() : allLanes();
    if (otherwise_) {
      const Label done = a.newLabel();
      a.place(done);
      a.outOfLine([rest = *this, done]() mutable {
        // A shape that was guessed wrong is no rare case.
        if (rest.misshapen_) {
          rest.a.place(*rest.misshapen_);
          rest.scattered();
          rest.a.b(done);
        }
        rest.a.place(*rest.otherwise_);
        rest.byLane();
        rest.a.b(done);
      });
    }
    a.orderAfter(inst_->access());
  }

 private:
  Label otherwise() { return *(otherwise_ = otherwise_ ? *otherwise_ : a.newLabel()); }

  /// The part of a register that holds a lane's element.
  Vector elementOf(const Vector& vector, unsigned lane) const {
    return bytes_ == 4 ? vector.s(lane) : bytes_ == 2 ? vector.h(2 * lane) : vector.b(4 * lane);
  }

  void requireAll(const Vector& condition, const Label& failed) {
    a.uminv(s0, condition);
    a.fmov(w4, s0);
    a.cbz(w4, failed);
  }

  /// Raw accesses have no size, but the offsets of their elements wrap one by one.
  bool needsRoom(uint32_t bytes) const { return isChecked_ || (bounds_ == Bounds::Raw && bytes > bytes_); }

  /// For `bytes` from the offset in its register on.
  void requireRoom(uint32_t bytes, const Label& failed) {
    if (!isChecked_) a.loadConstant(size_, uint64_t{1} << 32);
    a.add(x4, kOffset, bytes);
    a.cmp(x4, size_);
    a.b_hi(failed);
  }

  void allLanes() {
    // Only an instruction that names its elements is sure to move each one whole.
    const std::optional<Slices> slices = inst_->access().isVolatile ? std::nullopt : findSlices(kLanes, true);
    if (!slices || (slices->isFlat && !isLoad_)) return scattered();
    if (slices->isGuess) {
      const uint32_t stride = slices->isFlat ? 0 : laneBytes();
      const Vector expected = Assembler::vector(1);
      a.dup(expected, s.offsets.s(0));
      if (stride != 0) a.add(expected, expected, a.pattern(v0.s4(), {0, stride, 2 * stride, 3 * stride}));
      a.cmeq(expected, expected, s.offsets);
      otherwise();
      requireAll(expected, *(misshapen_ = a.newLabel()));
    }
    // No other thread can see that inactive lanes are written back.
    const bool blends = s.predicate && !isLoad_ && words_ == 1 && bytes_ == 4 && bounds_ != Bounds::Raw &&
                        inst_->access().space == ir::Space::Local;
    if (s.predicate && !blends && (!isLoad_ || bounds_ == Bounds::Raw)) requireAll(*s.predicate, otherwise());
    a.fmov(kOffset.w(), s.offsets.s());
    if (leaderPosition_ != 0) a.sub(kOffset.w(), kOffset.w(), leaderPosition_);
    const uint32_t bytes = slices->isFlat ? laneBytes() : kLanes * laneBytes();
    if (needsRoom(bytes)) requireRoom(bytes, otherwise());

    if (words_ > 1 || (slices->isFlat && bytes_ == 4)) {
      const std::array<Vector, 4> registers = consecutiveRegisters();
      a.add(kAddress, base_, kOffset);
      structure(slices->isFlat ? kRepeatingLoads : isLoad_ ? kLoads : kStores, registers, std::nullopt);
      return deliver(registers);
    }
    isLoad_ ? loadSlice(slices->isFlat) : storeSlice(blends);
  }

  void loadSlice(bool isFlat) {
    const Vector& result = s.results[0];
    const Mem elements = ptr(base_, kOffset);
    if (isFlat) {
      bytes_ == 2 ? a.ldrh(w4, elements) : a.ldrb(w4, elements);
      return void(a.dup(result, w4));
    }
    a.ldr(lowBytes(result, kLanes * bytes_), elements);
    if (bytes_ == 1) a.ushll(result.h8(), result.b8(), 0);
    if (bytes_ < 4) a.ushll(result, result.h4(), 0);
  }

  void storeSlice(bool blends) {
    const Mem elements = ptr(base_, kOffset);
    if (blends) {
      a.ldr(q0, elements);
      a.bit(v0.b16(), s.values[0].b16(), s.predicate->b16());
    }
    if (bytes_ < 4) a.xtn(v0.h4(), s.values[0]);
    if (bytes_ == 1) a.xtn(v0.b8(), v0.h8());
    a.str(lowBytes(blends || bytes_ < 4 ? Assembler::vector(0) : s.values[0], kLanes * bytes_), elements);
  }

  static Vector lowBytes(const Vector& vector, uint32_t bytes) {
    return std::array<Vector, 5>{vector.b(), vector.h(), vector.s(), vector.d(), vector.q()}[std::countr_zero(bytes)];
  }

  /// Those of the results or of the values if they will do, and else temporaries, which get the values.
  std::array<Vector, 4> consecutiveRegisters() {
    std::array<Vector, 4> registers = isLoad_ ? s.results : s.values;
    bool fit = true;
    for (unsigned word = 1; word < words_; ++word) fit &= registers[word].id() == registers[0].id() + word;
    for (unsigned word = 0; word < words_ && !fit; ++word) {
      registers[word] = Assembler::vector(static_cast<int>(word));
      if (!isLoad_) a.moveVector(registers[word], s.values[word]);
    }
    return registers;
  }

  void deliver(const std::array<Vector, 4>& registers) {
    if (!isLoad_) return;
    for (const uint32_t position : positions_) a.moveVector(s.results[position / 4], registers[position / 4]);
  }

  /// At the address in its register, for one lane or for all.
  void structure(const Structures& instructions, const std::array<Vector, 4>& registers, std::optional<unsigned> lane) {
    std::array<asmjit::Operand, 5> operands;
    for (unsigned word = 0; word < words_; ++word) {
      operands[word] = lane ? elementOf(registers[word], *lane) : registers[word];
    }
    operands[words_] = ptr(kAddress);
    a.emitOpArray(instructions[words_ - 1], operands.data(), words_ + 1);
  }

  void scattered() {
    const Vector spare = Assembler::vector(4);
    Vector starts = s.offsets;
    if (leaderPosition_ != 0) a.sub(starts = spare, s.offsets, a.splat(spare, leaderPosition_));
    if (s.predicate && isLoad_ && bounds_ != Bounds::Raw) {
      // Inactive lanes read the first bytes.
      a.and_(spare.b16(), std::exchange(starts, spare).b16(), s.predicate->b16());
    } else if (s.predicate) {
      requireAll(*s.predicate, otherwise());
    }
    if (needsRoom(laneBytes())) {
      a.umaxv(s0, starts);
      a.fmov(kOffset.w(), s0);
      requireRoom(laneBytes(), otherwise());
    }
    const std::array<Vector, 4> registers = consecutiveRegisters();
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      a.umov(kOffset.w(), starts.s(lane));
      if (lane == 0 && words_ == 1) {
        // This load clears the rest of the register.
        const Vector element = lowBytes(registers[0], bytes_);
        isLoad_ ? a.ldr(element, ptr(base_, kOffset)) : a.str(element, ptr(base_, kOffset));
      } else {
        a.add(kAddress, base_, kOffset);
        structure(isLoad_ ? kLoads : kStores, registers, lane);
      }
    }
    deliver(registers);
  }

  void byLane() {
    for (unsigned word = 0; word < words_ && inst_->op != Op::Store; ++word) a.splat(s.results[word], 0);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const Label next = a.newLabel();
      if (s.predicate) {
        a.umov(w4, s.predicate->s(lane));
        a.cbz(w4, next);
      }
      for (size_t member = 0; member < positions_.size(); ++member) element(lane, member);
      a.place(next);
    }
  }

  void element(unsigned lane, size_t member) {
    const uint32_t position = positions_[member];
    const Label skipped = a.newLabel();
    a.umov(kOffset.w(), s.offsets.s(lane));
    if (position < leaderPosition_) a.sub(kOffset.w(), kOffset.w(), leaderPosition_ - position);
    if (position > leaderPosition_) a.add(kOffset.w(), kOffset.w(), position - leaderPosition_);
    if (isChecked_) requireRoom(bytes_, skipped);
    a.add(kAddress, base_, kOffset);
    if (inst_->op == Op::Atomic) {
      atomic(lane);
    } else {
      isLoad_ ? a.ld1(elementOf(s.results[position / 4], lane), ptr(kAddress))
              : a.st1(elementOf(s.values[member], lane), ptr(kAddress));
    }
    a.place(skipped);
  }

  /// With exclusive accesses, which every CPU of the family has.
  void atomic(unsigned lane) {
    const AtomicOp op = inst_->access().atomic;
    const bool isShared = inst_->access().space != ir::Space::Local;
    const Gp old = w4, value = w5, compared = w6, failed = w8;
    const Label again = a.newLabel(), done = a.newLabel();
    a.umov(value, s.values[0].s(lane));
    if (op == AtomicOp::CompareExchange) a.umov(compared, s.values[1].s(lane));
    a.place(again);
    isShared ? a.ldxr(old, ptr(kAddress)) : a.ldr(old, ptr(kAddress));
    if (op == AtomicOp::CompareExchange) {
      a.cmp(old, compared);
      a.b_ne(done);
    }
    const Gp updated = op >= AtomicOp::Exchange ? value : combine(op, w7, old, value);
    isShared ? a.stxr(failed, updated, ptr(kAddress)) : a.str(updated, ptr(kAddress));
    if (isShared) a.cbnz(failed, again);
    a.place(done);
    a.ins(s.results[0].s(lane), old);
  }

  Gp combine(AtomicOp op, const Gp& to, const Gp& old, const Gp& value) {
    // Both by AtomicOp.
    constexpr std::array<asmjit::InstId, 4> kInstructions{Ids::kIdAdd, Ids::kIdAnd, Ids::kIdOrr, Ids::kIdEor};
    constexpr std::array kKeepsOld{Condition::kLO, Condition::kHI, Condition::kLT, Condition::kGT};
    const auto index = static_cast<size_t>(op);
    if (index < kInstructions.size()) return a.emit(kInstructions[index], to, old, value), to;
    a.cmp(old, value);
    a.csel(to, old, value, kKeepsOld.at(index - kInstructions.size()));
    return to;
  }

  Assembler& a;
  AccessSite<Vector> s;
  bool isLoad_;
  GpX base_, size_ = x1;
  std::optional<Label> otherwise_;
  std::optional<Label> misshapen_;
};

}  // namespace

void emitAccess(Assembler& a, const AccessSite<Vector>& site) { Access(a, site).emit(); }

}  // namespace lanewise::quick
