// Whole shaders, in circumstances that the random programs do not make.
#include <doctest/doctest.h>
#include <pthread.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <thread>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

TEST_CASE("what is read before a barrier stays as it was, even from a read-only binding of a buffer that is written") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(local_size_x = 128) in;
    layout(binding = 0) readonly buffer Source { uint source[]; };
    layout(binding = 1) writeonly buffer Target { uint target[]; };
    void main() {
      uint x = source[gl_LocalInvocationIndex];
      memoryBarrierBuffer();
      barrier();
      target[127 - gl_LocalInvocationIndex] = x;
    })");
  std::vector<uint32_t> reversed(128);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  for (const compiler::Options& options : targets({16})) {
    std::vector<uint32_t> data(reversed.rbegin(), reversed.rend());
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), options), {data, data}, 1);
    CHECK(data == reversed);
  }
}

TEST_CASE("what is written before a barrier is seen after it, even at the end of a read-only binding") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(local_size_x = 8) in;
    layout(binding = 0) readonly buffer Source { uint source[]; };
    layout(binding = 1) writeonly buffer Target { uint target[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      target[i + 8] = source[i] + 100;
      memoryBarrierBuffer();
      barrier();
      target[i] = source[i + 8] + source[i + 16];
    })");
  for (const compiler::Options& options : targets({8})) {
    std::vector<uint32_t> data(16, 1);
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), options), {data, data}, 1);
    CHECK(data == std::vector<uint32_t>(16, 101));
  }
}

TEST_CASE("vectors that pass through shared memory as halves keep their order, and are zero past the buffer's end") {
  const std::string text = R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 32) in;
    layout(binding = 0) readonly buffer Source { vec4 source[]; };
    layout(binding = 1) buffer Target { float target[]; };
    shared f16vec4 tile[4][9];
    void main() {
      uint i = gl_LocalInvocationIndex;
      tile[i / 8][i % 8] = f16vec4(source[i / 8 * 16 + i % 8]);
      barrier();
      for (uint j = i; j < 128; j += 32) target[j] = tile[j / 32][j / 4 % 8][j % 4];
    })";
  std::vector<uint32_t> source(3 * 64 + 21), expected(128);
  for (uint32_t i = 0; i < source.size(); ++i) {
    source[i] = std::bit_cast<uint32_t>(static_cast<float>(i));
    if (i % 64 < 32) expected[i / 64 * 32 + i % 64] = source[i];
  }
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, text);
  for (const compiler::Options& options : targets({8, 32})) {
    std::vector<uint32_t> target(128, 1);
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(2), options), {source, target}, 1);
    CHECK_MESSAGE(target == expected, describe(options));
  }
}

TEST_CASE("a long private array reads as zero wherever the invocation has not written it") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(local_size_x = 128) in;
    layout(binding = 0) buffer B { uvec4 v[]; };
    void main() {
      uint a[1000];
      uvec4 x = v[gl_GlobalInvocationID.x];
      if (x.x % 3 != 0) a[x.x] = x.y + 1;
      barrier();
      for (uint i = 0; i < x.y % 4; ++i) a[x.y + i] += 7;
      v[gl_GlobalInvocationID.x] = uvec4(a[x.x], a[x.y], a[x.z], a[999]);
    })");
  // The first workgroup leaves the scratch memory dirty for those that reach less far.
  std::mt19937 random(1);
  std::vector<uint32_t> input, expected;
  for (uint32_t invocation = 0; invocation < 4 * 128; ++invocation) {
    const uint32_t reach = 1000 >> invocation / 128 * 2;
    const uint32_t x = random() % reach, y = random() % reach, z = random() % 1000;
    std::array<uint32_t, 1000> a{};
    if (x % 3 != 0) a[x] = y + 1;
    for (uint32_t i = 0; i < y % 4; ++i) a[std::min(y + i, 999U)] += 7;
    input.insert(input.end(), {x, y, z, 0});
    expected.insert(expected.end(), {a[x], a[y], a[z], a[999]});
  }
  for (const compiler::Options& options : targets({8, 64})) {
    INFO(describe(options));
    std::vector<uint32_t> data = input;
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(1), options), {data}, 4);
    CHECK(data == expected);
  }
}

TEST_CASE("a multiply-add rounds once, even where a sum of doubles lies halfway between two floats") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer B { vec4 v[]; };
    void main() {
      // Each lane takes a turn of its own, so that the loop stays.
      uint i = gl_GlobalInvocationID.x;
      for (uint turn = 0; turn < v.length(); ++turn) {
        if (turn == i) v[i].w = fma(v[i].x, v[i].y, v[i].z);
      }
    })");
  // 4097 * 4097 and 4097 * 4099 are odd and just above 2^24, so the addend, which a double loses, breaks the tie. In
  // the second batch the tie is between denormals, and a double loses the end of the product. The third has no tie.
  std::vector<uint32_t> input, expected;
  for (unsigned i = 0; i < 24; ++i) {
    const auto pick = [&](unsigned bit, float a, float b) { return (i & bit) != 0 ? a : b; };
    const std::array<std::array<float, 3>, 3> batches{
        {{pick(1, -4097, 4097), pick(2, 4099, 4097), pick(4, -1e-30F, 1e-30F)},
         {pick(1, -0x1.000002p-75F, 0x1.000002p-75F), 0x1.fffffcp-76F, pick(2, 0x1.000004p-127F, 0x1.00000cp-127F)},
         {0.1F * static_cast<float>(i), 0.7F, -1.3F}}};
    const auto [x, y, z] = batches[i / 8];
    for (const float value : {x, y, z, 0.F}) input.push_back(std::bit_cast<uint32_t>(value));
    for (const float value : {x, y, z, std::fma(x, y, z)}) expected.push_back(std::bit_cast<uint32_t>(value));
  }
  for (const compiler::Options& options : targets({8})) {
    INFO(describe(options));
    std::vector<uint32_t> data = input;
    dispatch(compiler::compileCompute({.words = words}, bufferLayout(1), options), {data}, 3);
    CHECK(data == expected);
  }
}

TEST_CASE("threads whose lanes all update one address lose no update") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    #extension GL_EXT_shader_atomic_float : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { uint count, token, passed; float sum; };
    void main() {
      if (gl_LocalInvocationIndex % 4 == 1) return;
      for (uint seen = 0, assumed = 1; seen != assumed; seen = atomicCompSwap(count, assumed, assumed + 1)) assumed = seen;
      atomicAdd(passed, atomicExchange(token, 3));
      atomicAdd(sum, 1.0);
    })");
  constexpr uint32_t kGroups = 200, kUpdates = 2 * kGroups * 48;
  for (const compiler::Options& options : targets({16, 64})) {
    INFO(describe(options));
    const compiler::Kernel kernel = compiler::compileCompute({.words = words}, bufferLayout(1), options);
    std::array<uint32_t, 4> data{};
    {
      const std::jthread other([&] { dispatch(kernel, {data}, kGroups); });
      dispatch(kernel, {data}, kGroups);
    }
    CHECK(data == std::array{kUpdates, 3U, 3 * (kUpdates - 1), std::bit_cast<uint32_t>(float{kUpdates})});
  }
}

TEST_CASE("a long or a deep shader compiles on a thread with a small stack") {
  std::string body;
  SUBCASE("a chain of operations") {
    body = "bool all = true, one;";
    for (int i = 0; i < 2000; ++i) body += "one = x != " + std::to_string(3 * i) + "u; all = all && one;";
    body += "if (all) x = 77;";
  }
  SUBCASE("nested branches") {
    constexpr int kDepth = 1000;
    for (int i = 0; i < kDepth; ++i) body += "if (x != 0u) { x = x * x;";
    body += "x = 77;" + std::string(kDepth, '}');
  }
  shader::Spirv words = shader::compileGlsl(
      shader::Stage::Compute, "#version 450\nlayout(binding = 0) buffer B { uint x; }; void main() {" + body + "}");

  const auto compileAndRun = [](void* module) -> void* {
    std::array<uint32_t, 1> x{1};
    dispatch(compiler::compileCompute({.words = *static_cast<shader::Spirv*>(module)}, bufferLayout(1), {}), {x}, 1);
    CHECK(x[0] == 77);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, compileAndRun, &words) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace lanewise::test
