#include "lanewise/compute.h"

#include <doctest/doctest.h>

#include <thread>

#include "command/shader/source.h"

namespace lanewise {
namespace {

using Words = std::vector<uint32_t>;
using doctest::Contains;

ComputeShader compile(const std::string& glsl, const ShaderOptions& options = {}) {
  return ComputeShader(shader::compileGlsl(shader::Stage::Compute, "#version 450\n" + glsl), options);
}

const std::string kIncrement = R"(
  layout(local_size_x = 64) in;
  layout(binding = 3) buffer Data { uint data[]; };
  void main() { data[gl_GlobalInvocationID.x] += 1; })";

TEST_CASE("an embedded shader gets its buffers by set and binding, its push constants and its specialization") {
  const ComputeShader shader = compile(R"(
    layout(local_size_x = 2) in;
    layout(constant_id = 4) const uint scale = 1;
    layout(push_constant) uniform Push { uint offset; };
    layout(set = 2, binding = 7) uniform Input { uvec4 source; };
    layout(set = 0, binding = 7) buffer Output { uint target[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x + 2 * gl_WorkGroupID.z;
      target[i] = source[i] * scale + offset;
    })",
                                       {.specialization = {{4, 10}}});
  const Words source{1, 2, 3, 4};
  const Words offset{5};
  Words target(4);
  Runtime().dispatch(shader, {1, 1, 2}, {{7, target}, {7, source, 2}}, std::as_bytes(std::span(offset)));
  CHECK(target == Words{15, 25, 35, 45});
}

TEST_CASE("an embedded shader cannot write past the memory that it was given") {
  Words memory(128);
  const std::span given(memory.data() + 1, 5);
  Runtime().dispatch(compile(kIncrement), {2}, {{3, given}});
  Words expected(128);
  std::fill_n(expected.begin() + 1, 5, 1);
  CHECK(memory == expected);
}

TEST_CASE("a buffer may start at any byte, unless the shader has atomics on it") {
  Words memory(3);
  const std::span given = std::as_writable_bytes(std::span(memory)).subspan(1, 4);
  Runtime runtime;
  runtime.dispatch(compile(kIncrement), {1}, {{3, given}});
  CHECK(memory == Words{256, 0, 0});
  const ComputeShader counts = compile("layout(binding = 3) buffer Data { uint n; }; void main() { atomicAdd(n, 1); }");
  CHECK_THROWS_WITH_AS(runtime.dispatch(counts, {1}, {{3, given}}), Contains("aligned to 4 bytes"), Error);
}

TEST_CASE("dispatches from several threads take turns") {
  const ComputeShader shader = compile(kIncrement);
  Runtime runtime(3);
  Words data(64 * 2000);
  const auto repeat = [&] {
    for (int i = 0; i < 20; ++i) runtime.dispatch(shader, {2000}, {{3, data}});
  };
  std::thread other(repeat);
  repeat();
  other.join();
  CHECK(data == Words(data.size(), 40));
}

TEST_CASE("the embedding API names what it cannot use") {
  Runtime runtime(1);
  Words data(65);
  const ComputeShader shader = compile(kIncrement);
  CHECK_THROWS_WITH_AS(runtime.dispatch(shader, {}, {{0, data}}), Contains("binding 3 of set 0"), Error);
  CHECK_THROWS_WITH_AS(runtime.dispatch(shader, {}, {{3, data}}, std::as_bytes(std::span(data))),
                       Contains("260 bytes of push constants"), Error);
  CHECK_THROWS_WITH_AS(compile(kIncrement, {.entryPoint = "other"}), Contains("other"), Error);
  CHECK_THROWS_WITH_AS(compile(kIncrement, {.subgroupSize = 12}), Contains("subgroup size is 12"), Error);
  CHECK_THROWS_WITH_AS(
      compile("layout(binding = 1, r32f) uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(0)); }"),
      Contains("binding 1 of set 0 is an image"), Error);
  CHECK_THROWS_WITH_AS(compile("layout(binding = 0) buffer B { uint x; } b[2]; void main() { b[1].x = 1; }"),
                       Contains("is an array"), Error);
  CHECK_THROWS_AS(ComputeShader{data}, Error);
}

}  // namespace
}  // namespace lanewise
