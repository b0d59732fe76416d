// Loads, stores and atomics of one vector. The likely case has code in line, and a loop over the active lanes takes all
// that is left, such as an access that is partly out of bounds. The base is in rsi, and the size in rdx.
#include <bit>
#include <utility>

#include "target/x86_64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::AtomicOp;
using ir::Bounds;
using ir::Op;
using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers.

class Access : AccessForm {
 public:
  Access(Assembler& assembler, const AccessSite<Vector>& site)
      : AccessForm(assembler.plan, site.inst), a(assembler), s(site) {
    if (ignoresPredicate()) s.predicate.reset();
  }

  void emit() {
    a.loadScalar(rsi, a.frame[s.inst->args[ir::kBase]]);
    if (isChecked_) a.loadScalar(rdx, a.frame[s.inst->args[ir::kSize]]);
    const bool isLoad = s.inst->op == Op::Load;
    const bool mayReadAll = isLoad && bounds_ != Bounds::Raw;
    const std::optional<Slices> slices =
        s.inst->op != Op::Atomic ? findSlices(a.lanes, words_ == 1 || words_ == 4) : std::nullopt;
    const bool hasQuads = slices && !slices->isFlat && words_ > 1;
    if (hasQuads && mayReadAll) {
      loadQuads(*slices);
    } else if (hasQuads && !isLoad) {
      storeQuads(*slices);
    } else if (slices && mayReadAll && (bytes_ == 4 || !slices->isFlat)) {
      loadSlices(*slices);
    } else if (slices && !isLoad && !slices->isFlat && (bytes_ == 4 || a.isAvx512 || !s.predicate)) {
      storeSlices(*slices);
    } else if (mayReadAll && words_ > 1) {
      loadTransposed();
    } else if (isLoad && words_ == 1 && bytes_ == 4) {
      gather();
    } else if (mayReadAll) {
      loadNarrow();
    } else {
      byLane();
    }
    if (otherwise_ == nullptr) return;
    Xbyak::Label& done = a.newLabel();
    a.bind(done);
    a.outOfLine([rest = *this, &done, triesLanes = slices && words_ > 1 && mayReadAll]() mutable {
      if (triesLanes) {
        rest.a.bind(*std::exchange(rest.otherwise_, nullptr));
        rest.loadTransposed();
        rest.a.jmp(done);
        if (rest.otherwise_ == nullptr) return;
      }
      rest.a.bind(*rest.otherwise_);
      rest.words_ == 1 && rest.bytes_ == 4 && rest.s.inst->op == Op::Load ? rest.gather() : rest.byLane();
      rest.a.jmp(done);
    });
  }

 private:
  Xbyak::Label& otherwise() { return *(otherwise_ = otherwise_ != nullptr ? otherwise_ : &a.newLabel()); }
  Vector temporary(int index) const { return a.temporary(index, s.offsets); }
  /// Vector 0 of the room holds the offsets, and the others hold values.
  Xbyak::RegExp room(size_t index) const { return a.frameBase + (a.room + 64 * index); }

  void requireAll(const Vector& condition) {
    a.laneBits(eax, condition);
    a.cmp(eax, (1 << a.lanes) - 1);
    a.jne(otherwise());
  }

  /// Tests the shape and the bounds. Each slice's offset is then in rcx, if there is one slice, or in the room.
  void prepare(const Slices& slices) {
    if (slices.isGuess) {
      std::array<uint32_t, 16> firsts{}, distances{};
      for (unsigned lane = 0; lane < a.lanes; ++lane) {
        firsts[lane] = lane / slices.lanes * slices.lanes;
        distances[lane] = slices.isFlat ? 0 : lane % slices.lanes * laneBytes();
      }
      a.vmovups(temporary(0), a.pattern(firsts));
      a.vpermd(temporary(0), temporary(0), s.offsets);
      a.vpaddd(temporary(0), temporary(0), a.pattern(distances));
      if (a.isAvx512) {
        a.vpcmpd(k1, temporary(0), s.offsets, /*not equal*/ 4);
        a.kortestw(k1, k1);
      } else {
        a.vpxor(temporary(0), temporary(0), s.offsets);
        a.vptest(temporary(0), temporary(0));
      }
      a.jnz(otherwise());
    }
    const Vector starts = leaderPosition_ == 0 ? s.offsets : temporary(0);
    if (leaderPosition_ != 0) a.vpsubd(starts, s.offsets, a.pattern({&leaderPosition_, 1}));
    slices.lanes == a.lanes ? a.vmovd(ecx, resized(starts, 4)) : a.vmovups(ptr[room(0)], starts);
    if (!isChecked_ && bounds_ != Bounds::Raw) return;
    // A raw slice may start in an inactive lane, at an offset that wraps before the active ones.
    const int64_t bytes = slices.isFlat ? laneBytes() : slices.lanes * laneBytes();
    isChecked_ ? a.lea(rdi, ptr[rdx - bytes]) : a.mov(rdi, UINT32_MAX - bytes);
    for (unsigned lane = 0; lane < a.lanes; lane += slices.lanes) {
      offsetOf(slices, lane);
      a.cmp(rcx, rdi);
      a.jg(otherwise());
    }
  }

  Address offsetOf(const Slices& slices, unsigned lane) {
    if (slices.lanes != a.lanes) a.mov(ecx, ptr[room(0) + 4 * lane]);
    return ptr[rsi + rcx];
  }

  void loadSlices(const Slices& slices) {
    prepare(slices);
    for (unsigned lane = 0; lane < a.lanes; lane += slices.lanes) {
      const Address elements = offsetOf(slices, lane);
      if (bytes_ == 4 && !slices.isFlat) {
        a.insert(s.results[0], lane, elements, slices.lanes);
        continue;
      }
      for (unsigned word = 0; word < words_; ++word) {
        const Vector part = resized(lane == 0 ? s.results[word] : temporary(0), slices.lanes);
        slices.isFlat ? a.vbroadcastss(part, ptr[rsi + rcx + 4 * word])
        : bytes_ == 2 ? a.vpmovzxwd(part, elements)
                      : a.vpmovzxbd(part, elements);
        a.insert(s.results[word], lane, part, slices.lanes);
      }
    }
  }

  /// Where each lane has four words, one vector of memory holds those of a quarter of the lanes.
  Address quarter(const Slices& slices, unsigned index) {
    const unsigned lane = index * a.lanes / 4;
    if (lane % slices.lanes == 0) offsetOf(slices, lane);
    return ptr[rsi + rcx + lane % slices.lanes * 16];
  }

  /// The permutation that reads a vector as a table of this many columns, column by column.
  Address byColumns(unsigned columns) {
    const unsigned rows = a.lanes / columns;
    std::array<uint32_t, 16> sources{};
    for (unsigned lane = 0; lane < a.lanes; ++lane) sources[lane] = lane % rows * columns + lane / rows;
    return a.pattern(sources);
  }

  void loadQuads(const Slices& slices) {
    prepare(slices);
    for (unsigned row = 0; row < 4; ++row) a.vmovups(s.results[row], quarter(slices, row));
    transposeResults();
    a.vmovups(temporary(0), byColumns(4));
    for (const Vector& result : s.results) a.vpermd(result, temporary(0), result);
  }

  /// The reverse of `loadQuads`. The values must stay as they are, so half of the steps wait in the room.
  void storeQuads(const Slices& slices) {
    if (s.predicate) requireAll(*s.predicate);
    prepare(slices);
    const Vector first = temporary(0), second = temporary(1), third = temporary(2);
    for (const unsigned pair : {2, 0}) {
      a.vmovups(third, byColumns(a.lanes / 4));
      a.vpermd(first, third, s.values[pair]);
      a.vpermd(second, third, s.values[pair + 1]);
      a.vunpcklps(third, first, second);
      a.vunpckhps(second, first, second);
      if (pair == 0) break;
      a.vmovups(ptr[room(1)], third);
      a.vmovups(ptr[room(2)], second);
    }
    for (unsigned row = 0; row < 4; ++row) {
      const Vector& half = row < 2 ? third : second;
      const Address other = ptr[room(1 + row / 2)];
      row % 2 == 0 ? a.vunpcklpd(first, half, other) : a.vunpckhpd(first, half, other);
      a.vmovups(quarter(slices, row), first);
    }
  }

  void storeSlices(const Slices& slices) {
    prepare(slices);
    for (unsigned lane = 0; lane < a.lanes; lane += slices.lanes) {
      const Vector values = resized(lane == 0 ? s.values[0] : temporary(0), slices.lanes);
      a.extract(values, s.values[0], lane);
      const Address elements = offsetOf(slices, lane);
      if (a.isAvx512) {
        if (s.predicate) lane == 0 ? a.vpmovd2m(k1, *s.predicate) : a.kshiftrw(k1, k1, slices.lanes);
        const Address masked = s.predicate ? elements | k1 : elements;
        bytes_ == 4 ? a.vmovups(masked, values) : bytes_ == 2 ? a.vpmovdw(masked, values) : a.vpmovdb(masked, values);
      } else if (s.predicate) {
        storeMasked(elements, values, lane);
      } else {
        bytes_ == 4 ? a.vmovups(elements, values) : storeNarrow(elements, values);
      }
    }
  }

  /// AVX2's masked stores are several times slower than plain ones on AMD's CPUs.
  void storeMasked(const Address& elements, const Vector& values, unsigned lane) {
    const Vector active = resized(temporary(1), lanesOf(values));
    a.extract(active, *s.predicate, lane);
    if (s.inst->access().space == ir::Space::Local && bounds_ != Bounds::Raw) {
      const Vector old = resized(temporary(2), lanesOf(values));
      a.vmovups(old, elements);
      a.vblendvps(old, old, values, active);
      return a.vmovups(elements, old);
    }
    Xbyak::Label& partly = a.newLabel();
    Xbyak::Label& done = a.newLabel();
    a.vmovmskps(eax, active);
    a.cmp(eax, (1 << lanesOf(values)) - 1);
    a.jne(partly);
    a.vmovups(elements, values);
    a.bind(done);
    a.outOfLine([&a = a, &partly, &done, elements, active, values] {
      a.bind(partly);
      a.vmaskmovps(elements, active, values);
      a.jmp(done);
    });
  }

  void storeNarrow(const Address& elements, const Vector& values) {
    const Vector packed = resized(temporary(1), 4);
    a.extract(packed, resized(values, 8), 4);
    a.vpackusdw(packed, resized(values, 4), packed);
    if (bytes_ == 1) a.vpackuswb(packed, packed, packed);
    const unsigned bytes = bytes_ * lanesOf(values);
    bytes == 16 ? a.vmovups(elements, packed) : bytes == 8 ? a.vmovq(elements, packed) : a.vmovd(elements, packed);
  }

  /// Leaves in the second temporary whether `bytes` from each offset on are in bounds.
  Vector inBounds(const Vector& offsets, uint32_t bytes) {
    a.xor_(ecx, ecx);
    a.lea(rax, ptr[rdx - int64_t{bytes - 1}]);
    a.test(rax, rax);
    a.cmovs(eax, ecx);
    const Vector end = temporary(1);
    a.vmovd(resized(end, 4), eax);
    a.vpbroadcastd(end, resized(end, 4));
    emitBelow(a, end, offsets, end);
    return end;
  }

  void gather() {
    const Vector active = temporary(1);
    if (isChecked_) inBounds(s.offsets, 4);
    if (s.predicate) isChecked_ ? a.vandps(active, active, *s.predicate) : a.moveVector(active, *s.predicate);
    if (!isChecked_ && !s.predicate) a.splat(active, UINT32_MAX);
    // A gather's offsets are signed. Unless they are known to be small, the base is moved up by 2 GiB and they down.
    const bool isSmall = !isChecked_ && bounds_ != Bounds::Raw;
    const Vector offsets = isSmall ? s.offsets : temporary(0);
    if (!isSmall) {
      a.splat(offsets, 1U << 31);
      a.vxorps(offsets, offsets, s.offsets);
      a.sub(rsi, 1U << 31);  // The immediate is extended by its sign.
    }
    a.splat(s.results[0], 0);
    if (!a.isAvx512) return a.vgatherdps(s.results[0], ptr[rsi + offsets], active);
    a.vpmovd2m(k1, active);
    a.vgatherdps(s.results[0] | k1, ptr[rsi + offsets]);
  }

  /// Tests the bounds, and leaves in the room an offset for each lane at which the group may be read.
  void prepareLanes(uint32_t bytes) {
    const Vector starts = temporary(2);
    a.splat(starts, leaderPosition_);
    a.vpsubd(starts, s.offsets, starts);
    if (s.predicate) a.vandps(starts, starts, *s.predicate);
    if (isChecked_) requireAll(inBounds(starts, bytes));
    a.vmovups(ptr[room(0)], starts);
  }

  Xbyak::RegExp at(unsigned lane) {
    a.mov(ecx, ptr[room(0) + 4 * lane]);
    return rsi + rcx;
  }

  void loadNarrow() {
    prepareLanes(bytes_);
    const Vector quad = resized(temporary(0), 4);
    for (unsigned first = 0; first < a.lanes; first += 4) {
      a.splat(quad, 0);
      for (unsigned i = 0; i < 4; ++i) {
        const Address element = ptr[at(first + i)];
        bytes_ == 1 ? a.vpinsrb(quad, quad, element, 4 * i) : a.vpinsrw(quad, quad, element, 2 * i);
      }
      a.insert(s.results[0], first, quad, 4);
    }
  }

  /// One load for each lane, of all the group's bytes. Then the words are sorted into vectors.
  void loadTransposed() {
    prepareLanes(4 * words_);
    const auto& rows = s.results;
    const Vector quad = resized(temporary(0), 4);
    for (unsigned row = 0; row < (words_ == 2 ? 2 : 4); ++row) {
      for (unsigned first = 0; first < a.lanes; first += 4) {
        if (words_ == 4) {
          a.insert(rows[row], first, ptr[at(first + row)], 4);
          continue;
        }
        const Vector part = first == 0 ? resized(rows[row], 4) : quad;
        a.vmovq(part, ptr[at(first + (words_ == 2 ? 2 * row : row))]);
        words_ == 2 ? a.vmovhps(part, part, ptr[at(first + 2 * row + 1)])
                    : a.vpinsrd(part, part, ptr[rsi + rcx + 8], 2);
        a.insert(rows[row], first, part, 4);
      }
    }
    transposeResults();
  }

  /// Within each 16 bytes.
  void transposeResults() {
    const auto& rows = s.results;
    const Vector low = temporary(0), high = temporary(1);
    if (words_ == 2) {
      a.vshufps(low, rows[0], rows[1], 0x88);
      a.vshufps(rows[1], rows[0], rows[1], 0xDD);
      return a.moveVector(rows[0], low);
    }
    a.vunpcklps(low, rows[0], rows[1]);
    a.vunpckhps(high, rows[0], rows[1]);
    a.vunpcklps(rows[1], rows[2], rows[3]);
    a.vunpckhps(rows[3], rows[2], rows[3]);
    a.vunpcklpd(rows[0], low, rows[1]);
    a.vunpckhpd(rows[1], low, rows[1]);
    a.vunpcklpd(rows[2], high, rows[3]);
    a.vunpckhpd(rows[3], high, rows[3]);
  }

  void byLane() {
    const Op op = s.inst->op;
    const size_t count = op == Op::Atomic ? 2 : op == Op::Store ? positions_.size() : words_;
    a.vmovups(ptr[room(0)], s.offsets);
    if (op != Op::Store) a.splat(temporary(0), 0);
    for (size_t i = 0; i < count; ++i) a.vmovups(ptr[room(1 + i)], op == Op::Load ? temporary(0) : s.values[i]);
    if (op == Op::Atomic) a.vmovups(ptr[room(3)], temporary(0));
    if (isChecked_) a.sub(rdx, bytes_);

    Xbyak::Label& next = a.newLabel();
    Xbyak::Label& done = a.newLabel();
    s.predicate ? a.laneBits(r8d, *s.predicate) : a.mov(r8d, (1 << a.lanes) - 1);
    a.test(r8d, r8d);
    a.jz(done);
    a.bind(next);
    a.tzcnt(ecx, r8d);
    a.mov(r9d, ptr[room(0) + rcx * 4]);
    for (size_t i = 0; i < positions_.size(); ++i) {
      Xbyak::Label& skipped = a.newLabel();
      a.lea(edi, ptr[r9 + (int64_t{positions_[i]} - leaderPosition_)]);
      if (isChecked_) {
        a.cmp(rdi, rdx);
        a.jg(skipped);
      }
      element(Xbyak::AddressFrame(8 * bytes_)[rsi + rdi], i);
      if (isChecked_) a.bind(skipped);
    }
    a.blsr(r8d, r8d);
    a.jnz(next);
    a.bind(done);
    if (op == Op::Atomic) a.vmovups(s.results[0], ptr[room(3)]);
    for (size_t i = 0; op == Op::Load && i < count; ++i) a.vmovups(s.results[i], ptr[room(1 + i)]);
  }

  /// Of the lane in rcx.
  void element(const Address& memory, size_t member) {
    const auto lane = [&](size_t index) { return dword[room(index) + rcx * 4]; };
    if (s.inst->op == Op::Load) {
      bytes_ < 4 ? a.movzx(eax, memory) : a.mov(eax, memory);
      return a.mov(lane(1 + positions_[member] / 4), eax);
    }
    if (s.inst->op == Op::Store) {
      a.mov(eax, lane(1 + member));
      return a.mov(memory, eax.changeBit(static_cast<int>(8 * bytes_)));
    }
    const AtomicOp op = s.inst->access().atomic;
    const bool isShared = s.inst->access().space != ir::Space::Local;
    if (op == AtomicOp::Add) {
      a.mov(eax, lane(1));
      if (isShared) a.lock();
      a.xadd(memory, eax);
      return a.mov(lane(3), eax);
    }
    Xbyak::Label& again = a.newLabel();
    a.mov(eax, op == AtomicOp::CompareExchange ? lane(2) : memory);
    a.bind(again);
    a.mov(r10d, lane(1));
    combine(op);
    if (isShared) a.lock();
    a.cmpxchg(memory, r10d);
    if (op != AtomicOp::CompareExchange) a.jne(again);
    a.mov(lane(3), eax);
  }

  /// Makes of the value in r10d what is to replace the one in eax.
  void combine(AtomicOp op) {
    if (op >= AtomicOp::UMin && op <= AtomicOp::SMax) a.cmp(r10d, eax);
    switch (op) {
      case AtomicOp::And: return a.and_(r10d, eax);
      case AtomicOp::Or: return a.or_(r10d, eax);
      case AtomicOp::Xor: return a.xor_(r10d, eax);
      case AtomicOp::UMin: return a.cmova(r10d, eax);
      case AtomicOp::UMax: return a.cmovb(r10d, eax);
      case AtomicOp::SMin: return a.cmovg(r10d, eax);
      case AtomicOp::SMax: return a.cmovl(r10d, eax);
      default: return;
    }
  }

  Assembler& a;
  AccessSite<Vector> s;
  Xbyak::Label* otherwise_ = nullptr;
};

}  // namespace

void emitAccess(Assembler& a, const AccessSite<Vector>& site) { Access(a, site).emit(); }

}  // namespace lanewise::quick
