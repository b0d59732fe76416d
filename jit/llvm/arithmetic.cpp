// The arithmetic operations, each written once for a scalar and for a chunk. None may reach undefined behaviour in
// LLVM, and each must give the bits that ir::evaluate gives. These are the portable forms, which serve wherever the
// target has no pattern of its own.
#include "jit/ir/float_bounds.h"
#include "jit/llvm/emitters.h"
#include "target/llvm.h"

namespace lanewise::backend {
namespace {

using ir::Op;
using ir::Type;
namespace Intrinsic = llvm::Intrinsic;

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
    // Vector units do not divide integers. Division of doubles truncates to the same quotient, up to 32 bits.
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

Code onHalves(const Site& s) {
  Code x = asElements(s.b, s.x, 16);
  Code y = asElements(s.b, s.y, 16);
  Code result = s.inst.op == Op::AddHalves   ? s.b.CreateAdd(x, y)
                : s.inst.op == Op::SubHalves ? s.b.CreateSub(x, y)
                : s.inst.op == Op::MulHalves ? s.b.CreateMul(x, y)
                                             : multiplyHigh(s.b, x, y, false);
  return s.b.CreateBitCast(result, s.x->getType());
}

Code dotBytes(const Site& s) {
  const auto byte = [&](Code word, ir::ByteSigns sign, unsigned k) {
    Code top = s.b.CreateShl(word, 24 - 8 * k);
    return (s.inst.imm & sign) != 0 ? s.b.CreateAShr(top, 24) : s.b.CreateLShr(top, 24);
  };
  Code sum = s.z;
  for (unsigned k = 0; k < 4; ++k) {
    sum = s.b.CreateAdd(sum, s.b.CreateMul(byte(s.x, ir::kFirstSigned, k), byte(s.y, ir::kSecondSigned, k)));
  }
  return sum;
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

/// A saturating conversion is right but for NaN and from 2^31 up. Most operands have been clamped, and are neither.
Code toInt(const Site& s, Code value) {
  if (!ir::isBelow(s.inst.args[0], 0x1p31)) {
    value = s.b.CreateSelect(s.b.CreateFCmpOLT(value, realLike(value, 0x1p31)), value, realLike(value, -0x1p31));
  }
  return s.b.CreateIntrinsic(s.resultType(), Intrinsic::fptosi_sat, {value});
}

Code saturate(const Site& s) {
  return s.b.CreateIntrinsic(s.resultType(), s.inst.op == Op::FToS ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                             {s.x});
}

Code extreme(const Site& s) {
  return s.b.CreateSelect(s.inst.op == Op::FMax ? s.b.CreateFCmpOGT(s.x, s.y) : s.b.CreateFCmpOLT(s.x, s.y), s.x, s.y);
}

/// Without the instruction, a float's is done in doubles, where the product is exact. The sum is rounded to odd: toward
/// zero, with the last bit set if it was inexact. Rounding that to a float is as good as rounding the exact sum.
Code multiplyAdd(const Site& s) {
  llvm::IRBuilder<>& b = s.b;
  if (s.batch.target.hasFma || s.inst.type != Type::F32)
    return b.CreateIntrinsic(s.x->getType(), Intrinsic::fma, {s.x, s.y, s.z});
  llvm::Type* doubles = s.like(b.getDoubleTy());
  llvm::Type* words = s.like(b.getInt64Ty());
  Code product = b.CreateFMul(b.CreateFPExt(s.x, doubles), b.CreateFPExt(s.y, doubles));
  Code addend = b.CreateFPExt(s.z, doubles);
  Code sum = b.CreateFAdd(product, addend);
  // Knuth's two-sum.
  Code added = b.CreateFSub(sum, product);
  Code error = b.CreateFAdd(b.CreateFSub(product, b.CreateFSub(sum, added)), b.CreateFSub(addend, added));
  Code isInexact =
      b.CreateZExt(b.CreateFCmpOGT(b.CreateUnaryIntrinsic(Intrinsic::fabs, error), realLike(error, 0)), words);
  Code bits = b.CreateBitCast(sum, words);
  Code isTooLarge = b.CreateAnd(b.CreateLShr(b.CreateXor(bits, b.CreateBitCast(error, words)), 63), isInexact);
  return b.CreateFPTrunc(b.CreateBitCast(b.CreateOr(b.CreateSub(bits, isTooLarge), isInexact), doubles),
                         s.x->getType());
}

Code convertFloat(const Site& s) {
  Code value = s.from() == Type::F16 ? s.b.CreateBitCast(s.x, s.like(s.b.getHalfTy())) : s.x;
  value = s.b.CreateFPCast(value, s.inst.type == Type::F16 ? s.like(s.b.getHalfTy()) : s.resultType());
  return s.b.CreateBitCast(value, s.resultType());
}

Code countZeros(const Site& s) {
  return s.b.CreateBinaryIntrinsic(s.inst.op == Op::Clz ? Intrinsic::ctlz : Intrinsic::cttz, s.x, s.b.getFalse());
}

/// Some levels have only signed comparisons, which serve for values that are known not to be negative.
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
  RULE(DotBytes, dotBytes(s));
  RULE(PickBytes, pickBytes(s));
  RULE(FAdd, s.b.CreateFAdd(s.x, s.y));
  RULE(FSub, s.b.CreateFSub(s.x, s.y));
  RULE(FMul, s.b.CreateFMul(s.x, s.y));
  RULE(FDiv, s.b.CreateFDiv(s.x, s.y));
  RULE(Fma, multiplyAdd(s));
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
  RULE(Select, s.isVector() ? s.batch.choose(s.x, s.y, s.z) : s.b.CreateSelect(s.x, s.y, s.z));
  RULE(ZExt, s.b.CreateZExt(s.x, s.resultType()));
  RULE(SExt, s.b.CreateSExt(s.x, s.resultType()));
  RULE(Truncate, s.b.CreateTrunc(s.x, s.resultType()));
  RULE(Bitcast, s.b.CreateBitCast(s.x, s.resultType()));
  RULE(FConvert, convertFloat(s));
  RULE(SToF, s.b.CreateSIToFP(s.x, s.resultType()));
  RULE(UToF, s.b.CreateUIToFP(s.x, s.resultType()));
  RULE(FToS, saturate(s));
  RULE(FToU, saturate(s));
  RULE(TruncToInt, toInt(s, s.x));
  RULE(RoundToInt, toInt(s, s.unary(Intrinsic::roundeven)));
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
    const target::Operation operation{*inst, site.resultType(), site.x, site.y, site.z};
    Code matched = batch.target.hasPatterns ? target::matchPattern(batch.target, batch.b, operation) : nullptr;
    results.push_back(matched ? matched : kRules[static_cast<size_t>(inst->op)](site));
  }
  batch.define(inst, results);
}

}  // namespace lanewise::backend
