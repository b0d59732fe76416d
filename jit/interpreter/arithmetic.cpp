// ir::evaluate runs any arithmetic, a lane at a time. The common operations on 32 bits are restated here as loops that
// the C++ compiler vectorizes.
#include <bit>
#include <cmath>

#include "jit/abi/isa.h"
#include "jit/interpreter/step.h"
#include "jit/ir/evaluate.h"

namespace lanewise::interpreter {
namespace {

using ir::Op;
using U = uint32_t;
using S = int32_t;
using F = float;

const Step* byEvaluating(const Step& step, Frame& frame) {
  const ir::Inst& inst = *step.inst;
  for (unsigned lane = 0; lane < frame.width; lane += step.sameLanes) {
    std::array<uint64_t, 3> args{};
    for (size_t i = 0; i < inst.args.size(); ++i) args[i] = step.operand(frame, i, lane);
    frame.fill(step.result, inst.type, lane, step.sameLanes,
               ir::evaluate(inst.op, inst.type, inst.args[0]->type, args, inst.imm));
  }
  return &step + 1;
}

/// The operands that an operation lacks are those of slot 0, which the rule ignores.
template <typename From, typename To, typename Rule>
[[gnu::target("avx2,fma")]] const Step* byVectors(const Step& step, Frame& frame) {
  constexpr unsigned kLanes = 8;
  const U* x = frame.at<U>(step.args[0]);
  const U* y = frame.at<U>(step.args[1]);
  const U* z = frame.at<U>(step.args[2]);
  U* result = frame.at<U>(step.result);
  const auto imm = static_cast<U>(step.inst->imm);
#pragma GCC unroll 1
  for (size_t first = 0, width = frame.width; first < width; first += kLanes) {
    To words[kLanes];  // NOLINT(modernize-avoid-c-arrays): for the vectorizer.
    for (size_t i = 0; i < kLanes; ++i) {
      words[i] = Rule{}(std::bit_cast<From>(x[first + i]), std::bit_cast<From>(y[first + i]),
                        std::bit_cast<From>(z[first + i]), imm);
    }
    std::memcpy(result + first, words, sizeof words);
  }
  return &step + 1;
}

U halves(U low, U high) { return (low & 0xFFFF) | high << 16; }
U pickByte(U word, U source) { return source < 4 ? word >> 8 * source & 0xFF : 0; }
S truncated(F x) { return std::abs(x) < 0x1p31F ? static_cast<S>(x) : INT32_MIN; }

constexpr auto kRules = [] {
  std::array<Step::Run, ir::kOpCount> rules{};
#define RULE(op, From, To, expression)                                                                   \
  {                                                                                                      \
    constexpr auto kRule = []([[maybe_unused]] From x, [[maybe_unused]] From y, [[maybe_unused]] From z, \
                              [[maybe_unused]] U imm) -> To { return (expression); };                    \
    rules[size_t(Op::op)] = byVectors<From, To, decltype(kRule)>;                                        \
  }
  RULE(Add, U, U, x + y);
  RULE(Sub, U, U, x - y);
  RULE(Mul, U, U, x * y);
  RULE(And, U, U, x & y);
  RULE(Or, U, U, x | y);
  RULE(Xor, U, U, x ^ y);
  RULE(Shl, U, U, x << (y & 31));
  RULE(LShr, U, U, x >> (y & 31));
  RULE(AShr, S, S, x >> (y & 31));
  RULE(UMin, U, U, x < y ? x : y);
  RULE(UMax, U, U, x > y ? x : y);
  RULE(SMin, S, S, x < y ? x : y);
  RULE(SMax, S, S, x > y ? x : y);
  RULE(AddHalves, U, U, halves(x + y, (x >> 16) + (y >> 16)));
  RULE(SubHalves, U, U, halves(x - y, (x >> 16) - (y >> 16)));
  RULE(MulHalves, U, U, halves(x * y, (x >> 16) * (y >> 16)));
  RULE(MulHighHalves, U, U, halves((x & 0xFFFF) * (y & 0xFFFF) >> 16, (x >> 16) * (y >> 16) >> 16));
  RULE(PickBytes, U, U,
       pickByte(x, imm & 15) | pickByte(x, imm >> 4 & 15) << 8 | pickByte(x, imm >> 8 & 15) << 16 |
           pickByte(x, imm >> 12 & 15) << 24);
  RULE(FAdd, F, F, x + y);
  RULE(FSub, F, F, x - y);
  RULE(FMul, F, F, x * y);
  RULE(FDiv, F, F, x / y);
  RULE(Fma, F, F, std::fma(x, y, z));
  RULE(FMin, F, F, x < y ? x : y);
  RULE(FMax, F, F, x > y ? x : y);
  RULE(FNeg, F, F, -x);
  RULE(FAbs, F, F, std::abs(x));
  RULE(Sqrt, F, F, std::sqrt(x));
  RULE(Floor, F, F, std::floor(x));
  RULE(Ceil, F, F, std::ceil(x));
  RULE(RoundZero, F, F, std::trunc(x));
  RULE(RoundEven, F, F, std::nearbyint(x));
  RULE(Eq, U, U, x == y);
  RULE(Ne, U, U, x != y);
  RULE(ULt, U, U, x < y);
  RULE(ULe, U, U, x <= y);
  RULE(SLt, S, U, x < y);
  RULE(SLe, S, U, x <= y);
  RULE(FEq, F, U, x == y);
  RULE(FNe, F, U, x != y);
  RULE(FLt, F, U, x < y);
  RULE(FLe, F, U, x <= y);
  RULE(Select, U, U, (y & (0 - x)) | (z & (x - 1)));
  RULE(Bitcast, U, U, x);
  RULE(SToF, S, F, static_cast<F>(x));
  RULE(UToF, U, F, static_cast<F>(x));
  RULE(TruncToInt, F, S, truncated(x));
  RULE(RoundToInt, F, S, truncated(std::nearbyint(x)));
#undef RULE
  return rules;
}();

}  // namespace

Step::Choice chooseArithmetic(const ir::Inst* inst, unsigned sameLanes, unsigned width) {
  static const bool kHasVectors = abi::hostIsa() != abi::Isa::Baseline;
  const auto fillsWord = [](const ir::Inst* value) {
    return bitsOf(value->type) == 32 || value->type == ir::Type::Bool;
  };
  const Step::Run rule = kRules[static_cast<size_t>(inst->op)];
  if (kHasVectors && rule && fillsWord(inst) && std::ranges::all_of(inst->args, fillsWord)) return {rule, 1};
  return {byEvaluating, 1 + 2 * width / sameLanes};
}

}  // namespace lanewise::interpreter
