// Kernels that are compiled for the values of their parameter words give what the general kernel does.
#include <doctest/doctest.h>

#include "command/shader/source.h"
#include "jit/compiler/kernel_cache.h"
#include "jit/compiler/monitor.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

constexpr const char* kShader = R"(#version 450
  layout(local_size_x = 8) in;
  layout(push_constant) uniform Push { uint columns; uint step; float unused; };
  layout(binding = 0) buffer Out { uint results[8]; float copy; };
  layout(binding = 1) uniform Sizes { uint divisor; };
  void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = (i * columns + step) / divisor;
    copy = unused;
  })";

struct Speculating {
  Speculating() {
    options.traced = "facts";
    options.trace = [this](std::string_view, const std::string& text) { versions.push_back(text); };
  }
  void compile() { kernel = compiler::compileCompute({.words = words}, bufferLayout(2), options); }
  void run(uint32_t columns, uint32_t step, uint32_t divisor = 3) const {
    std::array<uint32_t, 9> results{};
    dispatch(kernel, {results, {&divisor, 1}}, 1, std::array{columns, step, 0x3F80'0000U});
    for (uint32_t i = 0; i < 8; ++i) CHECK(results[i] == (i * columns + step) / divisor);
  }
  bool lastReliesOn(const std::string& fact) const { return versions.back().find(fact + "\n") != std::string::npos; }

  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, kShader);
  compiler::Options options{.hotThreshold = 1e-12, .speculates = compiler::Speculates::WhenHot};
  compiler::Kernel kernel;
  std::vector<std::string> versions;
};

TEST_CASE_FIXTURE(Speculating, "after one dispatch, a round size is taken as a multiple and others as constants") {
  compile();
  run(4096, 1);
  REQUIRE(versions.size() == 1);
  CHECK(lastReliesOn("at 0 of the push constants is a multiple of 256"));
  CHECK(lastReliesOn("at 4 of the push constants is 1"));
  CHECK(lastReliesOn("in set 0 is 3"));
  CHECK(versions[0].find("at 8 of") == std::string::npos);
  run(2816, 1);
  CHECK(versions.size() == 1);
}

TEST_CASE_FIXTURE(Speculating, "a dispatch that breaks a fact gives the right result, and weakens that fact alone") {
  compile();
  run(4096, 1);
  run(4096, 1, 7);
  REQUIRE(versions.size() == 2);
  CHECK(lastReliesOn("at 4 of the push constants is 1"));
  CHECK(versions[1].find("in set 0") == std::string::npos);
  run(48, 1, 5);
  CHECK(lastReliesOn("at 0 of the push constants is a multiple of 16"));
}

TEST_CASE_FIXTURE(Speculating, "a version that runs for long gets a stronger one, once its dispatches are many") {
  compile();
  for (int i = 0; i < 100; ++i) run(4096, 1);
  REQUIRE(versions.size() == 2);
  CHECK(lastReliesOn("at 0 of the push constants is 4096"));
  run(2816, 1);
  CHECK(versions.size() == 2);
}

TEST_CASE_FIXTURE(Speculating, "values that keep breaking the facts lead to the general kernel in a few rounds") {
  options.hotThreshold = 0;
  options.speculates = compiler::Speculates::Eagerly;
  compile();
  for (uint32_t columns = 1 << 12; columns != 0; columns /= 2) run(columns, 0);
  for (uint32_t step = 1; step < 4; ++step) run(5, step, step);
  CHECK(versions.size() == 5);
  CHECK(lastReliesOn("nothing"));
}

TEST_CASE_FIXTURE(Speculating, "where LLVM is asked for from the start, it compiles the general kernel") {
  options.hotThreshold = 0;
  compile();
  CHECK(kernel.isOptimized());
  run(4096, 1);
  CHECK(versions.empty());
}

TEST_CASE_FIXTURE(Speculating, "a word past the end of its buffer is taken as 0, as the shader would read it") {
  options.speculates = compiler::Speculates::Eagerly;
  compile();
  std::array<uint32_t, 9> results{};
  dispatch(kernel, {results, {}}, 1, std::array{1U, 1U});
  CHECK(lastReliesOn("in set 0 is 0"));
}

TEST_CASE_FIXTURE(Speculating, "a cache gives every version back, and other values still run") {
  options.traced = "cache";
  options.caches = {std::make_shared<compiler::MemoryCache>()};
  compile();
  run(4096, 1);
  run(4096, 2);
  versions.clear();
  compile();
  REQUIRE(versions.size() == 2);
  run(512, 1);
  REQUIRE(versions.size() == 2);
  for (const std::string& origin : versions) CHECK(origin.starts_with("main: from a cache"));
  run(3, 1);
  CHECK(versions.back().starts_with("main: compiled"));
}

TEST_CASE_FIXTURE(Speculating, "the timeout stops a loop that the facts have made endless") {
  options.speculates = compiler::Speculates::Eagerly;
  options.monitor = std::make_shared<compiler::Monitor>(compiler::Monitor::Settings{.timeout = 0.01});
  const shader::Spirv endless = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(push_constant) uniform Push { uint step; };
    layout(binding = 0) buffer Out { uint sum; };
    void main() { for (uint i = 0; i < 10; i += step) ++sum; })");
  std::array<uint32_t, 1> sum{};
  kernel = compiler::compileCompute({.words = endless}, bufferLayout(1), options);
  CHECK_THROWS_AS(dispatch(kernel, {sum}, 1, std::array{0U}), compiler::ShaderTimeout);
  CHECK(lastReliesOn("is 0"));
}

}  // namespace
}  // namespace lanewise::test
