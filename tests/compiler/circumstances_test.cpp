// Whole shaders, in circumstances that the random programs do not make.
#include <doctest/doctest.h>
#include <pthread.h>

#include <numeric>

#include "tests/support/compute.h"
#include "tests/support/targets.h"
#include "tools/shader/source.h"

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
