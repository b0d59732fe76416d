// The arithmetic operations, each written once for a scalar and for a chunk. None may reach undefined behaviour in
// LLVM, and each must give the bits that ir::evaluate gives.
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/llvm/emitters.h"

namespace lanewise::backend {
namespace {

using ir::Op;
using ir::Type;
namespace Intrinsic = llvm::Intrinsic;

/// The rounding operand of an AVX-512 intrinsic.
constexpr uint32_t kCurrentRounding = 4;

/// One application of an operation, to scalars or to chunks.
struct Site {
  Batch& batch;
  llvm::IRBuilder<>& b;
  const ir::Inst& inst;
  Code x, y, z;

  Type from() const { return inst.args[0]->type; }
  bool isVector() const { return x->getType()->isVectorTy(); }
  llvm::Type* like(llvm::Type* element) const { return x->getType()->getWithNewType(element); }
  llvm::Type* resultType() const { return like(batch.scalarType(inst.type)); }
  Code unary(Intrinsic::ID id) const { return b.CreateUnaryIntrinsic(id, x); }
  Code binary(Intrinsic::ID id) const { return b.CreateBinaryIntrinsic(id, x, y); }
  Code compare(llvm::CmpInst::Predicate predicate) const {
    Code holds = b.CreateCmp(predicate, x, y);
    return isVector() ? batch.toMask(holds) : holds;
  }
};

Code integerLike(Code model, int64_t value) { return llvm::ConstantInt::getSigned(model->getType(), value); }
Code realLike(Code model, double value) { return llvm::ConstantFP::get(model->getType(), value); }

/// Runs code that only exists for vectors on a scalar, too.
template <typename Body>
Code onVector(const Site& s, Code x, Code y, Body body) {
  if (x->getType()->isVectorTy()) return body(x, y);
  return s.b.CreateExtractElement(body(s.b.CreateVectorSplat(4, x), y ? s.b.CreateVectorSplat(4, y) : y), uint64_t{0});
}

/// LLVM turns a branch on a chain of `and` and `or` into a branch for each term, and recurses as deep as the chain is
/// long. It does not look through a `freeze`, which costs nothing.
Code logical(const Site& s, Code result) {
  return result->getType()->isIntegerTy(1) ? s.b.CreateFreeze(result) : result;
}

Code shiftCount(const Site& s) {
  const unsigned bits = bitsOf(s.inst.type);
  return s.inst.args[1]->limit < bits ? s.y : s.b.CreateAnd(s.y, bits - 1);
}

Code multiplyHigh(llvm::IRBuilder<>& b, Code x, Code y, bool isSigned) {
  llvm::Type* wide = x->getType()->getWithNewBitWidth(2 * x->getType()->getScalarSizeInBits());
  Code product = b.CreateMul(b.CreateIntCast(x, wide, isSigned), b.CreateIntCast(y, wide, isSigned));
  return b.CreateTrunc(b.CreateLShr(product, x->getType()->getScalarSizeInBits()), x->getType());
}

Code divide(const Site& s) {
  llvm::IRBuilder<>& b = s.b;
  const bool isSigned = s.inst.op == Op::SDiv || s.inst.op == Op::SRem;
  Code traps = b.CreateIsNull(s.y);
  if (isSigned && (!s.inst.args[1]->isConst() || s.inst.args[1]->imm == onesOf(s.from()))) {
    Code lowest = integerLike(s.x, signExtend(signBitOf(s.from()), s.from()));
    traps = b.CreateOr(traps, b.CreateAnd(b.CreateICmpEQ(s.x, lowest), b.CreateICmpEQ(s.y, integerLike(s.y, -1))));
  }
  Code divisor = b.CreateSelect(traps, integerLike(s.y, 1), s.y);

  Code quotient = nullptr;
  if (s.isVector() && s.from() != Type::I64 && !s.inst.args[1]->isConst()) {
    // x86 has no vector division of integers. That of doubles truncates to the same quotient, up to 32 bits.
    const auto widen = [&](Code value) {
      return b.CreateCast(isSigned ? llvm::Instruction::SIToFP : llvm::Instruction::UIToFP, value,
                          s.like(b.getDoubleTy()));
    };
    quotient = b.CreateCast(isSigned ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI,
                            b.CreateFDiv(widen(s.x), widen(divisor)), s.x->getType());
  } else {
    quotient = isSigned ? b.CreateSDiv(s.x, divisor) : b.CreateUDiv(s.x, divisor);
  }
  return s.inst.op == Op::UDiv || s.inst.op == Op::SDiv ? quotient : b.CreateSub(s.x, b.CreateMul(quotient, divisor));
}

/// The same bits, as a vector of narrower integers.
Code asElements(llvm::IRBuilder<>& b, Code value, unsigned bits) {
  return b.CreateBitCast(
      value, llvm::FixedVectorType::get(b.getIntNTy(bits), value->getType()->getPrimitiveSizeInBits() / bits));
}

Code onHalves(const Site& s) {
  Code x = asElements(s.b, s.x, 16);
  Code y = asElements(s.b, s.y, 16);
  Code result = s.inst.op == Op::AddHalves   ? s.b.CreateAdd(x, y)
                : s.inst.op == Op::SubHalves ? s.b.CreateSub(x, y)
                : s.inst.op == Op::MulHalves ? s.b.CreateMul(x, y)
                                             : multiplyHigh(s.b, x, y, false);
  return s.b.CreateBitCast(result, s.x->getType());
}

Code dotHalves(const Site& s) {
  return onVector(s, s.x, s.y, [&](Code x, Code y) -> Code {
    constexpr Intrinsic::ID kBySize[] = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                                         Intrinsic::x86_avx512_pmaddw_d_512};
    return s.b.CreateIntrinsic(kBySize[lanesOf(x) / 8], {asElements(s.b, x, 16), asElements(s.b, y, 16)});
  });
}

Code pickBytes(const Site& s) {
  Code bytes = asElements(s.b, s.batch.opaque(s.x), 8);
  const unsigned count = lanesOf(bytes);
  Code picked = s.batch.shuffle(bytes, llvm::Constant::getNullValue(bytes->getType()), count, [&](unsigned i) {
    const unsigned source = s.inst.imm >> 4 * (i % 4) & 15;
    return source < 4 ? i / 4 * 4 + source : count + i;
  });
  return s.b.CreateBitCast(s.batch.opaque(picked), s.x->getType());
}

/// The two halves of a word are mostly wanted together, and on AVX2 one shuffle sorts out both.
Code truncate(const Site& s) {
  using namespace llvm::PatternMatch;  // NOLINT(google-build-using-namespace)
  if (!s.isVector() || s.batch.isa != abi::Isa::Avx2 || s.from() != Type::I32 || s.inst.type != Type::I16) {
    return s.b.CreateTrunc(s.x, s.resultType());
  }
  Code word = s.x;
  const bool isHigh = match(s.x, m_LShr(m_Value(word), m_SpecificInt(16)));
  if (!isHigh && !match(s.x, m_And(m_Value(word), m_SpecificInt(0xFFFF)))) word = s.x;
  const unsigned lanes = lanesOf(word);
  Code sorted = s.batch.shuffle(asElements(s.b, word, 16), nullptr, 2 * lanes,
                                [&](unsigned i) { return i % lanes * 2 + i / lanes; });
  return s.batch.slice(sorted, isHigh ? lanes : 0, lanes);
}

/// The CPU's own conversion of an f32, which LLVM's does not promise for values out of range.
Code toInt(const Site& s, Code value, bool rounds) {
  return onVector(s, value, nullptr, [&](Code x, Code) -> Code {
    constexpr Intrinsic::ID kBySize[][2] = {
        {Intrinsic::x86_sse2_cvttps2dq, Intrinsic::x86_sse2_cvtps2dq},
        {Intrinsic::x86_avx_cvtt_ps2dq_256, Intrinsic::x86_avx_cvt_ps2dq_256},
        {Intrinsic::x86_avx512_mask_cvttps2dq_512, Intrinsic::x86_avx512_mask_cvtps2dq_512}};
    Parts args{x};
    if (lanesOf(x) == 16) {
      args.append({llvm::Constant::getNullValue(s.batch.chunkType(Type::I32)), s.b.getInt16(0xFFFF),
                   s.b.getInt32(kCurrentRounding)});
    }
    return s.b.CreateIntrinsic(kBySize[lanesOf(x) / 8][rounds ? 1 : 0], args);
  });
}

/// LLVM's saturating conversions work a lane at a time, so those from f32 are spelled out.
Code saturate(const Site& s) {
  llvm::IRBuilder<>& b = s.b;
  const bool isSigned = s.inst.op == Op::FToS;
  if (s.from() != Type::F32 || s.inst.type != Type::I32) {
    return b.CreateIntrinsic(s.resultType(), isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {s.x});
  }
  const auto ones = [&](Code condition) { return b.CreateSExt(condition, s.resultType()); };
  Code low = toInt(s, s.x, false);
  if (isSigned) {
    return b.CreateAnd(b.CreateXor(low, ones(b.CreateFCmpOGE(s.x, realLike(s.x, 0x1p31)))),
                       ones(b.CreateFCmpORD(s.x, s.x)));
  }
  Code high = b.CreateAnd(toInt(s, b.CreateFSub(s.x, realLike(s.x, 0x1p31)), false), b.CreateAShr(low, 31));
  Code tooLarge = ones(b.CreateFCmpOGE(s.x, realLike(s.x, 0x1p32)));
  return b.CreateAnd(b.CreateOr({low, high, tooLarge}), ones(b.CreateFCmpOGT(s.x, realLike(s.x, 0))));
}

/// The CPU's own instruction. LLVM would find it in a `select`, unless it first merged that with the next operation.
Code extreme(const Site& s) {
  const bool isMax = s.inst.op == Op::FMax;
  if (!s.isVector() || s.from() != Type::F32) {
    return s.b.CreateSelect(isMax ? s.b.CreateFCmpOGT(s.x, s.y) : s.b.CreateFCmpOLT(s.x, s.y), s.x, s.y);
  }
  constexpr Intrinsic::ID kBySize[][2] = {{Intrinsic::x86_sse_min_ps, Intrinsic::x86_sse_max_ps},
                                          {Intrinsic::x86_avx_min_ps_256, Intrinsic::x86_avx_max_ps_256},
                                          {Intrinsic::x86_avx512_min_ps_512, Intrinsic::x86_avx512_max_ps_512}};
  Parts args{s.x, s.y};
  if (lanesOf(s.x) == 16) args.push_back(s.b.getInt32(kCurrentRounding));
  return s.b.CreateIntrinsic(kBySize[lanesOf(s.x) / 8][isMax ? 1 : 0], args);
}

Code convertFloat(const Site& s) {
  Code value = s.from() == Type::F16 ? s.b.CreateBitCast(s.x, s.like(s.b.getHalfTy())) : s.x;
  value = s.b.CreateFPCast(value, s.inst.type == Type::F16 ? s.like(s.b.getHalfTy()) : s.resultType());
  return s.b.CreateBitCast(value, s.resultType());
}

Code countZeros(const Site& s) {
  return s.b.CreateBinaryIntrinsic(s.inst.op == Op::Clz ? Intrinsic::ctlz : Intrinsic::cttz, s.x, s.b.getFalse());
}

/// Without AVX-512 only signed comparisons exist, and they serve for values that are known not to be negative.
Code compareUnsigned(const Site& s) {
  const bool strict = s.inst.op == Op::ULt;
  if (std::max(s.inst.args[0]->limit, s.inst.args[1]->limit) < signBitOf(s.from())) {
    return s.compare(strict ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_SLE);
  }
  return s.compare(strict ? llvm::CmpInst::ICMP_ULT : llvm::CmpInst::ICMP_ULE);
}

using Rule = Code (*)(const Site&);

constexpr auto kRules = [] {
  using llvm::CmpInst;
  std::array<Rule, ir::kOpCount> rules{};
#define RULE(op, expression) rules[size_t(Op::op)] = [](const Site& s) -> Code { return (expression); }
  RULE(Add, s.b.CreateAdd(s.x, s.y));
  RULE(Sub, s.b.CreateSub(s.x, s.y));
  RULE(Mul, s.b.CreateMul(s.x, s.y));
  RULE(UMulHigh, multiplyHigh(s.b, s.x, s.y, false));
  RULE(SMulHigh, multiplyHigh(s.b, s.x, s.y, true));
  RULE(UDiv, divide(s));
  RULE(SDiv, divide(s));
  RULE(URem, divide(s));
  RULE(SRem, divide(s));
  RULE(And, logical(s, s.b.CreateAnd(s.x, s.y)));
  RULE(Or, logical(s, s.b.CreateOr(s.x, s.y)));
  RULE(Xor, s.b.CreateXor(s.x, s.y));
  RULE(Shl, s.b.CreateShl(s.x, shiftCount(s)));
  RULE(LShr, s.b.CreateLShr(s.x, shiftCount(s)));
  RULE(AShr, s.b.CreateAShr(s.x, shiftCount(s)));
  RULE(UMin, s.binary(Intrinsic::umin));
  RULE(UMax, s.binary(Intrinsic::umax));
  RULE(SMin, s.binary(Intrinsic::smin));
  RULE(SMax, s.binary(Intrinsic::smax));
  RULE(Abs, s.b.CreateBinaryIntrinsic(Intrinsic::abs, s.x, s.b.getFalse()));
  RULE(PopCount, s.unary(Intrinsic::ctpop));
  RULE(Clz, countZeros(s));
  RULE(Ctz, countZeros(s));
  RULE(BitReverse, s.unary(Intrinsic::bitreverse));
  RULE(AddHalves, onHalves(s));
  RULE(SubHalves, onHalves(s));
  RULE(MulHalves, onHalves(s));
  RULE(MulHighHalves, onHalves(s));
  RULE(DotHalves, dotHalves(s));
  RULE(PickBytes, pickBytes(s));
  RULE(FAdd, s.b.CreateFAdd(s.x, s.y));
  RULE(FSub, s.b.CreateFSub(s.x, s.y));
  RULE(FMul, s.b.CreateFMul(s.x, s.y));
  RULE(FDiv, s.b.CreateFDiv(s.x, s.y));
  RULE(Fma, s.b.CreateIntrinsic(s.x->getType(), Intrinsic::fma, {s.x, s.y, s.z}));
  RULE(FMin, extreme(s));
  RULE(FMax, extreme(s));
  RULE(FNeg, s.b.CreateFNeg(s.x));
  RULE(FAbs, s.unary(Intrinsic::fabs));
  RULE(Sqrt, s.unary(Intrinsic::sqrt));
  RULE(Floor, s.unary(Intrinsic::floor));
  RULE(Ceil, s.unary(Intrinsic::ceil));
  RULE(RoundZero, s.unary(Intrinsic::trunc));
  RULE(RoundEven, s.unary(Intrinsic::roundeven));
  RULE(Eq, s.compare(CmpInst::ICMP_EQ));
  RULE(Ne, s.compare(CmpInst::ICMP_NE));
  RULE(ULt, compareUnsigned(s));
  RULE(ULe, compareUnsigned(s));
  RULE(SLt, s.compare(CmpInst::ICMP_SLT));
  RULE(SLe, s.compare(CmpInst::ICMP_SLE));
  RULE(FEq, s.compare(CmpInst::FCMP_OEQ));
  RULE(FNe, s.compare(CmpInst::FCMP_UNE));
  RULE(FLt, s.compare(CmpInst::FCMP_OLT));
  RULE(FLe, s.compare(CmpInst::FCMP_OLE));
  RULE(Select, s.b.CreateSelect(s.isVector() ? s.batch.toPredicate(s.x) : s.x, s.y, s.z));
  RULE(ZExt, s.b.CreateZExt(s.x, s.resultType()));
  RULE(SExt, s.b.CreateSExt(s.x, s.resultType()));
  RULE(Truncate, truncate(s));
  RULE(Bitcast, s.b.CreateBitCast(s.x, s.resultType()));
  RULE(FConvert, convertFloat(s));
  RULE(SToF, s.b.CreateSIToFP(s.x, s.resultType()));
  RULE(UToF, s.b.CreateUIToFP(s.x, s.resultType()));
  RULE(FToS, saturate(s));
  RULE(FToU, saturate(s));
  RULE(TruncToInt, toInt(s, s.x, false));
  RULE(RoundToInt, toInt(s, s.x, true));
#undef RULE
  return rules;
}();

}  // namespace

void emitArithmetic(Batch& batch, const ir::Inst* inst) {
  std::array<Parts, 3> operands;
  for (size_t i = 0; i < inst->args.size(); ++i) operands[i] = batch.partsLike(inst->args[i], inst);
  for (Parts& operand : operands) operand.resize(operands[0].size());
  Parts results;
  for (size_t part = 0; part < operands[0].size(); ++part) {
    const Site site{batch, batch.b, *inst, operands[0][part], operands[1][part], operands[2][part]};
    results.push_back(kRules[static_cast<size_t>(inst->op)](site));
  }
  batch.define(inst, results);
}

}  // namespace lanewise::backend
