#include "target/x86_64/quick/assembler.h"

#include <cstring>

namespace lanewise::quick {
namespace {

constexpr size_t kBytesPerInstruction = 24;
constexpr size_t kVectorAlignment = 64;

}  // namespace

Assembler::Assembler(const Plan& source, Frame& slots, bool hasAvx512)
    : CodeGenerator(kBytesPerInstruction * source.function.size(), Xbyak::AutoGrow, this),
      plan(source),
      frame(slots),
      isAvx512(hasAvx512 && source.function.width > 8),
      registers(isAvx512 ? 32 : 16),
      lanes(isAvx512 ? 16 : 8),
      vectors(source.function.width / lanes),
      room(slots.reserve(5 * kVectorAlignment)),
      pool_(source.function) {
  setDefaultJmpNEAR(true);
  // Three pushes leave the stack aligned for calls. The frame is the seventh argument.
  for (const Reg64& saved : {frameBase, poolBase, vectorOffset}) push(saved);
  mov(frameBase, ptr[rsp + 4 * sizeof(uint64_t)]);
  lea(poolBase, ptr[rip + poolLabel_]);
  const std::array<Reg64, Frame::kArguments> arguments{rdi, rsi, rdx, rcx, r8, r9};
  for (size_t i = 0; i < arguments.size(); ++i) mov(ptr[frameBase + i * sizeof(uint64_t)], arguments[i]);
}

std::span<const uint8_t> Assembler::finish() {
  vzeroupper();
  for (const Reg64& saved : {vectorOffset, poolBase, frameBase}) pop(saved);
  ret();
  for (const auto& emit : outOfLine_) emit();
  while (getSize() % Pool::kAlignment != 0) int3();
  L(poolLabel_);
  db(pool_.bytes().data(), pool_.bytes().size());
  ready();
  return {getCode(), getSize()};
}

void Assembler::startStrip(const Strip&) {
  if (vectors == 1) return;
  xor_(vectorOffset.cvt32(), vectorOffset.cvt32());
  bind(*(stripStart_ = &newLabel()));
}

void Assembler::endStrip() {
  if (vectors == 1) return;
  add(vectorOffset.cvt32(), 4 * lanes);
  cmp(vectorOffset.cvt32(), 4 * plan.function.width);
  jne(*stripStart_);
}

Xbyak::RegExp Assembler::startOf(const Location& location) {
  return location.kind == Location::Table ? poolBase + pool_.table(location) : frameBase + location.offset;
}

Address Assembler::pattern(std::span<const uint32_t> words) {
  std::array<uint32_t, 16> repeated{};
  for (size_t i = 0; i < lanes; ++i) repeated[i] = words[i % words.size()];
  const size_t bytes = 4 * lanes;
  for (size_t offset = 0; offset + bytes <= pool_.bytes().size(); offset += bytes) {
    if (std::memcmp(&pool_.bytes()[offset], repeated.data(), bytes) == 0) return ptr[poolBase + offset];
  }
  return ptr[poolBase + pool_.add(repeated.data(), bytes, bytes)];
}

void Assembler::loadScalar(const Reg64& to, const Location& from) {
  if (from.kind == Location::Constant) return mov(to, from.bits);
  if (from.kind == Location::Uniform && from.offset == slotInRax_ && raxStoredAt_ == getSize()) {
    if (to != rax) mov(to, rax);
  } else if (from.kind == Location::Uniform || isLong(from.type)) {
    mov(to, ptr[startOf(from)]);
  } else {
    mov(to.cvt32(), ptr[startOf(from)]);
  }
}

void Assembler::storeScalar(const Location& to) {
  mov(ptr[startOf(to)], rax);
  slotInRax_ = to.offset;
  raxStoredAt_ = getSize();
}

void Assembler::bind(Xbyak::Label& label) {
  L(label);
  raxStoredAt_ = 0;
}

void Assembler::splat(const Vector& to, uint32_t bits) {
  if (bits == 0) return vxorps(resized(to, 4), resized(to, 4), resized(to, 4));
  const auto [known, isNew] = words_.try_emplace(bits);
  if (isNew) known->second = pool_.add(&bits, sizeof bits, sizeof bits);
  vbroadcastss(to, ptr[poolBase + known->second]);
}

void Assembler::loadVector(const Vector& to, const Location& from) {
  if (from.kind == Location::Constant) return splat(to, from.bits);
  from.kind == Location::Uniform ? vbroadcastss(to, ptr[startOf(from)]) : vmovups(to, currentOf(from));
}

void Assembler::moveVector(const Vector& to, const Vector& from) {
  if (to.getIdx() != from.getIdx()) vmovaps(to, from);
}

void Assembler::laneBits(const Xbyak::Reg32& to, const Vector& condition) {
  if (!isAvx512) return vmovmskps(to, condition);
  vpmovd2m(k1, condition);
  kmovw(to, k1);
}

void Assembler::insert(const Vector& to, unsigned lane, const Xbyak::Operand& part, unsigned partLanes) {
  if (lane == 0) {
    if (part.isMEM() || part.getIdx() != to.getIdx()) vmovups(resized(to, partLanes), part);
  } else if (partLanes == 8) {
    vinsertf32x8(Xbyak::Zmm(to.getIdx()), Xbyak::Zmm(to.getIdx()), part, lane / 8);
  } else {
    isAvx512 ? vinsertf32x4(to, to, part, lane / 4) : vinsertf128(to, to, part, lane / 4);
  }
}

void Assembler::extract(const Vector& part, const Vector& from, unsigned lane) {
  if (lane == 0) return moveVector(part, resized(from, lanesOf(part)));
  if (lanesOf(part) == 8) return vextractf32x8(part, Xbyak::Zmm(from.getIdx()), lane / 8);
  isAvx512 ? vextractf32x4(part, from, lane / 4) : vextractf128(part, from, lane / 4);
}

void Assembler::callHost(const void* function) {
  vzeroupper();
  if (function != nullptr) mov(rax, reinterpret_cast<uint64_t>(function));
  call(rax);
}

}  // namespace lanewise::quick
