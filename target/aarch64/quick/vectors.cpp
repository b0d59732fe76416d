// Arithmetic on vectors, with NEON. Each rule must give the bits that ir::evaluate gives, and must have read its
// operands before it writes the result, since that may be the register of one.
#include <bit>

#include "target/aarch64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::Op;
using ir::Type;

struct Site {
  Assembler& a;
  const ir::Inst& inst;
  Vector d, x, y, z;
  Vector t0 = Assembler::vector(0), t1 = Assembler::vector(1), t2 = Assembler::vector(2), t3 = Assembler::vector(3);

  unsigned bits() const { return bitsOf(inst.type); }
  /// A narrow operand, extended by its sign into `to`.
  Vector extended(const Vector& to, const Vector& value) const {
    const unsigned spare = 32 - bitsOf(inst.args[0]->type);
    if (spare == 0) return value;
    a.shl(to, value, spare);
    a.sshr(to, to, spare);
    return to;
  }
  Vector signedX() const { return extended(t1, x); }
  Vector signedY() const { return extended(t2, y); }
  /// Gives the result those bits of the value that its type has.
  void trim(const Vector& value) const {
    if (bits() < 32) a.and_(d.b16(), value.b16(), a.splat(t0, onesOf(inst.type)).b16());
  }
};

/// Each of the three instructions overwrites another operand.
void choose(const Site& s, const Vector& condition, const Vector& yes, const Vector& no) {
  if (s.d == no) return void(s.a.bit(s.d.b16(), yes.b16(), condition.b16()));
  if (s.d == yes) return void(s.a.bif(s.d.b16(), no.b16(), condition.b16()));
  s.a.moveVector(s.d, condition);
  s.a.bsl(s.d.b16(), yes.b16(), no.b16());
}

/// For an instruction that adds to its result, which `add` is given.
template <typename Add>
void accumulate(const Site& s, Add add) {
  const Vector sum = s.d != s.z && (s.d == s.x || s.d == s.y) ? s.t0 : s.d;
  s.a.moveVector(sum, s.z);
  add(sum);
  s.a.moveVector(s.d, sum);
}

void multiply(const Site& s) {
  hasImmediate(&s.inst) ? s.a.shl(s.d, s.x, std::countr_zero(s.inst.args[1]->imm)) : s.a.mul(s.d, s.x, s.y);
  s.trim(s.d);
}

void multiplyHigh(const Site& s, bool isSigned) {
  isSigned ? s.a.smull(s.t0.d2(), s.x.s2(), s.y.s2()) : s.a.umull(s.t0.d2(), s.x.s2(), s.y.s2());
  isSigned ? s.a.smull2(s.t1.d2(), s.x, s.y) : s.a.umull2(s.t1.d2(), s.x, s.y);
  s.a.uzp2(s.d, s.t0, s.t1);
}

void multiplyHighHalves(const Site& s) {
  s.a.umull(s.t0, s.x.h4(), s.y.h4());
  s.a.umull2(s.t1, s.x.h8(), s.y.h8());
  s.a.uzp2(s.d.h8(), s.t0.h8(), s.t1.h8());
}

void shift(const Site& s) {
  Assembler& a = s.a;
  const Op op = s.inst.op;
  const Vector x = op == Op::AShr ? s.signedX() : s.x;
  if (!hasImmediate(&s.inst)) {
    Vector count = s.y;
    if (s.inst.args[1]->limit >= s.bits()) a.and_((count = s.t0).b16(), s.y.b16(), a.splat(s.t0, s.bits() - 1).b16());
    // A negative count shifts to the right.
    if (op != Op::Shl) a.neg(s.t0, std::exchange(count, s.t0));
    op == Op::AShr ? a.sshl(s.d, x, count) : a.ushl(s.d, x, count);
  } else if (const uint64_t count = s.inst.args[1]->imm & (s.bits() - 1); count == 0 || op == Op::Shl) {
    a.shl(s.d, x, count);
  } else {
    op == Op::AShr ? a.sshr(s.d, x, count) : a.ushr(s.d, x, count);
  }
  if (op != Op::LShr) s.trim(s.d);
}

/// There is no vector division of integers. That of doubles truncates to the same quotient, two lanes at a time.
void divide(const Site& s) {
  Assembler& a = s.a;
  const bool isSigned = s.inst.op == Op::SDiv || s.inst.op == Op::SRem;
  const Vector divisors = s.t3;
  a.cmeq(divisors, s.y, 0);
  a.sub(divisors, s.y, divisors);  // Makes 1 of 0.
  for (const bool isHigh : {false, true}) {
    const Vector quotients = (isHigh ? s.t1 : s.t0).d2();
    for (const auto& [doubles, words] : {std::pair(quotients, s.x), std::pair<Vector, Vector>(s.t2.d2(), divisors)}) {
      if (isSigned) {
        isHigh ? a.sshll2(doubles, words, 0) : a.sshll(doubles, words.s2(), 0);
      } else {
        isHigh ? a.ushll2(doubles, words, 0) : a.ushll(doubles, words.s2(), 0);
      }
      a.scvtf(doubles, doubles);
    }
    a.fdiv(quotients, quotients, s.t2.d2());
    a.fcvtzs(quotients, quotients);
  }
  if (s.inst.op == Op::UDiv || s.inst.op == Op::SDiv) return void(a.uzp1(s.d, s.t0, s.t1));
  a.uzp1(s.t0, s.t0, s.t1);
  a.moveVector(s.d, s.x);
  a.mls(s.d, s.t0, divisors);
}

void dotBytes(const Site& s) {
  Assembler& a = s.a;
  const uint64_t signs = s.inst.imm;
  if (a.hasByteDot && (signs == ir::kUnsignedBytes || signs == ir::kBothSigned)) {
    return accumulate(s, [&](const Vector& sum) {
      signs == ir::kBothSigned ? a.sdot(sum, s.x.b16(), s.y.b16()) : a.udot(sum, s.x.b16(), s.y.b16());
    });
  }
  // A product fits in a half, which is signed if either byte is.
  for (const bool isHigh : {false, true}) {
    const Vector products = isHigh ? s.t1 : s.t0;
    const auto widen = [&](const Vector& to, const Vector& bytes, ir::ByteSigns sign) {
      if ((signs & sign) != 0) return isHigh ? a.sshll2(to.h8(), bytes.b16(), 0) : a.sshll(to.h8(), bytes.b8(), 0);
      return isHigh ? a.ushll2(to.h8(), bytes.b16(), 0) : a.ushll(to.h8(), bytes.b8(), 0);
    };
    widen(products, s.x, ir::kFirstSigned);
    widen(s.t2, s.y, ir::kSecondSigned);
    a.mul(products.h8(), products.h8(), s.t2.h8());
    signs == ir::kUnsignedBytes ? a.uaddlp(products, products.h8()) : a.saddlp(products, products.h8());
  }
  a.addp(s.t0, s.t0, s.t1);
  a.add(s.d, s.t0, s.z);
}

void pickBytes(const Site& s) {
  // An index past the table gives 0.
  Words indices{};
  for (unsigned k = 0; k < 4; ++k) {
    const unsigned source = s.inst.imm >> 4 * k & 15;
    for (unsigned lane = 0; lane < 4; ++lane) indices[lane] |= (source < 4 ? 4 * lane + source : 0xFF) << 8 * k;
  }
  s.a.tbl(s.d.b16(), s.x.b16(), s.a.pattern(s.t0, indices).b16());
}

void countBits(const Site& s) {
  s.a.cnt(s.d.b16(), s.x.b16());
  s.a.uaddlp(s.d.h8(), s.d.b16());
  s.a.uaddlp(s.d, s.d.h8());
}

void reverseBits(const Site& s) {
  s.a.rbit(s.d.b16(), s.x.b16());
  s.a.rev32(s.d.b16(), s.d.b16());
}

void convertFloat(const Site& s) {
  if (s.inst.type == Type::F16) {
    s.a.fcvtn(s.d.h4(), s.x);
    s.a.ushll(s.d, s.d.h4(), 0);
  } else {
    s.a.xtn(s.d.h4(), s.x);
    s.a.fcvtl(s.d, s.d.h4());
  }
}

/// The instructions saturate at 32 bits, and make 0 of NaN.
void toInteger(const Site& s, bool isSigned) {
  Assembler& a = s.a;
  isSigned ? a.fcvtzs(s.d, s.x) : a.fcvtzu(s.d, s.x);
  if (s.bits() == 32) return;
  if (!isSigned) return void(a.umin(s.d, s.d, a.splat(s.t0, onesOf(s.inst.type))));
  a.smin(s.d, s.d, a.splat(s.t0, signBitOf(s.inst.type) - 1));
  a.smax(s.d, s.d, a.splat(s.t0, 0 - signBitOf(s.inst.type)));
  s.trim(s.d);
}

void toIntOrMinimum(const Site& s) {
  Assembler& a = s.a;
  a.facgt(s.t0, a.splat(s.t0, std::bit_cast<uint32_t>(0x1p31F)), s.x);
  s.inst.op == Op::RoundToInt ? a.fcvtns(s.d, s.x) : a.fcvtzs(s.d, s.x);
  choose(s, s.t0, s.d, a.splat(s.t1, signBitOf(Type::I32)));
}

struct Rule {
  void (*emit)(const Site&) = nullptr;
  Reach reach = kNoTypes;
};

constexpr auto kRules = [] {
  std::array<Rule, ir::kOpCount> rules{};
#define RULE(op, reach, ...) rules[size_t(Op::op)] = {[](const Site& s) { __VA_ARGS__; }, reach}
#define BINARY(op, reach, instruction, view) RULE(op, reach, s.a.instruction(s.d.view(), s.x.view(), s.y.view()))
#define UNARY(op, instruction) RULE(op, kWordsOnly, s.a.instruction(s.d, s.x))
  RULE(Add, kNarrowToo, s.a.add(s.d, s.x, s.y), s.trim(s.d));
  RULE(Sub, kNarrowToo, s.a.sub(s.d, s.x, s.y), s.trim(s.d));
  RULE(Mul, kNarrowToo, multiply(s));
  RULE(UMulHigh, kWordsOnly, multiplyHigh(s, false));
  RULE(SMulHigh, kWordsOnly, multiplyHigh(s, true));
  RULE(UDiv, kNarrowToo, divide(s));
  RULE(SDiv, kWordsOnly, divide(s));
  RULE(URem, kNarrowToo, divide(s));
  RULE(SRem, kWordsOnly, divide(s));
  BINARY(And, kNarrowToo, and_, b16);
  BINARY(Or, kNarrowToo, orr, b16);
  BINARY(Xor, kNarrowToo, eor, b16);
  RULE(Shl, kNarrowToo, shift(s));
  RULE(LShr, kNarrowToo, shift(s));
  RULE(AShr, kNarrowToo, shift(s));
  BINARY(UMin, kNarrowToo, umin, s4);
  BINARY(UMax, kNarrowToo, umax, s4);
  RULE(SMin, kNarrowToo, s.a.smin(s.d, s.signedX(), s.signedY()), s.trim(s.d));
  RULE(SMax, kNarrowToo, s.a.smax(s.d, s.signedX(), s.signedY()), s.trim(s.d));
  RULE(Abs, kNarrowToo, s.a.abs(s.d, s.signedX()));
  RULE(PopCount, kNarrowToo, countBits(s));
  UNARY(Clz, clz);
  RULE(Ctz, kWordsOnly, reverseBits(s), s.a.clz(s.d, s.d));
  RULE(BitReverse, kWordsOnly, reverseBits(s));
  BINARY(AddHalves, kWordsOnly, add, h8);
  BINARY(SubHalves, kWordsOnly, sub, h8);
  BINARY(MulHalves, kWordsOnly, mul, h8);
  RULE(MulHighHalves, kWordsOnly, multiplyHighHalves(s));
  RULE(DotBytes, kWordsOnly, dotBytes(s));
  RULE(PickBytes, kWordsOnly, pickBytes(s));
  BINARY(FAdd, kWordsOnly, fadd, s4);
  BINARY(FSub, kWordsOnly, fsub, s4);
  BINARY(FMul, kWordsOnly, fmul, s4);
  BINARY(FDiv, kWordsOnly, fdiv, s4);
  RULE(Fma, kWordsOnly, accumulate(s, [&](const Vector& sum) { s.a.fmla(sum, s.x, s.y); }));
  // The CPU's own minimum and maximum treat NaN and zeros otherwise.
  RULE(FMin, kWordsOnly, s.a.fcmgt(s.t0, s.y, s.x), choose(s, s.t0, s.x, s.y));
  RULE(FMax, kWordsOnly, s.a.fcmgt(s.t0, s.x, s.y), choose(s, s.t0, s.x, s.y));
  UNARY(FNeg, fneg);
  UNARY(FAbs, fabs);
  UNARY(Sqrt, fsqrt);
  UNARY(Floor, frintm);
  UNARY(Ceil, frintp);
  UNARY(RoundZero, frintz);
  UNARY(RoundEven, frintn);
  BINARY(Eq, kNarrowToo, cmeq, s4);
  RULE(Ne, kNarrowToo, s.a.cmeq(s.d, s.x, s.y), s.a.mvn(s.d.b16(), s.d.b16()));
  RULE(ULt, kNarrowToo, s.a.cmhi(s.d, s.y, s.x));
  RULE(ULe, kNarrowToo, s.a.cmhs(s.d, s.y, s.x));
  RULE(SLt, kNarrowToo, s.a.cmgt(s.d, s.signedY(), s.signedX()));
  RULE(SLe, kNarrowToo, s.a.cmge(s.d, s.signedY(), s.signedX()));
  BINARY(FEq, kWordsOnly, fcmeq, s4);
  RULE(FNe, kWordsOnly, s.a.fcmeq(s.d, s.x, s.y), s.a.mvn(s.d.b16(), s.d.b16()));
  RULE(FLt, kWordsOnly, s.a.fcmgt(s.d, s.y, s.x));
  RULE(FLe, kWordsOnly, s.a.fcmge(s.d, s.y, s.x));
  RULE(Select, kNarrowToo, choose(s, s.x, s.y, s.z));
  RULE(ZExt, kNarrowToo, s.a.moveVector(s.d, s.x));
  RULE(SExt, kNarrowToo, s.trim(s.extended(s.d, s.x)));
  RULE(Truncate, kNarrowToo, s.trim(s.x));
  RULE(Bitcast, kNarrowToo, s.a.moveVector(s.d, s.x));
  RULE(FConvert, kNarrowToo, convertFloat(s));
  RULE(SToF, kNarrowToo, s.a.scvtf(s.d, s.signedX()));
  RULE(UToF, kNarrowToo, s.a.ucvtf(s.d, s.x));
  RULE(FToS, kNarrowToo, toInteger(s, true));
  RULE(FToU, kNarrowToo, toInteger(s, false));
  RULE(TruncToInt, kWordsOnly, toIntOrMinimum(s));
  RULE(RoundToInt, kWordsOnly, toIntOrMinimum(s));
#undef UNARY
#undef BINARY
#undef RULE
  return rules;
}();

}  // namespace

Reach vectorReachOf(Op op) { return kRules[static_cast<size_t>(op)].reach; }

void emitVector(Assembler& a, const ir::Inst* inst, const Vector& result, std::span<const Vector> operands) {
  const size_t last = operands.size() - 1;
  const Site site{a, *inst, result, operands[0], operands[std::min<size_t>(1, last)], operands[last]};
  kRules[static_cast<size_t>(inst->op)].emit(site);
}

void emitShuffle(Assembler& a, const ir::Inst* inst, const Vector& result, const std::optional<Vector>& values,
                 const Vector& sources) {
  using namespace asmjit::a64::regs;  // NOLINT(google-build-using-namespace)
  // The indices of the bytes, in a table of up to four registers.
  const Vector indices = Assembler::vector(4);
  const unsigned lanes = values ? Assembler::lanes : a.plan.function.width;
  a.and_(indices.b16(), sources.b16(), a.splat(v0, lanes - 1).b16());
  a.mul(indices, indices, a.splat(v0.s4(), 0x04040404));
  a.add(indices, indices, a.splat(v0.s4(), 0x03020100));
  if (values) return void(a.tbl(result.b16(), values->b16(), indices.b16()));
  a.loadAddress(x0, a.frame[inst->args[0]]);
  if (lanes == 8) {
    a.ldp(q0, q1, asmjit::a64::ptr(x0));
    return void(a.tbl(result.b16(), v0.b16(), v1.b16(), indices.b16()));
  }
  // A look-up past its table leaves the byte as it is, so each sixteen lanes of the slot fill in their own.
  for (unsigned first = 0; first < lanes; first += 16) {
    if (first != 0) a.sub(indices.b16(), indices.b16(), a.splat(v0, 0x40404040).b16());
    a.ld1(v0.b16(), v1.b16(), v2.b16(), v3.b16(), asmjit::a64::ptr_post(x0, 64));
    a.tbx(result.b16(), v0.b16(), v1.b16(), v2.b16(), v3.b16(), indices.b16());
  }
}

}  // namespace lanewise::quick
