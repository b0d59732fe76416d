#include "tests/compiler/random_program.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/environment.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

/// Returns the kernel of the last way.
compiler::Kernel check(uint32_t seed, std::span<const compiler::Options> ways) {
  const RandomProgram program = makeRandomProgram(seed);
  std::vector<uint32_t> input(301);
  std::ranges::generate(input, std::mt19937(seed));
  std::vector<uint32_t> expected(program.outputWords);
  program.evaluate(input, expected);

  INFO("seed ", seed, ":\n", program.glsl);
  shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, program.glsl);
  // glslang keeps every variable in memory. The optimizer makes phis, and moves values across constructs.
  if (seed % 2 == 1)
    words = shader::optimize(words, {"--merge-return", "--inline-entry-points-exhaustive", "--eliminate-dead-functions",
                                     "--private-to-local", "--ssa-rewrite", "--merge-blocks"});
  compiler::Kernel kernel;
  for (const compiler::Options& options : ways) {
    INFO(describe(options));
    std::vector<uint32_t> output(program.outputWords);
    kernel = compiler::compileCompute({.words = words}, bufferLayout(2), options);
    dispatch(kernel, {input, output}, program.groups);
    const size_t firstDifference = std::ranges::mismatch(output, expected).in1 - output.begin();
    CHECK(firstDifference == output.size());
  }
  return kernel;
}

TEST_CASE("random programs match their evaluator at every width, on every instruction set") {
  for (uint32_t seed = 0; seed < 12; ++seed) check(seed, targets());
}

TEST_CASE("random programs match in the quick compiler's code") {
  std::vector<compiler::Options> ways = targets();
  std::erase_if(ways, [](const compiler::Options& options) { return options.hotThreshold == 0 || options.interprets; });
  const uint32_t first = setting("FIRST_SEED", 1000);
  for (uint32_t seed = first; seed < first + setting("SEEDS", 60); ++seed) check(seed, ways);
}

TEST_CASE("random programs match when their machine code is cut into regions") {
  const std::vector<compiler::Options> ways = targets();
  bool wasCut = false;
  const uint32_t first = setting("FIRST_SEED", 2000);
  for (uint32_t seed = first; seed < first + setting("SEEDS", 30); ++seed) {
    compiler::Options options = ways[seed % ways.size()];
    options.hotThreshold = 0;
    options.regionInstructions = 20U << seed % 5;
    wasCut |= check(seed, {&options, 1}).frameBytes != 0;
  }
  CHECK(wasCut);
}

TEST_CASE("random programs match when LLVM's code runs in strips") {
  const uint32_t first = setting("FIRST_SEED", 3000);
  for (uint32_t seed = first; seed < first + setting("SEEDS", 24); ++seed) {
    target::Target level = target::levels()[std::min(seed / 2 % 2, target::host().level)];
    level.strips = target::Target::Strips::All;
    const compiler::Options options{
        .target = &level, .width = 8 * level.lanes, .verify = true, .regionInstructions = seed % 3 == 0 ? 100U : 4000};
    check(seed, {&options, 1});
  }
}

TEST_CASE("random programs compile for the newest level, whatever this CPU has") {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    const compiler::Options options{.target = &target::levels().back(), .width = 16U << seed % 3, .verify = true};
    const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, makeRandomProgram(seed).glsl);
    CHECK(compiler::compileCompute({.words = words}, bufferLayout(2), options).width == options.width);
  }
}

// For a longer run: FIRST_SEED=1000 SEEDS=5000 build/tests/bin/test_compiler -tc='many*'
// WAY=baseline or WAY=interpreted keeps to the ways whose description has that text.
TEST_CASE("many more random programs match, each compiled in one way") {
  std::vector<compiler::Options> ways = targets();
  if (const char* wanted = std::getenv("WAY"))
    std::erase_if(ways, [&](const compiler::Options& way) { return describe(way).find(wanted) == std::string::npos; });
  REQUIRE(!ways.empty());
  const uint32_t first = setting("FIRST_SEED", 100);
  for (uint32_t seed = first; seed < first + setting("SEEDS", 150); ++seed)
    check(seed, {&ways[seed / 2 % ways.size()], 1});
}

}  // namespace
}  // namespace lanewise::test
