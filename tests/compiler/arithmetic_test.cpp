// Folding must not change a result, so generated code has to agree with ir::evaluate to the bit.
#include <doctest/doctest.h>

#include <cmath>
#include <cstring>

#include "jit/ir/evaluate.h"
#include "tests/compiler/run_kernel.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

using namespace ir;

constexpr Type kTypes[] = {Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64};
constexpr unsigned kWidth = 16;
constexpr uint32_t kRowBytes = 8 * kWidth;
constexpr uint64_t kPick = 0x0F23;

std::vector<uint64_t> edgeValues(Type type) {
  std::vector<uint64_t> values{0, 1, 2, 7, 33, 0x123456789ABCDEF1, ~0ULL, ~1ULL, signBitOf(type), signBitOf(type) - 1};
  if (isFloat(type)) {
    values.push_back(encodeFloat(type, HUGE_VAL) + 1);  // A signalling NaN.
    for (const double x : {0.5, 1.0, 1.5, 2.5, 0.1, 255.5, 65504.0, 0x1p31, 0x1p32, 3e9, 0x1p63, 0x1p64, HUGE_VAL}) {
      values.insert(values.end(), {encodeFloat(type, x), encodeFloat(type, -x)});
    }
  }
  for (uint64_t& value : values) value &= onesOf(type);
  return values;
}

struct Case {
  Op op;
  Type type;
  size_t arity;

  uint64_t imm() const { return op == Op::PickBytes ? kPick : 0; }
};

/// The arithmetic operations that take operands of this type.
std::vector<Case> casesFor(Type from) {
  const auto admits = [](char letter, Type type) {
    return std::string_view(isFloat(type) ? "Fft" : "IiLt").find(letter) != std::string_view::npos ||
           (letter == 'w' && type == Type::I32) || (letter == 's' && type == Type::F32);
  };
  std::vector<Case> cases;
  for (size_t i = 0; i < kOpCount; ++i) {
    const auto op = static_cast<Op>(i);
    const std::string_view signature = kOps[i].signature;
    // The builder does arithmetic on f16 in f32.
    if (!isArithmetic(op) || !admits(signature[2], from) || (from == Type::F16 && op != Op::FConvert)) continue;
    if (signature[0] == 'b') cases.push_back({op, Type::Bool, 2});
    for (const Type type : kTypes) {
      const bool sizeFits = op == Op::Bitcast                  ? bitsOf(type) == bitsOf(from)
                            : op == Op::Truncate               ? type < from
                            : op == Op::ZExt || op == Op::SExt ? type > from
                                                               : std::islower(signature[0]) != 0 || type == from;
      if (admits(signature[0], type) && sizeFits) cases.push_back({op, type, signature.size() - 2});
    }
  }
  return cases;
}

Type storedType(const Case& c) { return c.type == Type::Bool ? Type::I8 : c.type; }

/// Reads three rows of operands, and writes a row of results for each case. With a stride of 0 all is scalar code.
compiler::Kernel compileCases(const compiler::Options& options, Type from, std::span<const Case> cases,
                              unsigned stride) {
  return buildKernel(options, [&](Builder& b) {
    Values operands;
    for (uint32_t row = 0; row < 3; ++row) {
      operands.push_back(b.load(from, trusted(b, 1), laneIndex(b) * stride * bytesOf(from) + row * kRowBytes));
    }
    for (size_t i = 0; i < cases.size(); ++i) {
      Value result = b.emit(cases[i].op, cases[i].type, std::span(operands).first(cases[i].arity), cases[i].imm());
      if (result->type == Type::Bool) result = b.select(result, b.constant(Type::I8, 1), b.constant(Type::I8, 0));
      b.store(trusted(b, 2), laneIndex(b) * stride * bytesOf(result->type) + i * kRowBytes, result);
    }
  });
}

void checkCases(const compiler::Options& options, Type from, unsigned stride) {
  const std::vector<Case> cases = casesFor(from);
  const compiler::Kernel kernel = compileCases(options, from, cases, stride);
  const std::vector<uint64_t> edges = edgeValues(from);
  const auto operandsOf = [&](size_t n) {
    return std::array{edges[n % edges.size()], edges[n / edges.size() % edges.size()], edges[n * 7 / 3 % edges.size()]};
  };
  const unsigned lanes = stride == 0 ? 1 : kWidth;
  for (size_t first = 0; first < edges.size() * edges.size(); first += lanes) {
    std::vector<uint8_t> input(3 * kRowBytes);
    std::vector<uint8_t> output(cases.size() * kRowBytes);
    for (unsigned i = 0; i < 3 * lanes; ++i) {
      std::memcpy(&input[i % 3 * kRowBytes + i / 3 * bytesOf(from)], &operandsOf(first + i / 3)[i % 3], bytesOf(from));
    }
    runKernel(kernel, input.data(), output.data(), nullptr);
    for (size_t i = 0; i < cases.size() * lanes; ++i) {
      const Case& c = cases[i / lanes];
      const auto operands = operandsOf(first + i % lanes);
      uint64_t actual = 0;
      std::memcpy(&actual, &output[i / lanes * kRowBytes + i % lanes * bytesOf(storedType(c))], bytesOf(storedType(c)));
      const uint64_t expected = evaluate(c.op, c.type, from, operands, c.imm());
      if (isFloat(c.type) && std::isnan(decodeFloat(c.type, expected)) && std::isnan(decodeFloat(c.type, actual)))
        continue;
      REQUIRE_MESSAGE(actual == expected, infoOf(c.op).name, " to ", nameOf(c.type), " of ", operands[0], ", ",
                      operands[1]);
    }
  }
}

TEST_CASE("every operation gives the bits that the folder gives, as vector and as scalar code") {
  for (const compiler::Options& options : targets({kWidth})) {
    for (const Type from : kTypes) {
      INFO(describe(options), ", from ", nameOf(from));
      checkCases(options, from, 1);
      checkCases(options, from, 0);
    }
  }
}

TEST_CASE("extremes against constants, and joined comparisons, are exact for signalling NaNs and for both zeros") {
  const std::vector<uint64_t> edges = edgeValues(Type::F32);
  constexpr std::array kBounds{0.0F, -0.0F, 1.0F};
  constexpr size_t kResults = 8 * kBounds.size() + 1;
  for (const compiler::Options& options : targets({kWidth})) {
    for (const unsigned stride : {0, 4}) {
      const compiler::Kernel kernel = buildKernel(options, [&](Builder& b) {
        const auto row = [&](uint32_t i) {
          return Float(b, b.load(Type::F32, trusted(b, 1), laneIndex(b) * stride + i * kRowBytes));
        };
        const Float x = row(0), one = row(1), two = row(2);
        Values results{select((one < x) | (one < two), one, two)};
        for (const float bound : kBounds) {
          for (const Float operand : {x, x * two}) {
            Value constant = b.real(Type::F32, bound);
            for (const Op op : {Op::FMin, Op::FMax})
              results.insert(results.end(), {b.emit(op, {operand, constant}), b.emit(op, {constant, operand})});
          }
        }
        for (uint32_t i = 0; i < kResults; ++i)
          b.store(trusted(b, 2), laneIndex(b) * stride + i * kRowBytes, results[i]);
      });
      for (const uint64_t bits : edges) {
        INFO(describe(options), ", stride ", stride, ", of ", bits);
        const auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
        std::array<std::array<float, kRowBytes / 4>, 3> input{{{x}, {1}, {2}}};
        std::array<std::array<uint32_t, kRowBytes / 4>, kResults> output{};
        runKernel(kernel, input.data(), output.data(), nullptr);
        CHECK(output[0][0] == std::bit_cast<uint32_t>(1.0F));
        for (size_t i = 0; i + 1 < kResults; ++i) {
          std::array<uint64_t, 3> operands{i / 4 % 2 == 0 ? bits : std::bit_cast<uint32_t>(x * 2),
                                           std::bit_cast<uint32_t>(kBounds[i / 8])};
          if (i % 2 == 1) std::swap(operands[0], operands[1]);
          CHECK(output[i + 1][0] == evaluate(i / 2 % 2 == 0 ? Op::FMin : Op::FMax, Type::F32, Type::F32, operands));
        }
      }
    }
  }
}

/// Each row of the output is a product of the first two rows of the input, plus the third.
struct ByteProduct {
  uint64_t signs;
  std::array<uint32_t, 2> masks;  ///< Of the operands. Bytes that are known to be below 128 get other instructions.
};

uint32_t byArithmetic(const ByteProduct& product, std::array<uint32_t, 3> words) {
  const auto byte = [&](unsigned operand, unsigned k) {
    const auto bits = static_cast<uint8_t>((words[operand] & product.masks[operand]) >> 8 * k);
    return (product.signs >> operand & 1) != 0 ? int{static_cast<int8_t>(bits)} : int{bits};
  };
  for (unsigned k = 0; k < 4; ++k) words[2] += byte(0, k) * byte(1, k);
  return words[2];
}

TEST_CASE("a dot product of bytes is exact for all signs, with an instruction for it and without") {
  std::vector<ByteProduct> products;
  for (const uint64_t signs : {kUnsignedBytes, kFirstSigned, kSecondSigned, kBothSigned}) {
    for (const uint32_t first : {~0U, 0x7F7F7F7FU}) {
      for (const uint32_t second : {~0U, 0x7F7F7F7FU}) products.push_back({signs, {first, second}});
    }
  }
  constexpr std::array<uint32_t, 4> kWords{0x80808080, 0xFFFFFFFF, 0x7F7F7F7F, 0x01FE8137};
  std::array<std::array<uint32_t, 16>, 3> input{};
  for (uint32_t lane = 0; lane < 16; ++lane) {
    input[0][lane] = kWords[lane % 4], input[1][lane] = kWords[lane / 4], input[2][lane] = lane << 28;
  }
  std::vector<compiler::Options> ways = targets({16});
  ways.push_back({.target = &target::levels()[target::host().level], .width = 16});
  for (const compiler::Options& options : ways) {
    INFO(describe(options));
    const compiler::Kernel kernel = buildKernel(options, [&](Builder& b) {
      const auto row = [&](uint32_t i) {
        return UInt(b, b.load(Type::I32, trusted(b, 1), (laneIndex(b) + 16 * i) * 4));
      };
      for (uint32_t i = 0; i < products.size(); ++i) {
        const auto& [signs, masks] = products[i];
        Value sum = b.emit(Op::DotBytes, Type::I32, {row(0) & masks[0], row(1) & masks[1], row(2)}, signs);
        b.store(trusted(b, 2), (laneIndex(b) + 16 * i) * 4, sum);
      }
    });
    std::vector<uint32_t> output(16 * products.size());
    runKernel(kernel, input.data(), output.data(), nullptr);
    for (size_t i = 0; i < output.size(); ++i) {
      REQUIRE(output[i] == byArithmetic(products[i / 16], {input[0][i % 16], input[1][i % 16], input[2][i % 16]}));
    }
  }
}

TEST_CASE("the portable form of every operation gives those bits too, without the target's patterns") {
  target::Target portable = target::host();
  portable.hasPatterns = false;
  for (const Type from : {Type::I32, Type::F32}) {
    for (const unsigned stride : {0, 1})
      checkCases({.target = &portable, .width = kWidth, .verify = true}, from, stride);
  }
}

}  // namespace
}  // namespace lanewise::test
