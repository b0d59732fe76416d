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
      Value result = b.emit(cases[i].op, cases[i].type, std::span(operands).first(cases[i].arity),
                            cases[i].op == Op::PickBytes ? kPick : 0);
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
      const uint64_t expected = evaluate(c.op, c.type, from, operands, kPick);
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
