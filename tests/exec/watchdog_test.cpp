#include "runtime/exec/watchdog.h"

#include <doctest/doctest.h>

#include <atomic>
#include <cmath>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::exec {
namespace {

TEST_CASE("the watchdog names a shader that does not come back, once, in any tier") {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(binding = 0) buffer B { uint go; };
    void main() { while (atomicOr(go, 0) == 0) {} })");
  for (const compiler::Options& options : test::targets({8})) {
    const compiler::Kernel kernel =
        compiler::compileCompute({.words = words, .name = "waiter"}, test::bufferLayout(1), options);
    std::array<uint32_t, 1> go{};
    std::vector<std::string> notices;
    {
      // The shader ends only because it is noticed.
      const Watchdog watchdog(std::chrono::milliseconds(30), [&](const std::string& description) {
        notices.push_back(description);
        std::atomic_ref<uint32_t>(go[0]).store(1);
      });
      test::dispatch(kernel, {go}, 1);
    }
    CHECK(notices == std::vector<std::string>{"compute shader \"waiter\""});
  }
}

}  // namespace
}  // namespace lanewise::exec
