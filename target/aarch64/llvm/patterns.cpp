// The NEON instructions that are asked for by name. Every vector of words fills a register.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAArch64.h>

#include <cmath>

#include "jit/ir/error.h"
#include "jit/ir/evaluate.h"
#include "jit/ir/float_bounds.h"
#include "jit/ir/known_bits.h"
#include "jit/llvm/batch.h"
#include "target/llvm.h"

namespace lanewise::target {
namespace {

using backend::asElements;
using backend::Code;
using backend::lanesOf;
using backend::Parts;
using ir::Op;
using Builder = llvm::IRBuilder<>;
namespace Intrinsic = llvm::Intrinsic;

/// The products of the low or of the high halves of two vectors, in elements of twice the size.
Code longProducts(Builder& b, Code x, Code y, unsigned half, bool isSigned) {
  const unsigned count = lanesOf(x) / 2;
  const auto part = [&](Code whole) {
    return b.CreateShuffleVector(whole, llvm::to_vector(llvm::seq<int>(half * count, (half + 1) * count)));
  };
  return b.CreateIntrinsic(llvm::FixedVectorType::get(b.getIntNTy(128 / count), count),
                           isSigned ? Intrinsic::aarch64_neon_smull : Intrinsic::aarch64_neon_umull,
                           {part(x), part(y)});
}

Code sumsOfPairs(Builder& b, Code low, Code high) {
  return b.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_addp, low, high);
}

/// Both operands are of one kind.
Code dotAlike(const Target& target, Builder& b, Code x, Code y, Code sum, bool isSigned) {
  x = asElements(b, x, 8);
  y = asElements(b, y, 8);
  if (target.hasByteDot) {
    return b.CreateIntrinsic(sum->getType(), isSigned ? Intrinsic::aarch64_neon_sdot : Intrinsic::aarch64_neon_udot,
                             {sum, x, y});
  }
  const auto pairs = [&](unsigned half) {
    return b.CreateIntrinsic(sum->getType(), isSigned ? Intrinsic::aarch64_neon_saddlp : Intrinsic::aarch64_neon_uaddlp,
                             {longProducts(b, x, y, half, isSigned)});
  };
  Code low = pairs(0);
  return b.CreateAdd(sum, sumsOfPairs(b, low, pairs(1)));
}

/// The builder has swapped the operands if only the first was signed. Flipping the top bits of unsigned bytes makes
/// them signed and less by 128, and a second product puts that back.
Code dotBytes(const Target& target, Builder& b, const Operation& o) {
  if (o.inst.imm != ir::kSecondSigned || ir::hasSmallBytes(o.inst.args[0])) {
    return dotAlike(target, b, o.x, o.y, o.z, o.inst.imm != ir::kUnsignedBytes);
  }
  Code tops = llvm::ConstantInt::get(o.type, 0x80808080);
  Code moved = dotAlike(target, b, b.CreateXor(o.x, tops), o.y, o.z, true);
  return b.CreateSub(moved, dotAlike(target, b, tops, o.y, llvm::Constant::getNullValue(o.type), true));
}

/// Bytes that stay in their places need only a mask. For the portable form, LLVM would emit `mov` and `bsl`.
Code maskBytes(Builder& b, const Operation& o) {
  uint32_t kept = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    const unsigned source = o.inst.imm >> 4 * byte & 15;
    if (source < 4 && source != byte) return nullptr;
    if (source == byte) kept |= 0xFFU << 8 * byte;
  }
  return b.CreateAnd(o.x, kept);
}

/// The instruction saturates, which is right but for NaN and from 2^31 up.
Code roundToInt(Builder& b, const Operation& o) {
  Code rounded = b.CreateIntrinsic(o.type, Intrinsic::aarch64_neon_fcvtns, {o.x});
  if (ir::isBelow(o.inst.args[0], 0x1p31)) return rounded;
  return b.CreateSelect(b.CreateFCmpOLT(o.x, llvm::ConstantFP::get(o.x->getType(), 0x1p31)), rounded,
                        llvm::ConstantInt::get(o.type, 0x80000000));
}

/// Whether a float is never a signalling NaN. LLVM drops an operation with a zero or a one, which then quiets nothing.
bool isQuiet(const ir::Inst* value, int depth = 4) {
  if (value->isConst()) return !std::isnan(ir::decodeFloat(value->type, value->imm));
  if (depth == 0) return false;
  const auto hasOperand = [&](double number) {
    return std::ranges::any_of(value->args, [&](const ir::Inst* arg) {
      return arg->op == Op::Lanes || (arg->isConst() && std::abs(ir::decodeFloat(arg->type, arg->imm)) == number);
    });
  };
  const auto passesOn = [&](size_t first) {
    return std::ranges::all_of(value->args.subspan(first),
                               [&](const ir::Inst* arg) { return isQuiet(arg, depth - 1); });
  };
  switch (value->op) {
    case Op::FAdd:
    case Op::FSub: return !hasOperand(0);
    case Op::FMul:
    case Op::FDiv: return !hasOperand(1);
    case Op::Fma: return !hasOperand(0);
    case Op::Sqrt:
    case Op::Floor:
    case Op::SToF:
    case Op::UToF: return true;
    case Op::FMin:
    case Op::FMax: return isQuiet(value->args[1], depth - 1);  // The first operand is taken only if it is a number.
    case Op::FNeg:
    case Op::FAbs: return passesOn(0);
    case Op::Select: return passesOn(1);
    default: return false;
  }
}

/// An ordered comparison that LLVM cannot look into: a bool, or a mask. Otherwise it would make `fmaxnm` of a choice by
/// it, or of `x < a || x < b`, and that is wrong for a signalling NaN and for two zeros.
Code compareOrdered(Builder& b, llvm::CmpInst::Predicate predicate, Code x, Code y) {
  Code holds = b.CreateFCmp(predicate, x, y);
  llvm::Type* words = holds->getType()->getWithNewType(b.getInt32Ty());
  if (!words->isVectorTy()) {
    llvm::InlineAsm* same = llvm::InlineAsm::get(llvm::FunctionType::get(words, {words}, false), "", "=r,0", false);
    llvm::CallInst* hidden = b.CreateCall(same, {b.CreateZExt(holds, words)});
    hidden->setDoesNotAccessMemory();
    return b.CreateIsNotNull(hidden);
  }
  llvm::Type* floats = words->getWithNewType(b.getFloatTy());
  return b.CreateBitCast(b.CreateArithmeticFence(b.CreateBitCast(b.CreateSExt(holds, words), floats), floats), words);
}

/// The instructions for extremes take -0 for less than 0, and of a quiet NaN and a number give either the number or the
/// NaN. So one of them serves if an operand is a constant, unless that is a zero that would settle a tie wrongly.
Code extreme(Builder& b, const Operation& o) {
  const ir::Inst* first = o.inst.args[0];
  const ir::Inst* second = o.inst.args[1];
  const bool isMax = o.inst.op == Op::FMax;
  const uint64_t losingZero = isMax ? signBitOf(first->type) : 0;
  if (isQuiet(first) && isQuiet(second)) {
    if (second->isConst() && second->imm != losingZero)
      return b.CreateBinaryIntrinsic(isMax ? Intrinsic::aarch64_neon_fmaxnm : Intrinsic::aarch64_neon_fminnm, o.x, o.y);
    if (first->isConst() && first->imm != (losingZero ^ signBitOf(first->type)))
      return b.CreateBinaryIntrinsic(isMax ? Intrinsic::maximum : Intrinsic::minimum, o.x, o.y);
  }
  Code holds = compareOrdered(b, isMax ? llvm::CmpInst::FCMP_OGT : llvm::CmpInst::FCMP_OLT, o.x, o.y);
  return o.type->isVectorTy() ? backend::selectBits(b, holds, o.x, o.y) : b.CreateSelect(holds, o.x, o.y);
}

}  // namespace

Code matchPattern(const Target& target, Builder& b, const Operation& o) {
  const bool isVector = o.x->getType()->isVectorTy();
  switch (o.inst.op) {
    case Op::DotBytes: return isVector ? dotBytes(target, b, o) : nullptr;
    case Op::PickBytes: return maskBytes(b, o);
    case Op::FLt: return compareOrdered(b, llvm::CmpInst::FCMP_OLT, o.x, o.y);
    case Op::FLe: return compareOrdered(b, llvm::CmpInst::FCMP_OLE, o.x, o.y);
    case Op::FMin:
    case Op::FMax: return extreme(b, o);
    case Op::RoundToInt: return isVector ? roundToInt(b, o) : nullptr;
    default: return nullptr;
  }
}

Code gather(const Target&, Builder&, Code, Code, Code) { throw ir::InternalError("NEON has no gather"); }

Code permute(Builder& b, llvm::ArrayRef<Code> table, Code indices) {
  constexpr Intrinsic::ID kByRegisters[] = {Intrinsic::aarch64_neon_tbl1, Intrinsic::aarch64_neon_tbl2,
                                            Intrinsic::aarch64_neon_tbl3, Intrinsic::aarch64_neon_tbl4};
  const auto each = [&](uint32_t word) { return llvm::ConstantInt::get(indices->getType(), word); };
  Code bytes = b.CreateAdd(b.CreateMul(b.CreateAnd(indices, 4 * table.size() - 1), each(0x04040404)), each(0x03020100));
  Parts args;
  for (Code part : table) args.push_back(asElements(b, part, 8));
  args.push_back(asElements(b, bytes, 8));
  return b.CreateBitCast(b.CreateIntrinsic(args[0]->getType(), kByRegisters[table.size() - 1], args),
                         indices->getType());
}

}  // namespace lanewise::target
