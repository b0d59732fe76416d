// Whatever a shader computes, it touches nothing but its buffers and its own memory.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "command/shader/source.h"
#include "tests/compiler/fenced_page.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

TEST_CASE("wild indices, divisors and shifts give the same bits everywhere, and no crash") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 64) in;
    layout(binding = 0) readonly buffer In { int wild[]; };
    layout(binding = 0) readonly buffer Vectors { ivec3 vectors[]; };
    layout(binding = 1) buffer Out { int results[64]; int counts[]; };
    layout(push_constant) uniform Push { int pushed[4]; };
    shared int tile[64];
    const int table[] = {1, 2, 3, 4, 5, 6, 7};
    void main() {
      uint i = gl_LocalInvocationIndex;
      int x = wild[i], y = wild[i + 64], all = wild[gl_WorkGroupID.x], own[5][3];
      own[x][y] = y;
      tile[i] = x;
      barrier();
      int sum = wild[x] + wild[all + i] + wild[all] + vectors[y].z + vectors[all - i].y + tile[y] + tile[all + i];
      sum += own[y][x] + table[x] + pushed[y] + ivec4(x, y, 1, 2)[x];
      sum += x / y + x % y + all / x + int(uint(x) / uint(y)) + int(int64_t(x) / y) + int8_t(x) / int8_t(y);
      sum += (x << y) + (x >> y) + bitfieldExtract(x, y, all) + int(intBitsToFloat(x));
      results[i] += sum;
      atomicAdd(counts[max(uint(x), 64) & ~(3 << 29)], 1);
      barrier();
      counts[max(uint(all), 1000) % (1 << 29) + i] = 1;
    })");
  const FencedPage input, output;
  std::mt19937 random(3);
  const std::array<uint32_t, 8> edges{0, 1, ~0U, 1U << 31, INT32_MAX, 1023, 1024, (1U << 30) - 1};
  std::ranges::generate(input.words(), [&] { return random() % 2 ? edges[random() % edges.size()] : random(); });

  std::vector<uint32_t> first;
  for (const compiler::Options& options : targets({8, 32})) {
    INFO(describe(options));
    std::ranges::fill(output.words(), 0);
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), options), {input.words(), output.words()}, 32);
    if (first.empty()) first.assign(output.words().begin(), output.words().end());
    CHECK(std::ranges::equal(first, output.words()));
  }
  CHECK(std::count(first.begin(), first.begin() + 64, 0) < 8);
}

TEST_CASE("a private array of 4 MiB for each invocation works") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer B { uint words[2]; };
    void main() {
      uint i = gl_LocalInvocationIndex, huge[1 << 20];
      huge[words[i]] = i + 5;
      words[i] = huge[words[1 - i] + 1] + 10 * huge[words[i]];
    })");
  std::array<uint32_t, 2> data{(1 << 20) - 1, (1 << 20) - 2};
  dispatch(compiler::compileCompute({.words = words}, bufferLayout(1), {}), {data}, 1);
  CHECK(data == std::array<uint32_t, 2>{55, 60});
}

}  // namespace
}  // namespace lanewise::test
