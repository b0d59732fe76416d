#include "target/aarch64/quick/assembler.h"

#include <algorithm>
#include <new>
#include <utility>

#include "jit/ir/error.h"

namespace lanewise::quick {
namespace {

using namespace asmjit::a64::regs;  // NOLINT(google-build-using-namespace)
using asmjit::a64::ptr;
using Ids = asmjit::a64::Inst;

/// Of a conditional branch, in bytes. A plain one has 128 times as much.
constexpr size_t kBranchReach = 1 << 20;
/// No piece of code that is out of line is longer.
constexpr size_t kMostOutOfLineBytes = 1024;
/// What the immediate of an addition can be, and that of a load or a store in units of its size.
constexpr uint32_t kImmediates = 1 << 12;
constexpr uint32_t kFirstKeptScalar = 9;
constexpr size_t kKeptScalars = 7;

/// The calling convention has a function keep x19 to x28, and the low halves of v8 to v15. A kernel's stack holds only
/// those that it changes, which is too little to skip a guard page of any size.
constexpr std::array<std::array<asmjit::a64::Reg, 2>, 7> kSaved{
    {{x19, x20}, {x21, x22}, {x23, x24}, {d8, d9}, {d10, d11}, {d12, d13}, {d14, d15}}};
constexpr int32_t kStackBytes = 16 * (1 + kSaved.size());

}  // namespace

CodeBuffer::CodeBuffer() {
  if (holder.init(asmjit::Environment(asmjit::Arch::kAArch64)) != asmjit::kErrorOk) throw std::bad_alloc();
  holder.setErrorHandler(this);
}

void CodeBuffer::handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter*) {
  if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
  throw ir::InternalError(std::string("the quick compiler's assembler failed: ") + message);
}

Assembler::Assembler(const Plan& source, Frame& slots, const target::Target& target)
    : asmjit::a64::Assembler(&holder),
      plan(source),
      frame(slots),
      hasByteDot(target.hasByteDot),
      pool_(source.function) {
  const Label entry = newLabel();
  place(entry);
  stp(x29, x30, asmjit::a64::ptr_pre(sp, -kStackBytes));
  mov(x29, sp);
  int32_t saved = 0;
  for (const auto& [first, second] : kSaved)
    emit(first.isGp() ? Ids::kIdStp : Ids::kIdStp_v, first, second, ptr(sp, saved += 16));
  // The frame is the seventh argument.
  mov(frameBase, x6);
  for (int32_t i = 0; i < int32_t{Frame::kArguments}; i += 2) stp(x(i), x(i + 1), ptr(frameBase, 8 * i));
  add(stripEnd_, frameBase, 4 * plan.function.width);
  adr(poolBase_, entry);
  poolOffsetSetAt_ = offset();
  setPoolOffset(0);
  add(poolBase_, poolBase_, scratch_);
  sub(frameToPool_, poolBase_, frameBase);
}

void Assembler::setPoolOffset(uint32_t offset) {
  movz(scratch_, offset & 0xFFFF);
  movk(scratch_, offset >> 16, 16);
}

std::span<const uint8_t> Assembler::finish() {
  int32_t saved = 0;
  for (const auto& [first, second] : kSaved)
    emit(first.isGp() ? Ids::kIdLdp : Ids::kIdLdp_v, first, second, ptr(sp, saved += 16));
  ldp(x29, x30, asmjit::a64::ptr_post(sp, kStackBytes));
  ret(x30);
  emitOutOfLine();
  align(asmjit::AlignMode::kZero, Pool::kAlignment);
  const size_t poolOffset = offset();
  if (!pool_.bytes().empty()) embed(pool_.bytes().data(), pool_.bytes().size());
  const size_t bytes = offset();
  setOffset(poolOffsetSetAt_);
  setPoolOffset(poolOffset);
  ir::ensure(!holder.hasUnresolvedLinks(), "a branch of the quick compiler has no target");
  return {bufferData(), bytes};
}

/// Every instruction passes here. Code that is out of line waits for the end of the kernel, unless that is too far.
asmjit::Error Assembler::_emit(asmjit::InstId id, const asmjit::Operand_& first, const asmjit::Operand_& second,
                               const asmjit::Operand_& third, const asmjit::Operand_* rest) {
  if (offset() >= outOfLineDueAt_) {
    outOfLineDueAt_ = SIZE_MAX;
    const Label after = newLabel();
    b(after);
    emitOutOfLine();
    place(after);
  }
  return asmjit::a64::Assembler::_emit(id, first, second, third, rest);
}

void Assembler::outOfLine(std::function<void()> emit) {
  outOfLineDueAt_ = outOfLine_.empty() ? offset() + kBranchReach / 4 : outOfLineDueAt_ - kMostOutOfLineBytes;
  outOfLine_.push_back(std::move(emit));
}

void Assembler::emitOutOfLine() {
  outOfLineDueAt_ = SIZE_MAX;
  for (const auto& piece : std::exchange(outOfLine_, {})) piece();
}

void Assembler::place(const Label& label) {
  bind(label);
  x0StoredAt_ = 0;
}

void Assembler::startStrip(const Strip& strip) {
  keptScalars_.clear();
  const auto keep = [&](const ir::Inst* value) {
    if (keptScalars_.size() == kKeptScalars || std::ranges::count(keptScalars_, value) != 0) return;
    loadScalar(x(kFirstKeptScalar + keptScalars_.size()), frame[value]);
    keptScalars_.push_back(value);
  };
  for (const ir::Inst* inst : strip.instructions) {
    if (!isAccess(inst->op)) continue;
    keep(inst->args[ir::kBase]);
    if (plan.accesses.groupOf(inst).checked) keep(inst->args[ir::kSize]);
  }
  mov(current_, frameBase);
  place(stripStart_ = newLabel());
  stripStartsAt_ = offset();
}

void Assembler::endStrip() {
  add(current_, current_, 4 * lanes);
  cmp(current_, stripEnd_);
  // The rest is for code that may come in between, out of line.
  if (offset() - stripStartsAt_ < kBranchReach / 4) return void(b_ne(stripStart_));
  const Label done = newLabel();
  b_eq(done);
  b(stripStart_);
  place(done);
}

GpX Assembler::scalarOf(const ir::Inst* value, const GpX& spare) {
  const auto kept = std::ranges::find(keptScalars_, value);
  if (kept != keptScalars_.end()) return x(kFirstKeptScalar + (kept - keptScalars_.begin()));
  loadScalar(spare, frame[value]);
  return spare;
}

void Assembler::loadConstant(const GpX& to, uint64_t bits) {
  movz(to, bits & 0xFFFF);
  for (unsigned shift = 16; shift < 64; shift += 16) {
    if (const uint64_t part = bits >> shift & 0xFFFF) movk(to, part, shift);
  }
}

void Assembler::addConstant(const GpX& to, const GpX& from, uint32_t amount) {
  const uint32_t low = amount % kImmediates;
  GpX sum = from;
  for (uint32_t rest = amount - low; rest != 0; sum = to) {
    const uint32_t step = std::min(rest, (kImmediates - 1) * kImmediates);
    add(to, sum, step);
    rest -= step;
  }
  if (low != 0 || amount == 0) add(to, sum, low);
}

Mem Assembler::reach(const GpX& base, uint32_t offset, uint32_t bytes) {
  const uint32_t near = offset % (kImmediates * bytes);
  if (near != offset) addConstant(scratch_, base, offset - near);
  return ptr(near != offset ? scratch_ : base, static_cast<int32_t>(near));
}

Mem Assembler::at(const Location& location, uint32_t bytes, uint32_t offset) {
  return location.kind == Location::Table ? reach(poolBase_, pool_.table(location) + offset, bytes)
                                          : reach(frameBase, location.offset + offset, bytes);
}

void Assembler::loadAddress(const GpX& to, const Location& location) {
  location.kind == Location::Table ? addConstant(to, poolBase_, pool_.table(location))
                                   : addConstant(to, frameBase, location.offset);
}

void Assembler::loadScalar(const GpX& to, const Location& from) {
  if (from.kind == Location::Constant) return loadConstant(to, from.bits);
  if (from.kind == Location::Uniform && from.offset == slotInX0_ && x0StoredAt_ == offset()) {
    if (to != x0) mov(to, x0);
  } else if (from.kind == Location::Uniform || isLong(from.type)) {
    ldr(to, at(from, 8));
  } else {
    ldr(to.w(), at(from, 4));
  }
}

void Assembler::storeScalar(const Location& to) {
  str(x0, at(to, 8));
  slotInX0_ = to.offset;
  x0StoredAt_ = offset();
}

void Assembler::loadVector(const Vector& to, const Location& from) {
  if (from.kind == Location::Constant) {
    splat(to, from.bits);
  } else if (from.kind == Location::Uniform) {
    loadAddress(scratch_, from);
    ld1r(to, ptr(scratch_));
  } else if (from.kind == Location::Table) {
    add(scratch_, current_, frameToPool_);
    ldr(to.q(), reach(scratch_, pool_.table(from), 16));
  } else {
    ldr(to.q(), reach(current_, from.offset, 16));
  }
}

Vector Assembler::pattern(const Vector& to, const Words& words) {
  if (words == Words{}) return movi(to.b16(), 0), to;
  const auto [known, isNew] = patterns_.try_emplace(words);
  if (isNew) known->second = pool_.add(words.data(), sizeof words, sizeof words);
  ldr(to.q(), reach(poolBase_, known->second, sizeof words));
  return to;
}

void Assembler::moveVector(const Vector& to, const Vector& from) {
  if (to.id() != from.id()) mov(to.b16(), from.b16());
}

// Barriers serve one lane as they serve many, and unlike ldar and stlr they ask no alignment of the access.
void Assembler::orderBefore(ir::Access access) {
  if (access.scope == ir::SyncScope::Device && releases(access.order)) dmb(asmjit::a64::Predicate::DB::kISH);
}

void Assembler::orderAfter(ir::Access access) {
  if (access.scope == ir::SyncScope::Device && acquires(access.order)) dmb(asmjit::a64::Predicate::DB::kISHLD);
}

void Assembler::callHost(const void* function) {
  loadConstant(scratch_, reinterpret_cast<uint64_t>(function));
  blr(scratch_);
}

}  // namespace lanewise::quick
