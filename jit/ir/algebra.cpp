#include "jit/ir/algebra.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "jit/ir/evaluate.h"
#include "jit/ir/known_bits.h"

namespace lanewise::ir {
namespace {

/// The instruction under consideration. `x`, `y` and `z` are its operands.
struct Site {
  Builder& b;
  Op op;
  Type type;
  Value x, y, z;
  uint64_t imm;

  Value constant(uint64_t bits) const { return b.constant(type, bits); }
  Value emit(Op other, Value first, Value second) const { return b.emit(other, {first, second}); }
};

bool isKnown(Value value) { return value->op == Op::Const || value->op == Op::Lanes; }
bool isOnes(Value value) { return value->isConst(onesOf(value->type)); }
bool isReal(Value value, double real) { return value->isConst(encodeFloat(value->type, real)); }
bool isNot(Value value) { return value->op == Op::Xor && isOnes(value->args[1]); }
bool areOpposite(Value a, Value b) { return (isNot(a) && a->args[0] == b) || (isNot(b) && b->args[0] == a); }
bool hasOperand(Value value, Value operand) { return value->args[0] == operand || value->args[1] == operand; }
/// Whether the value is `op` of something and a constant.
bool withConst(Value value, Op op) { return value->op == op && value->args[1]->isConst(); }
bool withLanes(Value value) { return value->op == Op::Add && value->args[1]->op == Op::Lanes; }
/// Whether `low` lies wholly in the bits that are zero in `high`.
bool fitsUnder(Value low, Value high) { return std::bit_width(low->limit) <= high->alignment; }

/// What a value that `isKnown` holds in one lane.
uint64_t bitsInLane(const Builder& b, Value known, size_t lane) {
  return known->isConst() ? known->imm : b.function().lanes[known->imm][lane];
}

Value fold(Builder& b, Op op, Type type, std::span<const Value> args, uint64_t imm) {
  std::array<uint64_t, kMaxWidth> results{};
  const unsigned count = std::ranges::all_of(args, [](Value arg) { return arg->isConst(); }) ? 1 : kMaxWidth;
  for (unsigned lane = 0; lane < count; ++lane) {
    std::array<uint64_t, 3> bits{};
    for (size_t i = 0; i < args.size(); ++i) bits[i] = bitsInLane(b, args[i], lane);
    results[lane] = evaluate(op, type, args[0]->type, bits, imm);
  }
  return count == 1 ? b.constant(type, results[0]) : b.lanes(type, results);
}

/// A sum in two parts. `low` is a constant for each lane, below 2^bits, and `high` is a multiple of that. Adding them
/// carries nothing, so a mask, a shift or a comparison can treat each part alone. With n a multiple of 32:
///
///   (n + lane + 64) / 8  =  (n + 64) / 8 + lane / 8          (n + lane) % 8  =  lane % 8
struct CarryFree {
  Value high, low;
  unsigned bits;
};

/// `mostBits` is the greatest `bits` that is of use.
std::optional<CarryFree> asCarryFree(Builder& b, Value value, unsigned mostBits = 64) {
  const uint64_t constant = withConst(value, Op::Add) ? value->args[1]->imm : 0;
  if (constant != 0) value = value->args[0];
  if (!withLanes(value)) return std::nullopt;
  Value root = value->args[0];
  const Type type = value->type;
  const auto inLane = [&](size_t lane) { return (bitsInLane(b, value->args[1], lane) + constant) & onesOf(type); };
  uint64_t differing = 0;
  for (size_t lane = 1; lane < kMaxWidth; ++lane) differing |= inLane(lane) ^ inLane(0);
  const unsigned bits = std::min<unsigned>({root->alignment, mostBits, bitsOf(type) - 1});
  if (differing >> bits != 0) return std::nullopt;
  const uint64_t shared = inLane(0) >> bits << bits;
  return CarryFree{b.emit(Op::Add, {root, b.constant(type, shared)}),
                   b.emit(Op::Add, {value->args[1], b.constant(type, constant - shared)}), bits};
}

/// The operation, whose second operand is a constant, on each part of the first.
Value onEachPart(const Site& s) {
  const std::optional<CarryFree> parts = asCarryFree(s.b, s.x);
  return parts ? s.emit(Op::Add, s.emit(s.op, parts->high, s.y), s.emit(s.op, parts->low, s.y)) : nullptr;
}

/// A value with the same low bits, without the terms that cannot reach those.
Value withoutMultiples(Builder& b, Value value, unsigned bits, int depth = 5) {
  if (value->alignment >= bits) return b.constant(value->type, 0);
  if (depth != 0 && withConst(value, Op::LShr) && value->args[1]->imm < bitsOf(value->type) - bits) {
    Value shifted = withoutMultiples(b, value->args[0], bits + value->args[1]->imm, depth - 1);
    return shifted == value->args[0] ? value : b.emit(Op::LShr, {shifted, value->args[1]});
  }
  if (value->op != Op::Add || depth == 0) return value;
  Value first = withoutMultiples(b, value->args[0], bits, depth - 1);
  Value second = withoutMultiples(b, value->args[1], bits, depth - 1);
  return first == value->args[0] && second == value->args[1] ? value : b.emit(Op::Add, {first, second});
}

// Constants move outward through sums and products, those of each lane first: a sum is `(root + lanes) + constant`.
// So neighbouring addresses differ only in a last `add`, and the root is uniform if its terms are.
Value add(const Site& s) {
  if (s.y->isConst(0)) return s.x;
  if (withConst(s.x, Op::Add)) {
    if (s.y->isConst()) return s.emit(Op::Add, s.x->args[0], s.constant(s.x->args[1]->imm + s.y->imm));
    return s.emit(Op::Add, s.emit(Op::Add, s.x->args[0], s.y), s.x->args[1]);
  }
  if (withConst(s.y, Op::Add)) return s.emit(Op::Add, s.emit(Op::Add, s.x, s.y->args[0]), s.y->args[1]);
  if (s.y->isConst()) return nullptr;
  for (const auto& [one, other] : {std::pair(s.x, s.y), std::pair(s.y, s.x)}) {
    if (withLanes(one) && other->op == Op::Lanes) {
      return s.emit(Op::Add, one->args[0], s.emit(Op::Add, one->args[1], other));
    }
    if (withLanes(one)) return s.emit(Op::Add, s.emit(Op::Add, one->args[0], other), one->args[1]);
    if (one->op == Op::DotBytes && one->args[2]->isConst(0)) {
      return s.b.emit(Op::DotBytes, s.type, {one->args[0], one->args[1], other}, one->imm);
    }
  }
  return nullptr;
}

Value subtract(const Site& s) {
  if (s.x == s.y) return s.constant(0);
  if (isKnown(s.y)) return s.emit(Op::Add, s.x, s.emit(Op::Sub, s.constant(0), s.y));
  if (s.x->op == Op::Add && hasOperand(s.x, s.y)) return s.x->args[s.x->args[0] == s.y ? 1 : 0];
  return nullptr;
}

Value multiply(const Site& s) {
  if (!s.y->isConst()) return nullptr;
  if (s.y->imm <= 1) return s.y->imm == 0 ? s.y : s.x;
  if (withConst(s.x, Op::Mul)) return s.emit(Op::Mul, s.x->args[0], s.constant(s.x->args[1]->imm * s.y->imm));
  if (s.x->op == Op::Add && isKnown(s.x->args[1])) {
    return s.emit(Op::Add, s.emit(Op::Mul, s.x->args[0], s.y), s.emit(Op::Mul, s.x->args[1], s.y));
  }
  // An address that is turned into an index and back has only lost its low bits.
  if (withConst(s.x, Op::LShr) && s.x->args[1]->imm <= s.y->alignment) {
    const uint64_t count = s.x->args[1]->imm;
    return s.emit(Op::Mul, s.emit(Op::And, s.x->args[0], s.constant(~uint64_t{0} << count)),
                  s.constant(s.y->imm >> count));
  }
  return nullptr;
}

Value divideUnsigned(const Site& s) {
  if (!s.y->isConst()) return nullptr;
  const uint64_t divisor = std::max<uint64_t>(s.y->imm, 1);
  const bool quotient = s.op == Op::UDiv;
  if (s.x->limit < divisor) return quotient ? s.constant(0) : s.x;
  if (!std::has_single_bit(divisor)) return nullptr;
  return quotient ? s.emit(Op::LShr, s.x, s.constant(std::countr_zero(divisor)))
                  : s.emit(Op::And, s.x, s.constant(divisor - 1));
}

/// Signed and unsigned agree on values that are not negative, and more is known of the unsigned operations.
template <Op kUnsigned>
Value asUnsigned(const Site& s) {
  return isNonNegative(s.x) && isNonNegative(s.y) ? s.emit(kUnsigned, s.x, s.y) : nullptr;
}

Value bitAnd(const Site& s) {
  if (s.x == s.y || isOnes(s.y)) return s.x;
  if (s.y->isConst(0) || areOpposite(s.x, s.y)) return s.constant(0);
  if (s.x->op == Op::And && hasOperand(s.x, s.y)) return s.x;
  if (s.y->op == Op::And && hasOperand(s.y, s.x)) return s.y;
  if (s.type == Type::Bool || !s.y->isConst()) return nullptr;
  if (std::countr_one(s.y->imm) >= static_cast<int>(std::bit_width(s.x->limit))) return s.x;
  if (fitsUnder(s.x, s.y) || fitsUnder(s.y, s.x)) return s.constant(0);
  if (withConst(s.x, Op::And)) return s.emit(Op::And, s.x->args[0], s.constant(s.x->args[1]->imm & s.y->imm));
  if (Value rest = withoutMultiples(s.b, s.x, std::bit_width(s.y->imm)); rest != s.x) return s.emit(Op::And, rest, s.y);
  if (Value sum = onEachPart(s)) return sum;
  if (!roundsDown(s.y)) return nullptr;
  if (s.x->alignment >= s.y->alignment) return s.x;
  const bool addsMultiple = s.x->op == Op::Add && isKnown(s.x->args[1]) && s.x->args[1]->alignment >= s.y->alignment;
  return addsMultiple ? s.emit(Op::Add, s.emit(Op::And, s.x->args[0], s.y), s.x->args[1]) : nullptr;
}

Value bitOr(const Site& s) {
  if (s.x == s.y || s.y->isConst(0)) return s.x;
  if (isOnes(s.y) || areOpposite(s.x, s.y)) return s.constant(onesOf(s.type));
  if (s.type != Type::Bool && (fitsUnder(s.x, s.y) || fitsUnder(s.y, s.x))) return s.emit(Op::Add, s.x, s.y);
  return nullptr;
}

Value bitXor(const Site& s) {
  if (s.y->isConst(0)) return s.x;
  if (s.x == s.y) return s.constant(0);
  if (!s.y->isConst()) return nullptr;
  if (withConst(s.x, Op::Xor)) return s.emit(Op::Xor, s.x->args[0], s.constant(s.x->args[1]->imm ^ s.y->imm));
  // What is left for a comparison is `not`, which is the opposite comparison with its operands swapped.
  constexpr std::pair<Op, Op> kOpposites[] = {
      {Op::Eq, Op::Ne}, {Op::ULt, Op::ULe}, {Op::SLt, Op::SLe}, {Op::FEq, Op::FNe}};
  for (const auto& [one, other] : kOpposites) {
    if (s.x->op == one || s.x->op == other) return s.emit(s.x->op == one ? other : one, s.x->args[1], s.x->args[0]);
  }
  return nullptr;
}

Value shift(const Site& s) {
  if (s.x->isConst(0)) return s.x;
  if (s.op == Op::AShr && isNonNegative(s.x)) return s.emit(Op::LShr, s.x, s.y);
  if (!s.y->isConst()) return nullptr;
  const unsigned count = s.y->imm & (bitsOf(s.type) - 1);
  if (count == 0) return s.x;
  if (s.op == Op::Shl) return s.emit(Op::Mul, s.x, s.constant(uint64_t{1} << count));
  return s.op == Op::LShr && s.x->limit >> count == 0 ? s.constant(0) : onEachPart(s);
}

Value minimum(const Site& s) { return s.x == s.y || (s.y->isConst() && s.x->limit <= s.y->imm) ? s.x : nullptr; }
Value maximum(const Site& s) { return s.x == s.y || s.y->isConst(0) ? s.x : nullptr; }

Value equality(const Site& s) {
  const bool equal = s.op == Op::Eq;
  if (s.x == s.y) return s.b.boolean(equal);
  if (!s.y->isConst()) return nullptr;
  if (s.x->limit < s.y->imm) return s.b.boolean(!equal);
  if (s.x->op == Op::Select && s.x->args[1]->isConst() && s.x->args[2]->isConst()) {
    return s.b.select(s.x->args[0], s.emit(s.op, s.x->args[1], s.y), s.emit(s.op, s.x->args[2], s.y));
  }
  return nullptr;
}

/// Whether a sum is below a bound does not depend on its bits below the bound's lowest. So `index < count` is uniform
/// if the count is a multiple of the width.
Value orderOfHighParts(const Site& s) {
  const bool strict = s.op == Op::ULt || s.op == Op::SLt;
  const auto [sum, bound] = strict ? std::pair(s.x, s.y) : std::pair(s.y, s.x);
  const std::optional<CarryFree> parts = asCarryFree(s.b, sum, bound->alignment);
  if (!parts) return nullptr;
  return strict ? s.emit(s.op, parts->high, bound) : s.emit(s.op, bound, parts->high);
}

template <Op kUnsigned>
Value orderSigned(const Site& s) {
  Value simpler = asUnsigned<kUnsigned>(s);
  return simpler ? simpler : orderOfHighParts(s);
}

Value orderUnsigned(const Site& s) {
  const bool strict = s.op == Op::ULt;
  if (s.x == s.y) return s.b.boolean(!strict);
  // `a < b` and `b <= a` are opposites, so both come down to whether `low` is below `high`.
  const auto [low, high] = strict ? std::pair(s.x, s.y) : std::pair(s.y, s.x);
  if (high->isConst() && low->limit < high->imm) return s.b.boolean(strict);
  if (high->isConst(0) || (low->isConst() && low->imm >= high->limit)) return s.b.boolean(!strict);
  return orderOfHighParts(s);
}

Value select(const Site& s) {
  if (s.x->isConst()) return s.x->imm != 0 ? s.y : s.z;
  if (s.y == s.z) return s.y;
  if (isNot(s.x)) return s.b.select(s.x->args[0], s.z, s.y);
  if (s.y->op == Op::Select && s.y->args[0] == s.x) return s.b.select(s.x, s.y->args[1], s.z);
  if (s.z->op == Op::Select && s.z->args[0] == s.x) return s.b.select(s.x, s.y, s.z->args[2]);
  if (s.type != Type::Bool) return nullptr;
  if (s.y->isConst()) return s.y->imm != 0 ? s.emit(Op::Or, s.x, s.z) : s.emit(Op::And, s.b.invert(s.x), s.z);
  if (s.z->isConst()) return s.z->imm != 0 ? s.emit(Op::Or, s.b.invert(s.x), s.y) : s.emit(Op::And, s.x, s.y);
  if (s.y == s.x || s.z == s.x) return s.emit(s.y == s.x ? Op::Or : Op::And, s.y, s.z);
  return nullptr;
}

Value convert(const Site& s) {
  if (s.x->type == s.type) return s.x;
  if (s.op == Op::SExt && isNonNegative(s.x)) return s.b.resize(s.type, s.x);
  if (s.op == Op::Bitcast && s.x->op == Op::Bitcast) return s.b.bitcast(s.type, s.x->args[0]);
  if (s.op == Op::ZExt && s.x->op == Op::ZExt) return s.b.resize(s.type, s.x->args[0]);
  if (s.op == Op::ZExt && s.x->op == Op::Truncate && s.x->args[0]->type == s.type) {
    return s.emit(Op::And, s.x->args[0], s.constant(onesOf(s.x->type)));
  }
  if (s.op == Op::Truncate && (s.x->op == Op::ZExt || s.x->op == Op::SExt)) {
    return s.b.resize(s.type, s.x->args[0], s.x->op == Op::SExt);
  }
  const bool wasWidened = s.op == Op::FConvert && s.x->op == Op::FConvert && s.x->args[0]->type < s.x->type;
  return wasWidened && s.x->args[0]->type == s.type ? s.x->args[0] : nullptr;
}

/// Vector units convert only signed words.
Value fromUnsigned(const Site& s) {
  Value value = s.x->type < Type::I32 ? s.b.resize(Type::I32, s.x) : s.x;
  return isNonNegative(value) ? s.b.emit(Op::SToF, s.type, {value}) : nullptr;
}

/// CPUs multiply unsigned bytes by signed ones. Bytes below 128, such as unpacked nibbles, can pass for either.
Value dotBytes(const Site& s) {
  if (s.imm == kSecondSigned) return nullptr;
  const bool xIsSigned = (s.imm & kFirstSigned) != 0;
  const bool yIsSigned = (s.imm & kSecondSigned) != 0;
  if ((!xIsSigned || hasSmallBytes(s.x)) && (yIsSigned || hasSmallBytes(s.y))) {
    return s.b.emit(s.op, s.type, {s.x, s.y, s.z}, kSecondSigned);
  }
  const bool swaps = (!yIsSigned || hasSmallBytes(s.y)) && (xIsSigned || hasSmallBytes(s.x));
  return swaps ? s.b.emit(s.op, s.type, {s.y, s.x, s.z}, kSecondSigned) : nullptr;
}

/// Only a power of two has an exact reciprocal. The bound on its exponent keeps that a normal f32.
Value floatDivide(const Site& s) {
  if (!s.y->isConst()) return nullptr;
  int exponent = 0;
  const double divisor = decodeFloat(s.type, s.y->imm);
  const bool exactReciprocal = std::abs(std::frexp(divisor, &exponent)) == 0.5 && std::abs(exponent) < 100;
  return exactReciprocal ? s.emit(Op::FMul, s.x, s.b.real(s.type, 1 / divisor)) : nullptr;
}

Value multiplyAdd(const Site& s) {
  if (isReal(s.x, 1) || isReal(s.y, 1)) return s.emit(Op::FAdd, isReal(s.x, 1) ? s.y : s.x, s.z);
  return isReal(s.z, -0.0) ? s.emit(Op::FMul, s.x, s.y) : nullptr;
}

Value shuffle(const Site& s) {
  if (s.x->isConst()) return s.x;
  if (s.x->op != Op::Lanes || !isKnown(s.y) || s.b.function().width == 0) return nullptr;
  std::array<uint64_t, kMaxWidth> values{};
  for (unsigned lane = 0; lane < kMaxWidth; ++lane) {
    values[lane] = bitsInLane(s.b, s.x, bitsInLane(s.b, s.y, lane) % kMaxWidth);
  }
  return s.b.lanes(s.type, values);
}

Value ballot(const Site& s) {
  const unsigned width = s.b.function().width;
  if (!isKnown(s.x) || width == 0) return nullptr;
  uint64_t bits = 0;
  for (unsigned lane = 0; lane < width; ++lane) bits |= bitsInLane(s.b, s.x, lane) << lane;
  return s.constant(s.op == Op::Any ? uint64_t{bits != 0} : bits);
}

using Rule = Value (*)(const Site&);

constexpr auto kRules = [] {
  std::array<Rule, kOpCount> rules{};
  const auto on = [&](std::initializer_list<Op> ops, Rule rule) {
    for (const Op op : ops) rules[static_cast<size_t>(op)] = rule;
  };
  on({Op::Add}, add);
  on({Op::Sub}, subtract);
  on({Op::Mul}, multiply);
  on({Op::UDiv, Op::URem}, divideUnsigned);
  on({Op::SDiv}, asUnsigned<Op::UDiv>);
  on({Op::SRem}, asUnsigned<Op::URem>);
  on({Op::SMin}, asUnsigned<Op::UMin>);
  on({Op::SMax}, asUnsigned<Op::UMax>);
  on({Op::SLt}, orderSigned<Op::ULt>);
  on({Op::SLe}, orderSigned<Op::ULe>);
  on({Op::And}, bitAnd);
  on({Op::Or}, bitOr);
  on({Op::Xor}, bitXor);
  on({Op::Shl, Op::LShr, Op::AShr}, shift);
  on({Op::UMin}, minimum);
  on({Op::UMax}, maximum);
  on({Op::Eq, Op::Ne}, equality);
  on({Op::ULt, Op::ULe}, orderUnsigned);
  on({Op::Select}, select);
  on({Op::ZExt, Op::SExt, Op::Truncate, Op::Bitcast, Op::FConvert}, convert);
  on({Op::UToF}, fromUnsigned);
  on({Op::DotBytes}, dotBytes);
  on({Op::FAdd}, [](const Site& s) { return isReal(s.y, -0.0) ? s.x : nullptr; });
  on({Op::FSub}, [](const Site& s) { return isReal(s.y, 0.0) ? s.x : nullptr; });
  on({Op::FMul}, [](const Site& s) { return isReal(s.y, 1) ? s.x : nullptr; });
  on({Op::FNeg}, [](const Site& s) { return s.x->op == Op::FNeg ? s.x->args[0] : nullptr; });
  on({Op::FDiv}, floatDivide);
  on({Op::Fma}, multiplyAdd);
  on({Op::Shuffle}, shuffle);
  on({Op::Ballot, Op::Any}, ballot);
  return rules;
}();

}  // namespace

bool goesSecond(Value a, Value b) {
  const auto rank = [](Value value) { return std::pair(value->isConst() ? 2 : isKnown(value) ? 1 : 0, value->id); };
  return rank(a) > rank(b);
}

Value simplify(Builder& b, Op op, Type type, std::span<const Value> args, uint64_t imm) {
  if (isArithmetic(op) && std::ranges::all_of(args, isKnown)) return fold(b, op, type, args, imm);
  const Rule rule = kRules[static_cast<size_t>(op)];
  if (!rule) return nullptr;
  return rule({b, op, type, args[0], args.size() > 1 ? args[1] : nullptr, args.size() > 2 ? args[2] : nullptr, imm});
}

}  // namespace lanewise::ir
