// Arithmetic on vectors, with AVX2 or AVX-512. Each rule must give the bits that ir::evaluate gives. Only its last
// instruction may write the result, since that may be the register of an operand.
#include <bit>

#include "target/x86_64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::Op;
using ir::Type;

enum Predicate : uint8_t {
  kEqual = 0,
  kLess = 1,
  kLessOrEqual = 2,
  kNotEqual = 4,
  kOrdered = 7,
  kAtLeast = 13,
  kGreater = 14
};
enum Rounding : uint8_t { kNearest = 8, kDown, kUp, kTowardZero };
constexpr uint32_t kSign = 0x80000000;

struct Site {
  Assembler& a;
  const ir::Inst& inst;
  Vector d, x, y, z;
  Vector t0 = a.temporary(0, d), t1 = a.temporary(1, d), t2 = a.temporary(2, d);

  Type from() const { return inst.args[0]->type; }
  Vector splat(const Vector& to, uint32_t bits) const { return a.splat(to, bits), to; }
  Vector real(const Vector& to, float value) const { return splat(to, std::bit_cast<uint32_t>(value)); }
  /// A narrow integer, extended by its sign into `to`.
  Vector extended(const Vector& to, const Vector& value) const {
    const unsigned spare = 32 - bitsOf(from());
    if (spare == 0) return value;
    a.vpslld(to, value, spare);
    a.vpsrad(to, to, spare);
    return to;
  }
  /// Clears the bits of the result that its type lacks.
  void trim() const {
    if (bitsOf(inst.type) < 32) a.vandps(d, d, splat(t0, onesOf(inst.type)));
  }
};

void compareFloats(const Site& s, const Vector& to, const Vector& x, const Vector& y, Predicate predicate) {
  if (!s.a.isAvx512) return s.a.vcmpps(to, x, y, predicate);
  s.a.vcmpps(s.a.k1, x, y, predicate);
  s.a.vpmovm2d(to, s.a.k1);
}

/// It may change `spare`, which is the register of neither the result nor, for an unsigned order, an operand.
void compareIntegers(Assembler& a, const Vector& to, const Vector& x, const Vector& y, Predicate predicate,
                     bool isSigned, const Vector& spare) {
  if (a.isAvx512) {
    isSigned ? a.vpcmpd(a.k1, x, y, predicate) : a.vpcmpud(a.k1, x, y, predicate);
    return a.vpmovm2d(to, a.k1);
  }
  bool isOpposite = predicate == kNotEqual;
  if (predicate == kEqual || predicate == kNotEqual) {
    a.vpcmpeqd(to, x, y);
  } else if (isSigned) {
    isOpposite = predicate == kLessOrEqual;
    isOpposite ? a.vpcmpgtd(to, x, y) : a.vpcmpgtd(to, y, x);
  } else {
    isOpposite = predicate == kLess;
    a.vpmaxud(spare, x, y);
    a.vpcmpeqd(to, spare, isOpposite ? x : y);
  }
  if (!isOpposite) return;
  a.vpcmpeqd(spare, spare, spare);
  a.vxorps(to, to, spare);
}

template <Predicate kPredicate>
void compareSigned(const Site& s) {
  compareIntegers(s.a, s.d, s.extended(s.t1, s.x), s.extended(s.t2, s.y), kPredicate, true, s.t0);
}

template <Predicate kPredicate>
void compareUnsigned(const Site& s) {
  const bool isSmall = std::max(s.inst.args[0]->limit, s.inst.args[1]->limit) < kSign;
  compareIntegers(s.a, s.d, s.x, s.y, kPredicate, isSmall, s.t0);
}

void select(const Site& s) {
  Assembler& a = s.a;
  if (!a.isAvx512) return a.vblendvps(s.d, s.z, s.y, s.x);
  // The table is that of "condition ? y : z", for the order in which the three stand.
  if (s.d == s.y) return a.vpternlogd(s.d, s.x, s.z, 0xE2);
  if (s.d == s.z) return a.vpternlogd(s.d, s.x, s.y, 0xB8);
  a.moveVector(s.d, s.x);
  a.vpternlogd(s.d, s.y, s.z, 0xCA);
}

void multiplyAdd(const Site& s) {
  if (s.d == s.z) return s.a.vfmadd231ps(s.d, s.x, s.y);
  if (s.d == s.y) return s.a.vfmadd213ps(s.d, s.x, s.z);
  s.a.moveVector(s.d, s.x);
  s.a.vfmadd213ps(s.d, s.y, s.z);
}

void multiply(const Site& s) {
  const ir::Inst* factor = s.inst.args[1];
  const bool shifts = factor->isConst() && std::has_single_bit(factor->imm);
  shifts ? s.a.vpslld(s.d, s.x, std::countr_zero(factor->imm)) : s.a.vpmulld(s.d, s.x, s.y);
  s.trim();
}

template <bool kIsSigned>
void multiplyHigh(const Site& s) {
  Assembler& a = s.a;
  const auto product = [&](const Vector& to, const Vector& x, const Vector& y) {
    kIsSigned ? a.vpmuldq(to, x, y) : a.vpmuludq(to, x, y);
  };
  a.vpsrlq(s.t0, s.x, 32);
  a.vpsrlq(s.t1, s.y, 32);
  product(s.t0, s.t0, s.t1);
  product(s.t1, s.x, s.y);
  a.vshufps(s.t0, s.t1, s.t0, 0xDD);
  a.vpshufd(s.d, s.t0, 0xD8);
}

void shift(const Site& s) {
  Assembler& a = s.a;
  const Op op = s.inst.op;
  const unsigned bits = bitsOf(s.inst.type);
  const Vector x = op == Op::AShr ? s.extended(s.t1, s.x) : s.x;
  if (s.inst.args[1]->isConst()) {
    const uint8_t count = s.inst.args[1]->imm & (bits - 1);
    op == Op::Shl ? a.vpslld(s.d, x, count) : op == Op::LShr ? a.vpsrld(s.d, x, count) : a.vpsrad(s.d, x, count);
  } else {
    const bool wraps = s.inst.args[1]->limit >= bits;
    if (wraps) a.vandps(s.t0, s.y, s.splat(s.t0, bits - 1));
    const Vector& count = wraps ? s.t0 : s.y;
    op == Op::Shl ? a.vpsllvd(s.d, x, count) : op == Op::LShr ? a.vpsrlvd(s.d, x, count) : a.vpsravd(s.d, x, count);
  }
  if (op != Op::LShr) s.trim();
}

void round(const Site& s, Rounding mode) {
  s.a.isAvx512 ? s.a.vrndscaleps(s.d, s.x, mode) : s.a.vroundps(s.d, s.x, mode);
}

/// There is no vector division of integers. That of doubles truncates to the same quotient, half a vector at a time.
void divide(const Site& s) {
  Assembler& a = s.a;
  const bool isSigned = s.inst.op == Op::SDiv || s.inst.op == Op::SRem;
  const unsigned half = a.lanes / 2;
  const Location divisors{Location::Varying, Type::I32, a.room};
  const Address safe = a.ptr[a.startOf(divisors)];
  compareIntegers(a, s.t1, s.y, s.splat(s.t0, 0), kEqual, true, s.t0);
  a.vpsubd(s.t1, s.y, s.t1);
  a.vmovups(safe, s.t1);

  // Only signed integers convert, so unsigned ones are moved down by 2^31 and back.
  const Address bias = a.pattern(std::bit_cast<std::array<uint32_t, 2>>(0x1p31));
  const Address sign = a.pattern(std::array{kSign});
  const auto toDoubles = [&](const Vector& value) {
    if (!isSigned) a.vxorps(resized(value, half), resized(value, half), sign);
    a.vcvtdq2pd(value, resized(value, half));
    if (!isSigned) a.vaddpd(value, value, bias);
  };
  for (const unsigned lane : {0U, half}) {
    a.extract(resized(s.t0, half), s.x, lane);
    a.vmovups(resized(s.t1, half), a.ptr[a.startOf(divisors) + 4 * lane]);
    toDoubles(s.t0);
    toDoubles(s.t1);
    a.vdivpd(s.t0, s.t0, s.t1);
    if (!isSigned) {
      a.isAvx512 ? a.vrndscalepd(s.t0, s.t0, kDown) : a.vroundpd(s.t0, s.t0, kDown);
      a.vsubpd(s.t0, s.t0, bias);
    }
    a.vcvttpd2dq(resized(s.t0, half), s.t0);
    a.insert(s.t2, lane, resized(s.t0, half), half);
  }
  if (!isSigned) a.vxorps(s.t2, s.t2, sign);
  if (s.inst.op == Op::UDiv || s.inst.op == Op::SDiv) return a.moveVector(s.d, s.t2);
  a.vpmulld(s.t2, s.t2, safe);
  a.vpsubd(s.d, s.x, s.t2);
}

/// As two dot products of halves: one of the even bytes, and one of the odd.
void dotBytes(const Site& s) {
  Assembler& a = s.a;
  const auto widen = [&](const Vector& to, const Vector& word, ir::ByteSigns sign, bool isEven) {
    if (isEven) a.vpsllw(to, word, 8);
    (s.inst.imm & sign) != 0 ? a.vpsraw(to, isEven ? to : word, 8) : a.vpsrlw(to, isEven ? to : word, 8);
  };
  for (const bool isEven : {true, false}) {
    widen(s.t0, s.x, ir::kFirstSigned, isEven);
    widen(s.t1, s.y, ir::kSecondSigned, isEven);
    a.vpmaddwd(s.t0, s.t0, s.t1);
    isEven ? a.vpaddd(s.t2, s.t0, s.z) : a.vpaddd(s.d, s.t0, s.t2);
  }
}

void pickBytes(const Site& s) {
  std::array<uint32_t, 4> words{};
  for (unsigned byte = 0; byte < 16; ++byte) {
    const unsigned source = s.inst.imm >> 4 * (byte % 4) & 15;
    words[byte / 4] |= (source < 4 ? byte / 4 * 4 + source : 0x80) << 8 * (byte % 4);
  }
  s.a.vpshufb(s.d, s.x, s.a.pattern(words));
}

void fromUnsigned(const Site& s) {
  Assembler& a = s.a;
  if (a.isAvx512) return a.vcvtudq2ps(s.d, s.x);
  // Both halves convert exactly, so only their sum rounds.
  a.vpsrld(s.t1, s.x, 16);
  a.vandps(s.t0, s.x, s.splat(s.t0, 0xFFFF));
  a.vcvtdq2ps(s.t1, s.t1);
  a.vcvtdq2ps(s.d, s.t0);
  a.vfmadd231ps(s.d, s.t1, s.real(s.t0, 0x1p16F));
}

void toSigned(const Site& s) {
  s.a.vcvttps2dq(s.t1, s.x);
  compareFloats(s, s.t0, s.x, s.real(s.t0, 0x1p31F), kAtLeast);
  s.a.vxorps(s.t1, s.t1, s.t0);
  compareFloats(s, s.t0, s.x, s.x, kOrdered);
  s.a.vandps(s.d, s.t1, s.t0);
}

void toUnsigned(const Site& s) {
  Assembler& a = s.a;
  // From 2^31 up the first conversion gives the sign bit alone, and the second gives the rest.
  a.vcvttps2dq(s.t1, s.x);
  a.vsubps(s.t0, s.x, s.real(s.t0, 0x1p31F));
  a.vcvttps2dq(s.t0, s.t0);
  a.vpsrad(s.t2, s.t1, 31);
  a.vandps(s.t0, s.t0, s.t2);
  a.vorps(s.t1, s.t1, s.t0);
  compareFloats(s, s.t0, s.x, s.real(s.t0, 0x1p32F), kAtLeast);
  a.vorps(s.t1, s.t1, s.t0);
  compareFloats(s, s.t0, s.x, s.splat(s.t0, 0), kGreater);
  a.vandps(s.d, s.t1, s.t0);
}

void toNarrow(const Site& s, bool isSigned) {
  const auto highest = static_cast<float>(isSigned ? signBitOf(s.inst.type) - 1 : onesOf(s.inst.type));
  compareFloats(s, s.t1, s.x, s.x, kOrdered);
  s.a.vandps(s.t1, s.t1, s.x);
  s.a.vmaxps(s.t1, s.t1, s.real(s.t0, isSigned ? -highest - 1 : 0));
  s.a.vminps(s.t1, s.t1, s.real(s.t0, highest));
  s.a.vcvttps2dq(s.d, s.t1);
  s.trim();
}

void countBits(const Site& s) {
  Assembler& a = s.a;
  a.vmovups(s.t2, a.pattern(std::array{0x02010100U, 0x03020201U, 0x03020201U, 0x04030302U}));
  a.vpsrld(s.t1, s.x, 4);
  a.vandps(s.t1, s.t1, s.splat(s.t0, 0x0F0F0F0F));
  a.vandps(s.t0, s.t0, s.x);
  a.vpshufb(s.t1, s.t2, s.t1);
  a.vpshufb(s.t0, s.t2, s.t0);
  a.vpaddd(s.t1, s.t1, s.t0);
  a.vpmulld(s.t1, s.t1, s.splat(s.t0, 0x01010101));
  a.vpsrld(s.d, s.t1, 24);
}

void convertFloat(const Site& s) {
  Assembler& a = s.a;
  const Vector halves = resized(s.t0, lanesOf(s.d) / 2);
  if (s.inst.type == Type::F16) {
    a.vcvtps2ph(halves, s.x, kNearest & 3);
    return a.vpmovzxwd(s.d, halves);
  }
  if (a.isAvx512) {
    a.vpmovdw(halves, s.x);
  } else {
    a.vpackusdw(s.t0, s.x, s.x);
    if (lanesOf(s.d) == 8) a.vpermq(s.t0, s.t0, 0x08);
  }
  a.vcvtph2ps(s.d, halves);
}

struct Rule {
  void (*emit)(const Site&) = nullptr;
  Reach reach = kNoTypes;
};

constexpr auto kRules = [] {
  std::array<Rule, ir::kOpCount> rules{};
#define RULE(op, reach, ...) rules[size_t(Op::op)] = {[](const Site& s) { __VA_ARGS__; }, reach}
#define BINARY(op, reach, instruction) RULE(op, reach, s.a.instruction(s.d, s.x, s.y))
  RULE(Add, kNarrowToo, s.a.vpaddd(s.d, s.x, s.y), s.trim());
  RULE(Sub, kNarrowToo, s.a.vpsubd(s.d, s.x, s.y), s.trim());
  RULE(Mul, kNarrowToo, multiply(s));
  RULE(UMulHigh, kWordsOnly, multiplyHigh<false>(s));
  RULE(SMulHigh, kWordsOnly, multiplyHigh<true>(s));
  RULE(UDiv, kNarrowToo, divide(s));
  RULE(URem, kNarrowToo, divide(s));
  RULE(SDiv, kWordsOnly, divide(s));
  RULE(SRem, kWordsOnly, divide(s));
  BINARY(And, kNarrowToo, vandps);
  BINARY(Or, kNarrowToo, vorps);
  BINARY(Xor, kNarrowToo, vxorps);
  RULE(Shl, kNarrowToo, shift(s));
  RULE(LShr, kNarrowToo, shift(s));
  RULE(AShr, kNarrowToo, shift(s));
  BINARY(UMin, kNarrowToo, vpminud);
  BINARY(UMax, kNarrowToo, vpmaxud);
  RULE(SMin, kNarrowToo, s.a.vpminsd(s.d, s.extended(s.t1, s.x), s.extended(s.t2, s.y)), s.trim());
  RULE(SMax, kNarrowToo, s.a.vpmaxsd(s.d, s.extended(s.t1, s.x), s.extended(s.t2, s.y)), s.trim());
  RULE(Abs, kNarrowToo, s.a.vpabsd(s.d, s.extended(s.t1, s.x)));
  RULE(PopCount, kNarrowToo, countBits(s));
  BINARY(AddHalves, kWordsOnly, vpaddw);
  BINARY(SubHalves, kWordsOnly, vpsubw);
  BINARY(MulHalves, kWordsOnly, vpmullw);
  BINARY(MulHighHalves, kWordsOnly, vpmulhuw);
  RULE(DotBytes, kWordsOnly, dotBytes(s));
  RULE(PickBytes, kWordsOnly, pickBytes(s));
  BINARY(FAdd, kWordsOnly, vaddps);
  BINARY(FSub, kWordsOnly, vsubps);
  BINARY(FMul, kWordsOnly, vmulps);
  BINARY(FDiv, kWordsOnly, vdivps);
  RULE(Fma, kWordsOnly, multiplyAdd(s));
  BINARY(FMin, kWordsOnly, vminps);
  BINARY(FMax, kWordsOnly, vmaxps);
  RULE(FNeg, kWordsOnly, s.a.vxorps(s.d, s.x, s.splat(s.t0, kSign)));
  RULE(FAbs, kWordsOnly, s.a.vandps(s.d, s.x, s.splat(s.t0, ~kSign)));
  RULE(Sqrt, kWordsOnly, s.a.vsqrtps(s.d, s.x));
  RULE(Floor, kWordsOnly, round(s, kDown));
  RULE(Ceil, kWordsOnly, round(s, kUp));
  RULE(RoundZero, kWordsOnly, round(s, kTowardZero));
  RULE(RoundEven, kWordsOnly, round(s, kNearest));
  RULE(Eq, kNarrowToo, compareUnsigned<kEqual>(s));
  RULE(Ne, kNarrowToo, compareUnsigned<kNotEqual>(s));
  RULE(ULt, kNarrowToo, compareUnsigned<kLess>(s));
  RULE(ULe, kNarrowToo, compareUnsigned<kLessOrEqual>(s));
  RULE(SLt, kNarrowToo, compareSigned<kLess>(s));
  RULE(SLe, kNarrowToo, compareSigned<kLessOrEqual>(s));
  RULE(FEq, kWordsOnly, compareFloats(s, s.d, s.x, s.y, kEqual));
  RULE(FNe, kWordsOnly, compareFloats(s, s.d, s.x, s.y, kNotEqual));
  RULE(FLt, kWordsOnly, compareFloats(s, s.d, s.x, s.y, kLess));
  RULE(FLe, kWordsOnly, compareFloats(s, s.d, s.x, s.y, kLessOrEqual));
  RULE(Select, kNarrowToo, select(s));
  RULE(ZExt, kNarrowToo, s.a.moveVector(s.d, s.x));
  RULE(SExt, kNarrowToo, s.extended(s.d, s.x), s.trim());
  RULE(Truncate, kNarrowToo, s.a.vandps(s.d, s.x, s.splat(s.t0, onesOf(s.inst.type))));
  RULE(Bitcast, kNarrowToo, s.a.moveVector(s.d, s.x));
  RULE(FConvert, kNarrowToo, convertFloat(s));
  RULE(SToF, kNarrowToo, s.a.vcvtdq2ps(s.d, s.extended(s.t1, s.x)));
  RULE(UToF, kNarrowToo, fromUnsigned(s));
  RULE(FToS, kNarrowToo, bitsOf(s.inst.type) < 32 ? toNarrow(s, true) : toSigned(s));
  RULE(FToU, kNarrowToo, bitsOf(s.inst.type) < 32 ? toNarrow(s, false) : toUnsigned(s));
  RULE(TruncToInt, kWordsOnly, s.a.vcvttps2dq(s.d, s.x));
  RULE(RoundToInt, kWordsOnly, s.a.vcvtps2dq(s.d, s.x));
#undef BINARY
#undef RULE
  return rules;
}();

}  // namespace

Reach vectorReachOf(Op op) { return kRules[static_cast<size_t>(op)].reach; }

void emitVector(Assembler& a, const ir::Inst* inst, const Vector& result, std::span<const Vector> operands) {
  const auto operand = [&](size_t index) { return operands[std::min(index, operands.size() - 1)]; };
  kRules[static_cast<size_t>(inst->op)].emit({a, *inst, result, operand(0), operand(1), operand(2)});
}

void emitShuffle(Assembler& a, const ir::Inst* inst, const Vector& result, const std::optional<Vector>& values,
                 const Vector& sources) {
  if (values) return a.vpermd(result, sources, *values);
  const Vector indices = a.temporary(0, result), active = a.temporary(1, result);
  a.splat(indices, a.plan.function.width - 1);
  a.vandps(indices, indices, sources);
  a.splat(result, 0);
  const Address slot = a.ptr[a.startOf(a.frame[inst->args[0]]) + indices * 4];
  if (a.isAvx512) {
    a.kxnorw(a.k1, a.k1, a.k1);
    a.vgatherdps(result | a.k1, slot);
  } else {
    a.vpcmpeqd(active, active, active);
    a.vgatherdps(result, slot, active);
  }
}

void emitBelow(Assembler& a, const Vector& result, const Vector& x, const Vector& y) {
  compareIntegers(a, result, x, y, kLess, false, a.temporary(0, result));
}

}  // namespace lanewise::quick
