// ir::evaluate runs any arithmetic, a lane at a time. The common operations on 32 and 64 bits are restated here as
// loops that the C++ compiler vectorizes.
#include <bit>
#include <cmath>

#include "jit/interpreter/step.h"
#include "jit/ir/evaluate.h"
#include "target/cpu.h"
#include "target/target.h"

namespace lanewise::interpreter {
namespace {

using ir::Op;
using U = uint32_t;
using S = int32_t;
using F = float;
using LongU = uint64_t;
using LongS = int64_t;
using LongF = double;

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

template <typename Number>
using WordFor = std::conditional_t<sizeof(Number) == 8, uint64_t, uint32_t>;

/// The operands that an operation lacks are those of slot 0, which the rule ignores.
template <typename First, typename From, typename To, typename Rule>
LANEWISE_VECTOR_FUNCTION const Step* byVectors(const Step& step, Frame& frame) {
  constexpr unsigned kLanes = 8;
  const auto* x = frame.at<WordFor<First>>(step.args[0]);
  const auto* y = frame.at<WordFor<From>>(step.args[1]);
  const auto* z = frame.at<WordFor<From>>(step.args[2]);
  auto* result = frame.at<WordFor<To>>(step.result);
  const auto imm = static_cast<U>(step.inst->imm);
#pragma GCC unroll 1
  for (size_t first = 0, width = frame.width; first < width; first += kLanes) {
    To words[kLanes];  // NOLINT(modernize-avoid-c-arrays): for the vectorizer.
    for (size_t i = 0; i < kLanes; ++i) {
      words[i] = Rule{}(std::bit_cast<First>(x[first + i]), std::bit_cast<From>(y[first + i]),
                        std::bit_cast<From>(z[first + i]), imm);
    }
    std::memcpy(result + first, words, sizeof words);
  }
  return &step + 1;
}

U halves(U low, U high) { return (low & 0xFFFF) | high << 16; }
U pickByte(U word, U source) { return source < 4 ? word >> 8 * source & 0xFF : 0; }
S truncated(F x) { return std::abs(x) < 0x1p31F ? static_cast<S>(x) : INT32_MIN; }

U reversed(U bits) {
  bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  return __builtin_bswap32((bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F));
}

constexpr size_t indexOf(Op op, bool takesLong, bool givesLong) {
  return static_cast<size_t>(op) * 4 + (takesLong ? 2 : 0) + (givesLong ? 1 : 0);
}

constexpr auto kRules = [] {
  std::array<Step::Run, 4 * ir::kOpCount> rules{};
#define MIXED_RULE(op, First, From, To, expression)                                                           \
  {                                                                                                           \
    constexpr auto kRule = []([[maybe_unused]] First x, [[maybe_unused]] From y, [[maybe_unused]] From z,     \
                              [[maybe_unused]] U imm) -> To { return (expression); };                         \
    rules[indexOf(Op::op, sizeof(From) == 8, sizeof(To) == 8)] = byVectors<First, From, To, decltype(kRule)>; \
  }
#define RULE(op, From, To, expression) MIXED_RULE(op, From, From, To, expression)
#define BOTH(op, Type, expression) RULE(op, Type, Type, expression) RULE(op, Long##Type, Long##Type, expression)
#define COMPARE(op, Type, expression) RULE(op, Type, U, expression) RULE(op, Long##Type, U, expression)
  BOTH(Add, U, x + y);
  BOTH(Sub, U, x - y);
  BOTH(Mul, U, x * y);
  BOTH(And, U, x & y);
  BOTH(Or, U, x | y);
  BOTH(Xor, U, x ^ y);
  BOTH(Shl, U, x << (y & (8 * sizeof x - 1)));
  BOTH(LShr, U, x >> (y & (8 * sizeof x - 1)));
  BOTH(AShr, S, x >> (y & (8 * sizeof x - 1)));
  BOTH(UMin, U, x < y ? x : y);
  BOTH(UMax, U, x > y ? x : y);
  BOTH(SMin, S, x < y ? x : y);
  BOTH(SMax, S, x > y ? x : y);
  BOTH(PopCount, U, std::popcount(x));
  BOTH(Clz, U, std::countl_zero(x));
  BOTH(Ctz, U, std::countr_zero(x));
  RULE(BitReverse, U, U, reversed(x));
  RULE(AddHalves, U, U, halves(x + y, (x >> 16) + (y >> 16)));
  RULE(SubHalves, U, U, halves(x - y, (x >> 16) - (y >> 16)));
  RULE(MulHalves, U, U, halves(x * y, (x >> 16) * (y >> 16)));
  RULE(MulHighHalves, U, U, halves((x & 0xFFFF) * (y & 0xFFFF) >> 16, (x >> 16) * (y >> 16) >> 16));
  RULE(PickBytes, U, U,
       pickByte(x, imm & 15) | pickByte(x, imm >> 4 & 15) << 8 | pickByte(x, imm >> 8 & 15) << 16 |
           pickByte(x, imm >> 12 & 15) << 24);
  BOTH(FAdd, F, x + y);
  BOTH(FSub, F, x - y);
  BOTH(FMul, F, x * y);
  BOTH(FDiv, F, x / y);
  BOTH(Fma, F, std::fma(x, y, z));
  BOTH(FMin, F, x < y ? x : y);
  BOTH(FMax, F, x > y ? x : y);
  BOTH(FNeg, F, -x);
  BOTH(FAbs, F, std::abs(x));
  BOTH(Sqrt, F, std::sqrt(x));
  BOTH(Floor, F, std::floor(x));
  BOTH(Ceil, F, std::ceil(x));
  BOTH(RoundZero, F, std::trunc(x));
  BOTH(RoundEven, F, std::nearbyint(x));
  COMPARE(Eq, U, x == y);
  COMPARE(Ne, U, x != y);
  COMPARE(ULt, U, x < y);
  COMPARE(ULe, U, x <= y);
  COMPARE(SLt, S, x < y);
  COMPARE(SLe, S, x <= y);
  COMPARE(FEq, F, x == y);
  COMPARE(FNe, F, x != y);
  COMPARE(FLt, F, x < y);
  COMPARE(FLe, F, x <= y);
  RULE(Select, U, U, (y & (0 - x)) | (z & (x - 1)));
  MIXED_RULE(Select, U, LongU, LongU, x != 0 ? y : z);
  BOTH(Bitcast, U, x);
  RULE(ZExt, U, LongU, x);
  RULE(SExt, S, LongS, x);
  RULE(Truncate, LongU, U, static_cast<U>(x));
  RULE(FConvert, F, LongF, x);
  RULE(FConvert, LongF, F, static_cast<F>(x));
  RULE(SToF, S, LongF, x);
  RULE(SToF, S, F, static_cast<F>(x));
  RULE(UToF, U, F, static_cast<F>(x));
  RULE(TruncToInt, F, S, truncated(x));
  RULE(RoundToInt, F, S, truncated(std::nearbyint(x)));
#undef COMPARE
#undef BOTH
#undef RULE
#undef MIXED_RULE
  return rules;
}();

}  // namespace

Step::Run chooseArithmetic(const ir::Inst* inst) {
  static const bool kHasVectors = target::host().hasFma;
  const auto fillsWord = [](const ir::Inst* value) {
    return bitsOf(value->type) >= 32 || value->type == ir::Type::Bool;
  };
  const Step::Run rule = kRules[indexOf(inst->op, isLong(inst->args.back()->type), isLong(inst->type))];
  return kHasVectors && rule && fillsWord(inst) && std::ranges::all_of(inst->args, fillsWord) ? rule : byEvaluating;
}

}  // namespace lanewise::interpreter
