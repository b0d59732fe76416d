// The x86-64 instructions that are asked for by name. Tables of them go by the size of a vector: 4, 8 or 16 lanes.
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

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

/// Runs code that only exists for vectors on a scalar, too.
template <typename Body>
Code onVector(Builder& b, Code x, Code y, Body body) {
  if (x->getType()->isVectorTy()) return body(x, y);
  return b.CreateExtractElement(body(b.CreateVectorSplat(4, x), y ? b.CreateVectorSplat(4, y) : y), uint64_t{0});
}

Code dotHalves(Builder& b, const Operation& o) {
  return onVector(b, o.x, o.y, [&](Code x, Code y) -> Code {
    constexpr Intrinsic::ID kBySize[] = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                                         Intrinsic::x86_avx512_pmaddw_d_512};
    return b.CreateIntrinsic(kBySize[lanesOf(x) / 8], {asElements(b, x, 16), asElements(b, y, 16)});
  });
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

/// These instructions give INT32_MIN for NaN and out of range.
Code toInt(Builder& b, Code value, bool rounds) {
  return onVector(b, value, nullptr, [&](Code x, Code) -> Code {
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
  });
}

/// LLVM's saturating conversions work a lane at a time here, so those from f32 to i32 are spelled out.
Code saturate(Builder& b, const Operation& o) {
  const auto ones = [&](Code condition) { return b.CreateSExt(condition, o.type); };
  const auto real = [&](double value) { return llvm::ConstantFP::get(o.x->getType(), value); };
  Code low = toInt(b, o.x, false);
  if (o.op == Op::FToS) {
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
  return b.CreateIntrinsic(kBySize[lanesOf(o.x) / 8][o.op == Op::FMax ? 1 : 0], args);
}

}  // namespace

Code matchPattern(const Target& target, Builder& b, const Operation& operation) {
  const llvm::Type* from = operation.x->getType();
  const bool fromF32 = from->getScalarType()->isFloatTy();
  switch (operation.op) {
    case Op::DotHalves: return dotHalves(b, operation);
    case Op::FMin:
    case Op::FMax: return fromF32 && from->isVectorTy() ? extreme(b, operation) : nullptr;
    case Op::TruncToInt:
    case Op::RoundToInt: return toInt(b, operation.x, operation.op == Op::RoundToInt);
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
