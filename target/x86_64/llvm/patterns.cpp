// The x86-64 instructions that are asked for by name. Tables of them go by the size of a vector: 4, 8 or 16 lanes.
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/ir/known_bits.h"
#include "jit/llvm/batch.h"
#include "target/llvm.h"
#include "target/x86_64/levels.h"

namespace lanewise::target {
namespace {

using backend::asElements;
using backend::Code;
using backend::lanesOf;
using backend::Parts;
using ir::Op;
using Builder = llvm::IRBuilder<>;
namespace Intrinsic = llvm::Intrinsic;

/// The rounding operand of an AVX-512 intrinsic.
constexpr uint32_t kCurrentRounding = 4;

Code dotHalves(Builder& b, Code x, Code y) {
  constexpr Intrinsic::ID kBySize[] = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                                       Intrinsic::x86_avx512_pmaddw_d_512};
  Code halves = asElements(b, x, 16);
  return b.CreateIntrinsic(kBySize[lanesOf(halves) / 16], {halves, asElements(b, y, 16)});
}

/// VNNI takes the first bytes as unsigned and the second as signed. Flipping the top bits of an operand of the other
/// kind moves its bytes by 128, and a second product takes that out again.
Code dotBytesByVnni(Builder& b, const Operation& o) {
  constexpr Intrinsic::ID kBySize[] = {Intrinsic::x86_avx512_vpdpbusd_128, Intrinsic::x86_avx512_vpdpbusd_256,
                                       Intrinsic::x86_avx512_vpdpbusd_512};
  const auto dot = [&](Code x, Code y, Code z) {
    return b.CreateIntrinsic(kBySize[lanesOf(z) / 8], {z, asElements(b, x, 8), asElements(b, y, 8)});
  };
  if (o.inst.imm == ir::kSecondSigned) return dot(o.x, o.y, o.z);
  Code tops = llvm::ConstantInt::get(o.type, 0x80808080);
  Code zero = llvm::Constant::getNullValue(o.type);
  return o.inst.imm == ir::kBothSigned ? b.CreateSub(dot(b.CreateXor(o.x, tops), o.y, o.z), dot(tops, o.y, zero))
                                       : b.CreateSub(dot(o.x, b.CreateXor(o.y, tops), o.z), dot(o.x, tops, zero));
}

/// The builder has swapped the operands if only the first was signed.
Code dotBytes(const Target& target, Builder& b, const Operation& o) {
  if (target.hasByteDot) return dotBytesByVnni(b, o);
  // This instruction saturates the sum of each two products, which bytes below 128 keep from happening.
  if (target.level >= kAvx2 && o.inst.imm == ir::kSecondSigned && ir::hasSmallBytes(o.inst.args[0])) {
    const Intrinsic::ID id =
        lanesOf(o.x) == 16 ? Intrinsic::x86_avx512_pmaddubs_w_512 : Intrinsic::x86_avx2_pmadd_ub_sw;
    Code pairs = b.CreateIntrinsic(id, {asElements(b, o.x, 8), asElements(b, o.y, 8)});
    return b.CreateAdd(o.z, dotHalves(b, pairs, llvm::ConstantInt::get(pairs->getType(), 1)));
  }
  Code sum = o.z;
  for (const unsigned shift : {0, 8}) {
    const auto widened = [&](Code word, ir::ByteSigns sign) {
      Code top = b.CreateShl(asElements(b, word, 16), shift);
      return (o.inst.imm & sign) != 0 ? b.CreateAShr(top, 8) : b.CreateLShr(top, 8);
    };
    Code first = widened(o.x, ir::kFirstSigned);
    sum = b.CreateAdd(sum, dotHalves(b, first, widened(o.y, ir::kSecondSigned)));
  }
  return sum;
}

/// These instructions give INT32_MIN for NaN and out of range.
Code toInt(Builder& b, Code x, bool rounds) {
  if (!x->getType()->isVectorTy())
    return b.CreateExtractElement(toInt(b, b.CreateVectorSplat(4, x), rounds), uint64_t{0});
  constexpr Intrinsic::ID kBySize[][2] = {
      {Intrinsic::x86_sse2_cvttps2dq, Intrinsic::x86_sse2_cvtps2dq},
      {Intrinsic::x86_avx_cvtt_ps2dq_256, Intrinsic::x86_avx_cvt_ps2dq_256},
      {Intrinsic::x86_avx512_mask_cvttps2dq_512, Intrinsic::x86_avx512_mask_cvtps2dq_512}};
  Parts args{x};
  if (lanesOf(x) == 16) {
    args.append({llvm::Constant::getNullValue(x->getType()->getWithNewType(b.getInt32Ty())), b.getInt16(0xFFFF),
                 b.getInt32(kCurrentRounding)});
  }
  return b.CreateIntrinsic(kBySize[lanesOf(x) / 8][rounds ? 1 : 0], args);
}

/// The two halves of a word are mostly wanted together, and on AVX2 one shuffle sorts out both.
Code halfOfWord(Builder& b, Code x) {
  using namespace llvm::PatternMatch;  // NOLINT(google-build-using-namespace)
  Code word = x;
  const bool isHigh = match(x, m_LShr(m_Value(word), m_SpecificInt(16)));
  if (!isHigh && !match(x, m_And(m_Value(word), m_SpecificInt(0xFFFF)))) word = x;
  constexpr std::array kLowThenHigh{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
  constexpr std::array kInOrder{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Code sorted = b.CreateShuffleVector(asElements(b, word, 16), kLowThenHigh);
  return b.CreateShuffleVector(sorted, llvm::ArrayRef(kInOrder).slice(isHigh ? 8 : 0, 8));
}

/// LLVM's saturating conversions work a lane at a time here, so those from f32 to i32 are spelled out.
Code saturate(Builder& b, const Operation& o) {
  const auto ones = [&](Code condition) { return b.CreateSExt(condition, o.type); };
  const auto real = [&](double value) { return llvm::ConstantFP::get(o.x->getType(), value); };
  Code low = toInt(b, o.x, false);
  if (o.inst.op == Op::FToS) {
    return b.CreateAnd(b.CreateXor(low, ones(b.CreateFCmpOGE(o.x, real(0x1p31)))), ones(b.CreateFCmpORD(o.x, o.x)));
  }
  Code high = b.CreateAnd(toInt(b, b.CreateFSub(o.x, real(0x1p31)), false), b.CreateAShr(low, 31));
  Code tooLarge = ones(b.CreateFCmpOGE(o.x, real(0x1p32)));
  return b.CreateAnd(b.CreateOr({low, high, tooLarge}), ones(b.CreateFCmpOGT(o.x, real(0))));
}

/// LLVM would find these in a `select`, unless it first merged that with the next operation.
Code extreme(Builder& b, const Operation& o) {
  constexpr Intrinsic::ID kBySize[][2] = {{Intrinsic::x86_sse_min_ps, Intrinsic::x86_sse_max_ps},
                                          {Intrinsic::x86_avx_min_ps_256, Intrinsic::x86_avx_max_ps_256},
                                          {Intrinsic::x86_avx512_min_ps_512, Intrinsic::x86_avx512_max_ps_512}};
  Parts args{o.x, o.y};
  if (lanesOf(o.x) == 16) args.push_back(b.getInt32(kCurrentRounding));
  return b.CreateIntrinsic(kBySize[lanesOf(o.x) / 8][o.inst.op == Op::FMax ? 1 : 0], args);
}

}  // namespace

Code matchPattern(const Target& target, Builder& b, const Operation& operation) {
  const llvm::Type* from = operation.x->getType();
  const bool fromF32 = from->getScalarType()->isFloatTy();
  switch (operation.inst.op) {
    case Op::DotBytes: return from->isVectorTy() ? dotBytes(target, b, operation) : nullptr;
    case Op::FMin:
    case Op::FMax: return fromF32 && from->isVectorTy() ? extreme(b, operation) : nullptr;
    case Op::TruncToInt:
    case Op::RoundToInt: return toInt(b, operation.x, operation.inst.op == Op::RoundToInt);
    case Op::FToS:
    case Op::FToU: return fromF32 && operation.type->isIntOrIntVectorTy(32) ? saturate(b, operation) : nullptr;
    case Op::Truncate: {
      const bool halvesWord =
          from->isVectorTy() && from->isIntOrIntVectorTy(32) && operation.type->isIntOrIntVectorTy(16);
      return halvesWord && target.level == kAvx2 ? halfOfWord(b, operation.x) : nullptr;
    }
    default: return nullptr;
  }
}

Code gather(const Target& target, Builder& b, Code base, Code offsets, Code mask) {
  const Intrinsic::ID id = target.level == kAvx2    ? Intrinsic::x86_avx2_gather_d_d_256
                           : lanesOf(offsets) == 16 ? Intrinsic::x86_avx512_mask_gather_dpi_512
                                                    : Intrinsic::x86_avx512_mask_gather3siv8_si;
  Code scale = b.getIntN(target.level == kAvx2 ? 8 : 32, 1);
  return b.CreateIntrinsic(id, {llvm::Constant::getNullValue(offsets->getType()), base, offsets, mask, scale});
}

Code permute(Builder& b, llvm::ArrayRef<Code> table, Code indices) {
  if (table.size() == 2)
    return b.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {table[0], indices, table[1]});
  return b.CreateIntrinsic(lanesOf(indices) == 16 ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd,
                           {table[0], indices});
}

}  // namespace lanewise::target
