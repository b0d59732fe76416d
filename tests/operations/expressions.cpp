#include "tests/operations/expressions.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

constexpr size_t kGroupSize = 64;

constexpr std::string_view kHeader = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Operands { uint64_t operands[]; };
layout(binding = 1) buffer Results { uint64_t results[]; };
void main() {
  uint row = gl_GlobalInvocationID.x;
  uint64_t a = operands[3 * row], b = operands[3 * row + 1], c = operands[3 * row + 2];
)";

template <typename T>
std::span<uint32_t> wordsOf(std::vector<T>& values) {
  return {reinterpret_cast<uint32_t*>(values.data()), values.size() * sizeof(T) / sizeof(uint32_t)};
}

bool agree(uint64_t x, uint64_t y) {
  return x == y || (std::isnan(std::bit_cast<double>(x)) && std::isnan(std::bit_cast<double>(y)));
}

}  // namespace

Results evaluate(const Expressions& shader, std::vector<Row> rows) {
  const size_t count = rows.size();
  rows.resize((count + kGroupSize - 1) / kGroupSize * kGroupSize);
  std::string text = std::string(kHeader) + shader.prologue;
  for (size_t i = 0; i < shader.expressions.size(); ++i) {
    text += fmt::format("\n  results[{} + row] = {};", i * rows.size(), shader.expressions[i]);
  }
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, text + "\n}\n");

  Results results;
  for (const compiler::Options& options : targets({shader.subgroupSize})) {
    std::vector<uint64_t> flat(shader.expressions.size() * rows.size());
    const auto kernel =
        compiler::compileCompute({.words = words, .subgroupSize = shader.subgroupSize}, bufferLayout(2), options);
    dispatch(kernel, {wordsOf(rows), wordsOf(flat)}, rows.size() / kGroupSize);
    for (size_t i = 0; i < shader.expressions.size(); ++i) {
      const std::span<const uint64_t> got = std::span(flat).subspan(i * rows.size(), count);
      if (results.size() == i) results.emplace_back(got.begin(), got.end());
      CHECK_MESSAGE(std::ranges::equal(got, results[i], agree), shader.expressions[i], " differs on ",
                    describe(options));
    }
  }
  return results;
}

std::vector<Row> allPairs(const std::vector<uint64_t>& values) {
  std::vector<Row> rows;
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = 0; j < values.size(); ++j) {
      rows.push_back({values[i], values[j], values[(3 * i + j) % values.size()]});
    }
  }
  return rows;
}

}  // namespace lanewise::test
