// Chains of float functions give the same bits in every tier and on every instruction set. What each function should
// give is tested in tests/operations. Here they feed each other zeros, infinities, and NaNs of either sign.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/environment.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kInvocations = 256;
constexpr uint32_t kInputs = 3;
constexpr uint32_t kSteps = 12;

// clang-format off
constexpr const char* kFormulas[] = {
    "{0} + {1}", "{0} - {1}", "{0} * {1}", "{0} / {1}", "{0} * {1} + {2}", "{0} - {1} * {2}", "fma({0}, {1}, {2})", "-{0}",
    "abs({0})", "sign({0})", "floor({0})", "ceil({0})", "trunc({0})", "round({0})", "fract({0})", "mod({0}, {1})",
    "min({0}, {1})", "max({0}, {1})", "clamp({0}, {1}, {2})", "clamp({0}, -1.0, 1.0)", "mix({0}, {1}, {2})",
    "step({0}, {1})", "smoothstep({0}, {1}, {2})", "sqrt({0})", "inversesqrt({0})", "exp({0})", "exp2({0})", "log({0})",
    "log2({0})", "pow({0}, {1})", "pow({0}, 3.0)", "sin({0})", "cos({0})", "tan({0})", "asin({0})", "acos({0})",
    "atan({0})", "atan({0}, {1})", "sinh({0})", "cosh({0})", "tanh({0})", "asinh({0})", "acosh({0})", "atanh({0})",
    "ldexp({0}, int({1}))", "frexp({0}, exponent) + exponent", "modf({0}, whole) - whole", "float(int({0}))",
    "float(uint({0}))", "float(double({0}) * {1} + {2})", "float(float16_t({0}) * float16_t({1}))",
    "unpackHalf2x16(packHalf2x16(vec2({0}, {1}))).y", "unpackSnorm2x16(packSnorm2x16(vec2({0}, {1}))).x",
    "unpackUnorm4x8(packUnorm4x8(vec4({0}))).z", "{0} < {1} ? {2} : {0}", "(vec2({0}, {1}) / {2}).y",
    "length(vec2({0}, {1}))", "normalize(vec3({0}, {1}, {2})).x", "faceforward({0}, {1}, {2})",
    "refract({0}, {1}, {2})", "inverse(mat2({0}, {1}, {2}, 1.5))[0].y"};
// clang-format on

std::string programOf(std::mt19937& random) {
  std::string steps;
  for (uint32_t step = 0; step < kSteps; ++step) {
    // Mostly one of the latest values, so that chains are long.
    const auto operand = [&] {
      const uint32_t known = kInputs + step;
      return fmt::format("v[{}]", known - 1 - random() % (random() % 2 == 0 ? 2 : known));
    };
    const std::array operands{operand(), operand(), operand()};
    const char* formula = kFormulas[random() % std::size(kFormulas)];
    steps += fmt::format("results[i * {} + {}] = v[{}] = {};\n", kSteps, step, kInputs + step,
                         fmt::format(fmt::runtime(formula), operands[0], operands[1], operands[2]));
  }
  return fmt::format(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = {0}) in;
    layout(binding = 0) buffer In {{ float inputs[]; }};
    layout(binding = 1) buffer Out {{ float results[]; }};
    void main() {{
      uint i = gl_LocalInvocationIndex;
      float v[{1} + {2}], whole;
      int exponent;
      for (uint k = 0; k < {1}; ++k) v[k] = inputs[k * {0} + i];
      {3}}})",
                     kInvocations, kInputs, kSteps, steps);
}

uint32_t inputOf(std::mt19937& random) {
  constexpr float kEdges[] = {0, 1e-39F, 0.5F, 1, 2, 3e38F, INFINITY, NAN};
  const uint32_t sign = random() << 31;
  switch (random() % 4) {
    case 0: return sign | std::bit_cast<uint32_t>(kEdges[random() % std::size(kEdges)]);
    case 1: return random();
    default: return sign | std::bit_cast<uint32_t>(std::ldexp(static_cast<float>(random()), -30));
  }
}

/// NaNs may differ in their sign and payload, so they are made alike.
std::vector<uint32_t> resultsOf(const shader::Spirv& words, std::span<uint32_t> inputs, const compiler::Options& way) {
  std::vector<uint32_t> results(kInvocations * kSteps);
  dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), way), {inputs, results}, 1);
  std::ranges::replace_if(results, [](uint32_t bits) { return std::isnan(std::bit_cast<float>(bits)); }, ~0U);
  return results;
}

// For a longer run: SEEDS=5000 build/tests/bin/test_compiler -tc='random float*'
TEST_CASE("random float programs give the interpreter's bits on the baseline and on the other instruction sets") {
  const std::vector<compiler::Options> ways = targets({8, 16});
  const uint32_t first = setting("FIRST_SEED", 0);
  for (uint32_t seed = first; seed < first + setting("SEEDS", 40); ++seed) {
    std::mt19937 random(seed);
    const std::string glsl = programOf(random);
    std::vector<uint32_t> inputs(kInvocations * kInputs);
    std::ranges::generate(inputs, [&] { return inputOf(random); });
    const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, glsl);
    const std::vector<uint32_t> expected = resultsOf(words, inputs, ways.back());
    // The first way is the one that calls the C library for what it has no instruction for.
    for (const compiler::Options& way : {ways.front(), ways[1 + seed % (ways.size() - 2)]}) {
      const std::vector<uint32_t> results = resultsOf(words, inputs, way);
      const size_t difference = std::ranges::mismatch(results, expected).in1 - results.begin();
      INFO("seed ", seed, ", ", describe(way), ", step ", difference % kSteps, ":\n", glsl);
      CHECK(difference == results.size());
    }
  }
}

}  // namespace
}  // namespace lanewise::test
