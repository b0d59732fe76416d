// Cooperative matrices against scalar arithmetic, at every subgroup size and in every tier.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "jit/compiler/monitor.h"
#include "jit/ir/error.h"
#include "jit/ir/evaluate.h"
#include "tests/frontend/shaders.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kResults = 4096;

/// It reads binding 1 and writes binding 0.
shader::Spirv matrixShader(const std::string& text, unsigned invocations) {
  return shader::compileGlsl(shader::Stage::Compute,
                             fmt::format(R"(#version 450
    #extension GL_EXT_bfloat16 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_KHR_shader_subgroup_basic : require
    #extension GL_NV_cooperative_matrix2 : require
    layout(local_size_x = {}) in;
    layout(binding = 0) buffer Results {{ uint results[]; }};
    layout(binding = 1) buffer Inputs {{ uint inputs[]; }};
    #define A(T, M, K) coopmat<T, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
    #define B(T, K, N) coopmat<T, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
    #define C(T, M, N) coopmat<T, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
    #define ROWS gl_CooperativeMatrixLayoutRowMajor
    #define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
    {})",
                                         invocations, text),
                             "vulkan1.3");
}

/// LLVM is slow, so each instruction set gets it at one subgroup size, which changes from call to call.
void checkEverywhere(const std::string& text, Words input, Words expected, unsigned subgroups = 1) {
  static unsigned turn = 0;
  ++turn;
  expected.resize(kResults);
  for (const unsigned size : {8, 16, 32, 64}) {
    const shader::Spirv words = matrixShader(text, size * subgroups);
    for (const compiler::Options& options : targets({size})) {
      if (options.hotThreshold == 0 && 8U << (turn + options.target->level) % 4 != size) continue;
      Words results(kResults);
      dispatch(compiler::compileCompute({.words = words, .subgroupSize = size}, bufferLayout(2), options),
               {results, input}, 1);
      const size_t first = std::ranges::mismatch(results, expected).in1 - results.begin();
      CHECK_MESSAGE(first == kResults, describe(options), ": ", text);
    }
  }
}

Words countFrom(uint32_t first, uint32_t count) {
  return tabulate([&](uint32_t i) { return first + i; }, count);
}

struct Number {
  const char* name;
  uint32_t bytes;
  uint32_t (*encode)(double);
  double (*decode)(uint32_t);
};

template <ir::Type kType>
constexpr Number real(const char* name) {
  return {name, bytesOf(kType), [](double x) { return static_cast<uint32_t>(ir::encodeFloat(kType, x)); },
          [](uint32_t bits) { return ir::decodeFloat(kType, bits); }};
}
template <typename T>
constexpr Number integer(const char* name) {
  return {name, sizeof(T), [](double x) { return static_cast<uint32_t>(static_cast<int64_t>(x)); },
          [](uint32_t bits) { return static_cast<double>(static_cast<T>(bits)); }};
}
constexpr Number kF32 = real<ir::Type::F32>("float");
constexpr Number kF16 = real<ir::Type::F16>("float16_t");
constexpr Number kBF16{"bfloat16_t", 2, [](double x) { return kF32.encode(x) >> 16; },
                       [](uint32_t bits) { return kF32.decode(bits << 16); }};
constexpr Number kS8 = integer<int8_t>("int8_t");
constexpr Number kU8 = integer<uint8_t>("uint8_t");
constexpr Number kS32 = integer<int32_t>("int");
constexpr Number kU32 = integer<uint32_t>("uint");

/// A matrix in a buffer, whose lines are 16 bytes longer than they need be.
struct Stored {
  Number number;
  uint32_t rows, columns;
  bool isColumnMajor;
  uint32_t start = 0;

  uint32_t stride() const { return (isColumnMajor ? rows : columns) * number.bytes / 4 + 4; }
  uint32_t end() const { return start + (isColumnMajor ? columns : rows) * stride(); }
  std::string place() const { return fmt::format("{}, {}, {}", start, stride(), isColumnMajor ? "COLUMNS" : "ROWS"); }
  std::string type() const { return fmt::format("({}, {}, {})", number.name, rows, columns); }

  std::byte* at(Words& words, uint32_t row, uint32_t column) const {
    if (isColumnMajor) std::swap(row, column);
    return reinterpret_cast<std::byte*>(&words.at(start + row * stride())) + column * number.bytes;
  }
  double get(Words& words, uint32_t row, uint32_t column) const {
    uint32_t bits = 0;
    std::memcpy(&bits, at(words, row, column), number.bytes);
    return number.decode(bits);
  }
  void set(Words& words, uint32_t row, uint32_t column, double value) const {
    const uint32_t bits = number.encode(value);
    std::memcpy(at(words, row, column), &bits, number.bytes);
  }
};

struct Product {
  Number left, right, sum;
  uint32_t m, n, k;
  std::string_view layouts;  ///< Of A, B and C: r or c.
  bool saturates = false;
  const char* beforehand = "";
};

void checkProduct(const Product& p) {
  const Stored a{p.left, p.m, p.k, p.layouts[0] == 'c'};
  const Stored b{p.right, p.k, p.n, p.layouts[1] == 'c', a.end()};
  const Stored c{p.sum, p.m, p.n, p.layouts[2] == 'c', b.end()};
  const Stored result{p.sum, p.m, p.n, p.layouts[2] == 'c'};
  const bool ofBytes = p.left.bytes == 1;
  const double least = p.sum.decode(~0U) < 0 ? INT32_MIN : 0;
  Words input(c.end());
  std::mt19937 random(1);
  for (const Stored& matrix : {a, b, c}) {
    for (uint32_t i = 0; i < matrix.rows * matrix.columns; ++i) {
      // The sums of integers start near the ends of their range.
      const double number = static_cast<double>(random() % 20001) - 10000;
      matrix.set(input, i / matrix.columns, i % matrix.columns, ofBytes ? least + number * 37 : number / 3000);
    }
  }
  Words expected(result.end());
  for (uint32_t i = 0; i < p.m * p.n; ++i) {
    double sum = c.get(input, i / p.n, i % p.n);
    for (uint32_t k = 0; k < p.k; ++k) {
      const double x = a.get(input, i / p.n, k);
      const double y = b.get(input, k, i % p.n);
      sum = ofBytes ? sum + x * y : std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(sum));
    }
    result.set(expected, i / p.n, i % p.n, p.saturates ? std::clamp(sum, least, least + UINT32_MAX) : sum);
  }
  checkEverywhere(fmt::format(R"(void main() {{
      A{} a; B{} b; C{} c;
      coopMatLoad(a, inputs, {}); coopMatLoad(b, inputs, {}); coopMatLoad(c, inputs, {}); {}
      coopMatStore(coopMatMulAdd(a, b, c, {}), results, {});
    }})",
                              a.type(), b.type(), c.type(), a.place(), b.place(), c.place(), p.beforehand,
                              p.saturates ? "gl_MatrixOperandsSaturatingAccumulation" : "0", result.place()),
                  input, expected);
}

TEST_CASE("a product of floats is one fma for each k in turn, in any shape and layout") {
  checkProduct({kF32, kF32, kF32, 32, 32, 16, "rrr"});
  checkProduct({kF16, kF16, kF32, 32, 32, 16, "rcc"});
  checkProduct({kF32, kF32, kF32, 24, 40, 8, "ccc"});
  checkProduct({kBF16, kBF16, kF32, 8, 64, 24, "crr"});
}

TEST_CASE("a sum of halves is rounded once for each product") {
  checkProduct({kF16, kF16, kF16, 16, 16, 16, "rcr"});
  checkProduct({kF16, kF16, kF16, 8, 8, 8, "crc"});
}

TEST_CASE("a product of bytes wraps or saturates, whether or not its factors come straight from memory") {
  checkProduct({kS8, kS8, kS32, 32, 32, 32, "rrr"});
  checkProduct({kU8, kU8, kU32, 8, 8, 8, "rcr"});
  checkProduct({kU8, kS8, kS32, 24, 16, 40, "ccc"});
  checkProduct({kS8, kS8, kS32, 16, 16, 16, "rcr", true, "a = -(-a); b = -(-b);"});
  checkProduct({kU8, kU8, kU32, 8, 24, 8, "rrr", true});
}

TEST_CASE("invocations update their own elements under divergent control flow, and a copy keeps its value") {
  const auto updated = [](uint32_t x) { return x % 3 == 0 ? x * 100 : x + x % 5; };
  checkEverywhere(R"(void main() {
      C(uint, 16, 24) m; coopMatLoad(m, inputs, 0, 24, ROWS);
      C(uint, 16, 24) before = m;
      for (int i = 0; i < m.length(); ++i) {
        if (m[i] % 3 == 0) { m[i] *= 100; continue; }
        for (uint n = m[i] % 5; n != 0; --n) m[i] += 1;
      }
      coopMatStore(m, results, 0, 24, ROWS);
      coopMatStore(before, results, 384, 24, ROWS);
    })",
                  countFrom(0, 384), tabulate([&](uint32_t i) { return i < 384 ? updated(i) : i - 384; }, 768));
}

TEST_CASE("subgroups that load one transposed tile of shared memory in turn see each change to it") {
  // Subgroups 0 and 1 read one tile, and 2 the other. In the second trip, only one word of the first tile is new.
  const auto loaded = [](uint32_t i) {
    const uint32_t word = i / 64 % 3 / 2 * 64 + i % 8 * 8 + i / 8 % 8;
    return i >= 3 * 64 && word == 9 ? 1000 : word;
  };
  checkEverywhere(R"(shared uint tiles[128];
    void main() {
      for (uint i = gl_LocalInvocationIndex; i < 128; i += gl_WorkGroupSize.x) tiles[i] = inputs[i];
      for (uint trip = 0; trip < inputs[2]; ++trip) {
        barrier();
        C(uint, 8, 8) m; coopMatLoad(m, tiles, gl_SubgroupID / 2 * 64, 8, COLUMNS);
        coopMatStore(m, results, (trip * 3 + gl_SubgroupID) * 64, 8, ROWS);
        barrier();
        if (gl_LocalInvocationIndex == 0) tiles[9] = 1000;
      }
    })",
                  countFrom(0, 128), tabulate(loaded, 6 * 64), 3);
}

TEST_CASE("a constant matrix whose size is specialized has constant elements") {
  checkEverywhere(R"(layout(constant_id = 0) const int kSide = 8;
    const C(uint, kSide, kSide) kThrees = C(uint, kSide, kSide)(3);
    void main() { results[64] = kThrees[0]; coopMatStore(kThrees * kThrees, results, 0, 8, ROWS); })",
                  {}, tabulate([](uint32_t i) { return i < 64 ? 9 : 3; }, 65));
}

TEST_CASE("matrices that trade places in a loop keep their values") {
  // Five trips of (x, y, z) = (y, x, x + z), from (i, i + 64, 1).
  const auto after = [](uint32_t i) { return i < 64 ? i + 64 : i < 128 ? i - 64 : 5 * (i - 128) + 129; };
  checkEverywhere(R"(void main() {
      C(uint, 8, 8) x, y, z = C(uint, 8, 8)(1);
      coopMatLoad(x, inputs, 0, 8, ROWS); coopMatLoad(y, inputs, 64, 8, ROWS);
      for (uint n = 0; n < inputs[5]; ++n) { C(uint, 8, 8) t = x; x = y; y = t; z = t + z; }
      coopMatStore(x, results, 0, 8, ROWS); coopMatStore(y, results, 64, 8, ROWS); coopMatStore(z, results, 128, 8, ROWS);
    })",
                  countFrom(0, 128), tabulate(after, 192));
}

TEST_CASE("an array of matrices takes run-time indices, and starts as zeros") {
  // Element n gets the product of ones and twos added n times, and then 7 more. The last one is replaced by the second.
  const auto after = [](uint32_t i) { return std::array<uint32_t, 6>{7, 23, 39, 55, 71, 23}[i / 64]; };
  checkEverywhere(R"(void main() {
      C(uint, 8, 8) sums[6];
      for (uint n = 0; n < inputs[6]; ++n) {
        for (uint k = 0; k < n; ++k) sums[n] = coopMatMulAdd(A(uint8_t, 8, 8)(1), B(uint8_t, 8, 8)(inputs[2]), sums[n]);
        for (int i = 0; i < sums[n].length(); ++i) sums[n][i] += 7;
      }
      C(uint, 8, 8) second = sums[inputs[1]];
      sums[inputs[1]] = sums[inputs[0]];
      sums[inputs[5]] = second;
      sums[inputs[1]] = second;
      for (uint n = 0; n < inputs[6]; ++n) coopMatStore(sums[n], results, 64 * n, 8, ROWS);
    })",
                  countFrom(0, 8), tabulate(after, 384));
}

TEST_CASE("each subgroup keeps its matrices across barriers") {
  // Each of three subgroups adds up the tiles of the two others.
  const auto after = [](uint32_t i) { return 3 * (i % 64) + 192 - i; };
  checkEverywhere(R"(shared uint tiles[192];
    void main() {
      C(uint, 8, 8) passed, sum = C(uint, 8, 8)(0);
      coopMatLoad(passed, inputs, 64 * gl_SubgroupID, 8, ROWS);
      for (uint n = 0; n < inputs[2]; ++n) {
        coopMatStore(passed, tiles, 64 * gl_SubgroupID, 8, COLUMNS);
        barrier();
        coopMatLoad(passed, tiles, 64 * ((gl_SubgroupID + 1) % 3), 8, COLUMNS);
        barrier();
        sum += passed;
      }
      coopMatStore(sum, results, gl_LocalInvocationIndex / gl_SubgroupSize * 64, 8, ROWS);
    })",
                  countFrom(0, 192), tabulate(after, 192), 3);
}

TEST_CASE("elements outside a buffer load as zero, and are not stored") {
  Words expected(kResults);
  for (uint32_t i = 0; i < 20; ++i) {
    expected[i] = i + 1;
    expected[64 + i % 8 * 8 + i / 8] = i + 1;
  }
  std::fill(expected.end() - 12, expected.end(), 9);
  checkEverywhere(R"(void main() {
      C(uint, 8, 8) m;
      coopMatLoad(m, inputs, 0, 8, ROWS); coopMatStore(m, results, 0, 8, ROWS);
      coopMatLoad(m, inputs, 0, inputs[7], COLUMNS); coopMatStore(m, results, 64, 8, ROWS);
      coopMatStore(C(uint, 8, 8)(9), results, 4084, 8, ROWS);
      coopMatStore(m, results, 100000000, 1000000, COLUMNS);
    })",
                  countFrom(1, 20), expected);
}

TEST_CASE("a factor keeps what it was loaded with, where memory ends or is written before the product") {
  // The memory holds 20 ones, so the rows of the factor add up to 8, 8 and 4, and then to 0.
  const auto sum = [](uint32_t i) { return kF32.encode(i < 16 ? 8 : i < 24 ? 4 : 0); };
  checkEverywhere(R"(void main() {
      A(float, 8, 8) partial, overwritten;
      coopMatLoad(partial, inputs, 0, 8, ROWS);
      coopMatStore(coopMatMulAdd(partial, B(float, 8, 8)(1), C(float, 8, 8)(0)), results, 0, 8, ROWS);
      coopMatLoad(overwritten, results, 0, 8, ROWS);
      coopMatStore(C(float, 8, 8)(3), results, 0, 8, ROWS);
      coopMatStore(coopMatMulAdd(overwritten, B(float, 8, 8)(0.125), C(float, 8, 8)(0)), results, 0, 8, ROWS);
    })",
                  Words(20, kF32.encode(1)), tabulate(sum, 64));
}

TEST_CASE("a reduction combines rows, columns, all or squares, from the first element to the last") {
  constexpr uint32_t kRows = 16;
  constexpr uint32_t kColumns = 48;
  const auto fold = [](uint32_t count, auto element) {
    uint32_t total = element(0);
    for (uint32_t i = 1; i < count; ++i) total = total * 3 + element(i);
    return total;
  };
  const auto row = [&](uint32_t r) { return fold(kColumns, [&](uint32_t i) { return r * kColumns + i; }); };
  Words expected;
  for (uint32_t i = 0; i < kRows * 8; ++i) expected.push_back(row(i / 8));
  for (uint32_t i = 0; i < 8 * kColumns; ++i)
    expected.push_back(fold(kRows, [&](uint32_t r) { return r * kColumns + i % kColumns; }));
  expected.insert(expected.end(), 64, fold(kRows, row));
  for (uint32_t i = 0; i < 8 * 24; ++i) {
    expected.push_back(fold(4, [&](uint32_t k) { return (i / 24 * 2 + k / 2) * kColumns + i % 24 * 2 + k % 2; }));
  }
  checkEverywhere(R"(uint mixed(const in uint x, const in uint y) { return x * 3 + y; }
    void main() {
      C(uint, 16, 48) m; coopMatLoad(m, inputs, 0, 48, ROWS);
      C(uint, 16, 8) rows; C(uint, 8, 48) columns; C(uint, 8, 8) whole; C(uint, 8, 24) squares;
      coopMatReduceNV(rows, m, gl_CooperativeMatrixReduceRowNV, mixed);
      coopMatReduceNV(columns, m, gl_CooperativeMatrixReduceColumnNV, mixed);
      coopMatReduceNV(whole, m, gl_CooperativeMatrixReduceRowAndColumnNV, mixed);
      coopMatReduceNV(squares, m, gl_CooperativeMatrixReduce2x2NV, mixed);
      coopMatStore(rows, results, 0, 8, ROWS); coopMatStore(columns, results, 128, 48, ROWS);
      coopMatStore(whole, results, 512, 8, ROWS); coopMatStore(squares, results, 576, 24, ROWS);
    })",
                  countFrom(0, kRows * kColumns), expected);
}

TEST_CASE("a function of each element gets its row and column, and the result can be converted and transposed") {
  const auto transposed = [](uint32_t i) {
    const uint32_t row = i % 8;
    const uint32_t column = i / 8;
    return std::bit_cast<uint32_t>(static_cast<float>(100 * row + column + 3 * (row * 24 + column) + 5) / 2);
  };
  checkEverywhere(
      R"(uint f(const in uint row, const in uint column, const in uint x, const in uint y, const in uint z) {
      return 100 * row + column + x + y + z;
    }
    void main() {
      C(uint, 8, 24) m; coopMatLoad(m, inputs, 0, 24, ROWS);
      coopMatPerElementNV(m, m, f, m * 2u, inputs[5]);
      B(float, 24, 8) b; coopMatTransposeNV(b, C(float16_t, 8, 24)(m) * 0.5hf);
      coopMatStore(b, results, 0, 8, ROWS);
    })",
      countFrom(0, 192), tabulate(transposed, 192));
}

TEST_CASE("bfloat16 rounds once to the nearest, from floats of any width and from integers") {
  const Words floats{0x3F808000, 0x3F818000, 0x3F808001, 0x7F7FFFFF, 0x7F800001, 0x00018000, 0xBF80FFFF, 0x01010001};
  checkEverywhere(R"(uint bits(bfloat16_t x) { return uint(bfloat16BitsToUintEXT(x)); }
    void main() {
      for (int i = 0; i < 7; ++i) results[i] = bits(bfloat16_t(uintBitsToFloat(inputs[i])));
      results[7] = bits(bfloat16_t(inputs[7]));
      results[8] = bits(bfloat16_t(double(uintBitsToFloat(inputs[0])) + 1e-12lf));
      results[9] = bits(bfloat16_t(-(int64_t(inputs[7] - 1) << 36) - 1l));
      bf16vec2 x = bf16vec2(uintBitsToFloat(inputs[1]), 3.0);
      results[10] = bits(dot(x, x));
      results[11] = uint(x.y);
    })",
                  floats, {0x3F80, 0x3F82, 0x3F81, 0x7F80, 0x7FC0, 0x0002, 0xBF81, 0x4B81, 0x3F81, 0xDD81, 0x4121, 3});
}

std::string readingError(const std::string& text) try {
  const shader::Spirv words = matrixShader(text, 32);
  compiler::readShader({.words = words}, {});
  return "accepted";
} catch (const ir::InputError& error) {
  return error.what();
}

TEST_CASE("a matrix past a limit is refused when the shader is read") {
  const auto check = [](const std::string& type, const std::string& count, const std::string& expected) {
    const std::string message = readingError(fmt::format(
        "void main() {{ {0} m[{1}]; m[inputs[0]] = {0}(1); coopMatStore(m[inputs[1]], results, 0, 8, ROWS); }}", type,
        count));
    CHECK_MESSAGE(message.find(expected) != std::string::npos, message);
  };
  check("C(float, 1024, 1024)", "8", "accepted");
  check("C(float, 1024, 1024)", "300", "the limit is 1024");
  check("C(float, 1032, 8)", "2", "over the limit of 1024");
  check("C(float, 12, 8)", "2", "multiple of 8");
  check("coopmat<float, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseA>", "2", "scope");
}

TEST_CASE("the code for matrices does not grow with their size") {
  const auto linesFor = [](unsigned size) {
    const shader::Spirv words = matrixShader(fmt::format(R"(void main() {{
        A(float16_t, {0}, {0}) a; B(float16_t, {0}, {0}) b; C(float, {0}, {0}) c;
        coopMatLoad(a, inputs, 0, {0}, ROWS); coopMatLoad(b, inputs, 0, {0}, COLUMNS);
        coopMatStore(coopMatMulAdd(a, b, c) * 3.0, results, 0, {0}, ROWS);
      }})",
                                                         size),
                                             32);
    size_t lines = 0;
    compiler::Options options{.hotThreshold = HUGE_VAL, .traced = "wide"};
    options.trace = [&](std::string_view, const std::string& text) { lines = std::ranges::count(text, '\n'); };
    compiler::compileCompute({.words = words}, bufferLayout(2), options);
    return lines;
  };
  CHECK(linesFor(1024) <= linesFor(64) + 10);
}

TEST_CASE("checking mode reports a matrix that passes the end of its memory, or that nothing has written") {
  const auto reportsOf = [](const std::string& body) {
    const shader::Spirv words =
        matrixShader("shared uint tile[64]; void main() { C(float16_t, 8, 16) m; " + body + "}", 32);
    std::string reports;
    const auto keep = [&](const std::string& report) { reports += report; };
    compiler::Options options{.hotThreshold = HUGE_VAL};
    options.monitor = std::make_shared<compiler::Monitor>(compiler::Monitor::Settings{true, 0, keep});
    Words memory(64);
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), options), {memory, memory}, 1);
    return reports;
  };
  const auto check = [&](const std::string& body, const std::string& expected) {
    const std::string reports = reportsOf(body);
    CHECK_MESSAGE(reports.find(expected) != std::string::npos, reports);
  };
  CHECK(reportsOf("coopMatLoad(m, inputs, 0, 8, ROWS); coopMatStore(m, tile, 0, 4, COLUMNS); barrier();"
                  "coopMatLoad(m, tile, 0, 8, ROWS); coopMatStore(m, results, 0, 4, COLUMNS);") == "");
  check("coopMatLoad(m, inputs, 4, 8, ROWS);", "a load of 4 bytes at offset 256 passes the 256 bytes of the buffer");
  check("coopMatStore(m, results, 0, 8, COLUMNS);", "out of bounds: a store");
  check("coopMatLoad(m, tile, 0, 8, ROWS);", "uninitialized read");
  check("m[inputs[0] + 4] = float16_t(1);", "uses index 4 of an array of 4");
}

}  // namespace
}  // namespace lanewise::test
