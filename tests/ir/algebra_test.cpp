#include <doctest/doctest.h>

#include <bit>
#include <random>

#include "jit/ir/builder.h"
#include "jit/ir/evaluate.h"
#include "jit/ir/text.h"
#include "jit/ir/typed.h"

namespace lanewise::ir {
namespace {

TEST_CASE("operations that trap or are undefined in C++ have the stated values") {
  const auto onWords = [](Op op, uint32_t a, uint32_t b) { return evaluate(op, Type::I32, Type::I32, {a, b}); };
  const auto fromFloat = [](Op op, float x) {
    return evaluate(op, Type::I32, Type::F32, {std::bit_cast<uint32_t>(x)});
  };
  CHECK(onWords(Op::UDiv, 7, 0) == 7);
  CHECK(onWords(Op::SRem, 7, 0) == 0);
  CHECK(onWords(Op::SDiv, 0x80000000, 0xFFFFFFFF) == 0x80000000);
  CHECK(onWords(Op::Shl, 1, 33) == 2);
  CHECK(onWords(Op::Clz, 0, 0) == 32);
  CHECK(fromFloat(Op::FToS, 3e9F) == 0x7FFFFFFF);
  CHECK(fromFloat(Op::FToU, -1.0F) == 0);
  CHECK(fromFloat(Op::RoundToInt, 2.5F) == 2);
  CHECK(fromFloat(Op::TruncToInt, 3e9F) == 0x80000000);
}

TEST_CASE("adding zero or multiplying by zero is not folded for floats, which have -0 and NaN") {
  const std::string text = "%0:f64 = bitcast arg1\n%1:f64 = fadd %0, 0.0:f64\n%2:f64 = fmul %1, 0.0:f64\n";
  CHECK(print(parse(text)) == text);
}

TEST_CASE("equal loads are merged only while nothing may have written between them") {
  CHECK(print(parse("%a:i32 = load arg1, 4, 0, true\n%b:i32 = load arg1, 4, 0, true\nstore arg2, 4, 0, %b, true\n"
                    "%c:i32 = load arg1, 4, 0, true")) ==
        "%0:i32 = load arg1, 4, 0, true [global]\nstore arg2, 4, 0, %0, true [global]\n"
        "%1:i32 = load arg1, 4, 0, true [global]\n");
}

/// The value of what the builder made, which also has to keep within what it claims to know about it.
uint64_t valueOf(Value value, std::span<const uint64_t> arguments, const Function& function, unsigned lane) {
  if (value->op == Op::Lanes) return function.lanes[value->imm][lane];
  if (value->kind() == kLeaf) return value->isConst() ? value->imm : arguments[value->imm];
  std::array<uint64_t, 3> args{};
  for (size_t i = 0; i < value->args.size(); ++i) args[i] = valueOf(value->args[i], arguments, function, lane);
  const uint64_t result = evaluate(value->op, value->type, value->args[0]->type, args);
  REQUIRE(result <= value->limit);
  REQUIRE(std::countr_zero(result) >= value->alignment);
  return result;
}

TEST_CASE("the builder's rewrites never change a value") {
  constexpr Op kBinary[] = {Op::Add, Op::Sub, Op::Mul,  Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::And, Op::Or,
                            Op::Xor, Op::Shl, Op::LShr, Op::AShr, Op::UMin, Op::UMax, Op::SMin, Op::SMax};
  constexpr Op kCompare[] = {Op::Eq, Op::Ne, Op::ULt, Op::ULe, Op::SLt, Op::SLe};
  std::mt19937 random(1);
  const auto edgy = [&] {
    return ((uint64_t{1} << random() % 9) + random() % 3 - 1) * (random() % 5 == 0 ? 255 : 1) & 255;
  };
  for (int round = 0; round < 20000; ++round) {
    // Bytes reach every edge often.
    Function function;
    Builder b(function);
    const std::array<uint64_t, 2> arguments{edgy(), random() & 255};
    std::vector<std::pair<Value, uint64_t>> pool;
    for (unsigned i = 0; i < 2; ++i) pool.emplace_back(b.resize(Type::I8, b.argument(i)), arguments[i]);
    const auto pick = [&](uint64_t constant) {
      return random() % 3 == 0 ? std::pair(b.constant(Type::I8, constant), constant)
                               : pool[pool.size() - 1 - random() % 2];
    };
    for (int step = 0; step < 5; ++step) {
      const auto [x, xBits] = pick(edgy());
      const auto [y, yBits] = pick(edgy());
      if (random() % 5 != 0) {
        const Op op = kBinary[random() % std::size(kBinary)];
        pool.emplace_back(b.emit(op, {x, y}), evaluate(op, Type::I8, Type::I8, {xBits, yBits}));
        continue;
      }
      const Op op = kCompare[random() % std::size(kCompare)];
      const auto [z, zBits] = pick(edgy());
      const bool inverts = random() % 2 == 0;
      const bool holds = (evaluate(op, Type::Bool, Type::I8, {xBits, yBits}) != 0) != inverts;
      pool.emplace_back(b.select(b.emit(Op::Xor, {b.emit(op, {x, y}), b.boolean(inverts)}), z, y),
                        holds ? zBits : yBits);
    }
    REQUIRE(valueOf(pool.back().first, arguments, function, 0) == pool.back().second);
  }
}

TEST_CASE("a sum of an aligned value and a constant for each lane is masked, shifted and compared in parts") {
  Function function({.width = 8});
  Builder b(function);
  const UInt count = UInt(b, b.argument(1)).resize(Type::I32) & ~31U;
  const UInt start = UInt(b, b.argument(2)).resize(Type::I32) * 8;
  const UInt index = laneIndex(b) + start + count;
  CHECK((index % 4).value() == (laneIndex(b) % 4).value());
  CHECK(((index + 16) / 4).value() == ((start + count + 16) / 4 + laneIndex(b) / 4).value());
  CHECK((index < count).value() == (start + count < count).value());
  CHECK((count + laneIndex(b) < count).value() == b.boolean(false));
  CHECK(((index + 1) / 4).value()->op == Op::LShr);
}

TEST_CASE("taking such sums apart never changes a value, even where they wrap") {
  constexpr Op kOps[] = {Op::And, Op::LShr, Op::AShr, Op::UDiv, Op::URem, Op::ULt, Op::ULe, Op::SLt, Op::SLe};
  std::mt19937 random(2);
  for (int round = 0; round < 4000; ++round) {
    Function function({.width = 8});
    Builder b(function);
    const std::array<uint64_t, 3> arguments{random() & 255, random() & 255, random() & 255};
    const auto term = [&](unsigned index) {
      const uint64_t factor = 1U << random() % 7;
      Value product = b.emit(Op::Mul, {b.resize(Type::I8, b.argument(index)), b.constant(Type::I8, factor)});
      return std::pair(product, arguments[index] * factor & 255);
    };
    const std::array terms{term(0), term(1), term(2)};
    const uint64_t stride = random() % 4, constant = random() << random() % 6 & 255,
                   operand = (1U << random() % 8) - random() % 2;
    const UInt sum =
        UInt(b, terms[0].first) + (laneIndex(b) * stride).resize(Type::I8) + constant + UInt(b, terms[1].first);
    const Op op = kOps[random() % std::size(kOps)];
    std::array args{sum.value(), op >= Op::ULt && random() % 2 == 0 ? terms[2].first : b.constant(Type::I8, operand)};
    const uint64_t other = args[1] == terms[2].first ? terms[2].second : operand;
    const bool swaps = op >= Op::ULt && random() % 2 == 0;
    Value result = b.emit(op, {args[swaps ? 1 : 0], args[swaps ? 0 : 1]});
    for (unsigned lane = 0; lane < 8; ++lane) {
      const uint64_t bits = (terms[0].second + lane * stride + constant + terms[1].second) & 255;
      REQUIRE(valueOf(result, arguments, function, lane) ==
              evaluate(op, result->type, Type::I8, {swaps ? other : bits, swaps ? bits : other}));
    }
  }
}

}  // namespace
}  // namespace lanewise::ir
