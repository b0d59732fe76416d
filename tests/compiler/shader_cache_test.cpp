#include "jit/compiler/shader_cache.h"

#include <doctest/doctest.h>

#include "command/shader/source.h"
#include "jit/ir/text.h"
#include "jit/ir/verify.h"
#include "jit/stages/compute.h"
#include "tests/compiler/random_program.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

TEST_CASE("a shader from a cache is the one that was read, and leads to the same kernel") {
  const compiler::Options options{.caches = {std::make_shared<compiler::MemoryCache>()}};
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, makeRandomProgram(seed).glsl);
    const frontend::Source source{.words = words};
    const compiler::CachedShader cold(source, options);
    CHECK(cold.origin() == nullptr);
    const ir::Shader read = cold.get();
    const compiler::CachedShader warm(source, options);
    CHECK(warm.origin() == options.caches[0].get());
    const ir::Shader found = warm.get();
    ir::verify(found.function);
    CHECK(ir::print(found.function) == ir::print(read.function));
    const auto kernelOf = [&](const ir::Shader& shader) {
      return compiler::keyOf(stages::buildCompute(shader, bufferLayout(2), compiler::chooseWidth(shader, options)),
                             options);
    };
    CHECK(kernelOf(found) == kernelOf(read));
  }
}

TEST_CASE("a cached shader serves only the same module, read in the same way") {
  const compiler::Options options{.caches = {std::make_shared<compiler::MemoryCache>()}};
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, "#version 450\nvoid main() {}");
  const shader::Spirv other = shader::compileGlsl(shader::Stage::Compute, "#version 450\nvoid main() { int x = 1; }");
  for (const frontend::Source& source : {frontend::Source{.words = words},
                                         {.words = other},
                                         {.words = words, .entryPoint = "main"},
                                         {.words = words, .specialization = {{1, 2}}},
                                         {.words = words, .specialization = {{1, 3}}},
                                         {.words = words, .subgroupSize = 8},
                                         {.words = words, .viewIndexIsDeviceIndex = true},
                                         {.words = words, .name = "main"}}) {
    const compiler::CachedShader shader(source, options);
    CHECK(shader.origin() == nullptr);
    shader.get();
  }
}

}  // namespace
}  // namespace lanewise::test
