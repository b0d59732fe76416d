#include "jit/ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "jit/ir/error.h"

namespace lanewise::ir {
namespace {

/// The operands, read in each way that an operation may want them.
struct Operands {
  Type type, from;
  std::array<uint64_t, 3> u;
  uint64_t imm;

  int64_t s(int i) const { return signExtend(u[i], from); }
  double f(int i) const { return decodeFloat(from, u[i]); }
  unsigned bits() const { return bitsOf(from); }
  unsigned count() const { return u[1] & (bits() - 1); }
  /// A double has over twice a float's precision, so rounding twice cannot change a sum, product, quotient or root.
  uint64_t real(double value) const { return encodeFloat(type, value); }
};

template <typename Combine>
uint64_t halves(const Operands& x, Combine combine) {
  return (combine(x.u[0] & 0xFFFF, x.u[1] & 0xFFFF) & 0xFFFF) | combine(x.u[0] >> 16, x.u[1] >> 16) << 16;
}

uint64_t dotBytes(const Operands& x) {
  const auto byte = [&](int operand, unsigned k) {
    const uint64_t bits = x.u[operand] >> 8 * k & 0xFF;
    return (x.imm >> operand & 1) != 0 ? static_cast<uint64_t>(signExtend(bits, Type::I8)) : bits;
  };
  uint64_t sum = x.u[2];
  for (unsigned k = 0; k < 4; ++k) sum += byte(0, k) * byte(1, k);
  return sum;
}

uint64_t pickBytes(const Operands& x) {
  uint64_t result = 0;
  for (unsigned k = 0; k < 4; ++k) {
    const unsigned source = x.imm >> 4 * k & 15;
    if (source < 4) result |= (x.u[0] >> 8 * source & 0xFF) << 8 * k;
  }
  return result;
}

uint64_t bitReverse(const Operands& x) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < x.bits(); ++bit) result = result << 1 | (x.u[0] >> bit & 1);
  return result;
}

uint64_t fusedMultiplyAdd(const Operands& x) {
  if (x.type == Type::F64) return x.real(std::fma(x.f(0), x.f(1), x.f(2)));
  return x.real(std::fma(static_cast<float>(x.f(0)), static_cast<float>(x.f(1)), static_cast<float>(x.f(2))));
}

template <typename Integer>
uint64_t toFloat(const Operands& x, Integer value) {
  return x.real(x.type == Type::F64 ? static_cast<double>(value) : static_cast<float>(value));
}

uint64_t saturateSigned(const Operands& x) {
  const auto bound = static_cast<double>(signBitOf(x.type));
  if (std::isnan(x.f(0))) return 0;
  if (x.f(0) >= bound) return signBitOf(x.type) - 1;
  return x.f(0) <= -bound ? signBitOf(x.type) : static_cast<int64_t>(x.f(0));
}

uint64_t saturateUnsigned(const Operands& x) {
  if (!(x.f(0) > 0)) return 0;
  return x.f(0) >= 2 * static_cast<double>(signBitOf(x.type)) ? onesOf(x.type) : static_cast<uint64_t>(x.f(0));
}

uint64_t toIntOrMinimum(double value) { return std::abs(value) < 0x1p31 ? static_cast<int64_t>(value) : 0x80000000; }

using Rule = uint64_t (*)(const Operands&);

constexpr auto kRules = [] {
  std::array<Rule, kOpCount> rules{};
#define RULE(op, expression) rules[size_t(Op::op)] = [](const Operands& x) -> uint64_t { return (expression); }
  RULE(Add, x.u[0] + x.u[1]);
  RULE(Sub, x.u[0] - x.u[1]);
  RULE(Mul, x.u[0] * x.u[1]);
  RULE(UMulHigh, __uint128_t{x.u[0]} * x.u[1] >> x.bits());
  RULE(SMulHigh, __int128_t{x.s(0)} * x.s(1) >> x.bits());
  RULE(UDiv, x.u[1] == 0 ? x.u[0] : x.u[0] / x.u[1]);
  RULE(SDiv, x.u[1] == 0 ? x.s(0) : __int128_t{x.s(0)} / x.s(1));
  RULE(URem, x.u[1] == 0 ? 0 : x.u[0] % x.u[1]);
  RULE(SRem, x.u[1] == 0 ? 0 : __int128_t{x.s(0)} % x.s(1));
  RULE(And, x.u[0] & x.u[1]);
  RULE(Or, x.u[0] | x.u[1]);
  RULE(Xor, x.u[0] ^ x.u[1]);
  RULE(Shl, x.u[0] << x.count());
  RULE(LShr, x.u[0] >> x.count());
  RULE(AShr, x.s(0) >> x.count());
  RULE(UMin, std::min(x.u[0], x.u[1]));
  RULE(UMax, std::max(x.u[0], x.u[1]));
  RULE(SMin, std::min(x.s(0), x.s(1)));
  RULE(SMax, std::max(x.s(0), x.s(1)));
  RULE(Abs, x.s(0) < 0 ? 0 - x.u[0] : x.u[0]);
  RULE(PopCount, std::popcount(x.u[0]));
  RULE(Clz, x.bits() - std::bit_width(x.u[0]));
  RULE(Ctz, std::min<unsigned>(std::countr_zero(x.u[0]), x.bits()));
  RULE(BitReverse, bitReverse(x));
  RULE(AddHalves, halves(x, std::plus()));
  RULE(SubHalves, halves(x, std::minus()));
  RULE(MulHalves, halves(x, std::multiplies()));
  RULE(MulHighHalves, halves(x, [](uint64_t a, uint64_t b) { return a * b >> 16; }));
  RULE(DotBytes, dotBytes(x));
  RULE(PickBytes, pickBytes(x));
  RULE(FAdd, x.real(x.f(0) + x.f(1)));
  RULE(FSub, x.real(x.f(0) - x.f(1)));
  RULE(FMul, x.real(x.f(0) * x.f(1)));
  RULE(FDiv, x.real(x.f(0) / x.f(1)));
  RULE(Fma, fusedMultiplyAdd(x));
  RULE(FMin, x.f(0) < x.f(1) ? x.u[0] : x.u[1]);
  RULE(FMax, x.f(0) > x.f(1) ? x.u[0] : x.u[1]);
  RULE(FNeg, x.u[0] ^ signBitOf(x.type));
  RULE(FAbs, x.u[0] & ~signBitOf(x.type));
  RULE(Sqrt, x.real(std::sqrt(x.f(0))));
  RULE(Floor, x.real(std::floor(x.f(0))));
  RULE(Ceil, x.real(std::ceil(x.f(0))));
  RULE(RoundZero, x.real(std::trunc(x.f(0))));
  RULE(RoundEven, x.real(std::nearbyint(x.f(0))));
  RULE(Eq, x.u[0] == x.u[1]);
  RULE(Ne, x.u[0] != x.u[1]);
  RULE(ULt, x.u[0] < x.u[1]);
  RULE(ULe, x.u[0] <= x.u[1]);
  RULE(SLt, x.s(0) < x.s(1));
  RULE(SLe, x.s(0) <= x.s(1));
  RULE(FEq, x.f(0) == x.f(1));
  RULE(FNe, x.f(0) != x.f(1));
  RULE(FLt, x.f(0) < x.f(1));
  RULE(FLe, x.f(0) <= x.f(1));
  RULE(Select, x.u[0] != 0 ? x.u[1] : x.u[2]);
  RULE(ZExt, x.u[0]);
  RULE(SExt, x.s(0));
  RULE(Truncate, x.u[0]);
  RULE(Bitcast, x.u[0]);
  RULE(FConvert, x.real(x.f(0)));
  RULE(SToF, toFloat(x, x.s(0)));
  RULE(UToF, toFloat(x, x.u[0]));
  RULE(FToS, saturateSigned(x));
  RULE(FToU, saturateUnsigned(x));
  RULE(TruncToInt, toIntOrMinimum(x.f(0)));
  RULE(RoundToInt, toIntOrMinimum(std::nearbyint(x.f(0))));
#undef RULE
  return rules;
}();

}  // namespace

uint64_t encodeFloat(Type type, double value) {
  if (type == Type::F16) return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  return type == Type::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

double decodeFloat(Type type, uint64_t bits) {
  if (type == Type::F16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  return type == Type::F32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t evaluate(Op op, Type type, Type from, const std::array<uint64_t, 3>& args, uint64_t imm) {
  const Rule rule = kRules[static_cast<size_t>(op)];
  ensure(rule != nullptr, "the operation is not arithmetic");
  return rule({type, from, args, imm}) & onesOf(type);
}

}  // namespace lanewise::ir
