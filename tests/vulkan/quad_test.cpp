// What compute shaders do with the quads of their invocations.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

Words resultsOf(Gpu& gpu, size_t count, const std::string& glsl) {
  const Layout one = gpu.layout({kStorage});
  const Buffer results = gpu.buffer(Words(count));
  gpu.runCompute(gpu.computePipeline(one, glsl), one, gpu.setOf(one, {results}));
  return results.values();
}

/// A shader that stores derivatives, with `qualifiers` on its workgroup.
std::string derivatives(const std::string& qualifiers) {
  return "#extension GL_KHR_compute_shader_derivatives : require\nlayout(" + qualifiers + R"() in;
  layout(binding = 0) buffer B { uint results[]; };
  void main() {
    vec3 id = gl_LocalInvocationID;
    float value = id.x * id.x + 100 * id.y * id.y + 5000 * id.z;
    results[gl_LocalInvocationIndex] = uint(dFdxFine(value) + dFdyFine(value) + 10000 * id.x);
  })";
}

TEST_CASE_FIXTURE(Gpu, "derivatives over quads take two invocations from each of two rows") {
  for (const uint32_t width : {2, 6, 16}) {
    Words expected;
    for (uint32_t i = 0; i < width * 4 * 2; ++i) {
      const uint32_t x = i % width;
      const uint32_t y = i / width % 4;
      expected.push_back((x / 2 * 4 + 1) + 100 * (y / 2 * 4 + 1) + 10000 * x);
    }
    const std::string size =
        "derivative_group_quadsKHR, local_size_y = 4, local_size_z = 2, local_size_x = " + std::to_string(width);
    CHECK(resultsOf(*this, expected.size(), derivatives(size)) == expected);
  }
}

TEST_CASE_FIXTURE(Gpu, "linear derivatives take four invocations in a row") {
  CHECK(resultsOf(*this, 4, derivatives("derivative_group_linearKHR, local_size_x = 4")) ==
        Words{1 + 4, 10000 + 1 + 8, 20000 + 5 + 4, 30000 + 5 + 8});
}

TEST_CASE_FIXTURE(Gpu, "a vote of a quad counts its own active invocations") {
  CHECK(resultsOf(*this, 12, R"(
    #extension GL_KHR_shader_subgroup_vote : require
    #extension GL_EXT_shader_quad_control : require
    layout(local_size_x = 12) in;
    layout(binding = 0) buffer B { uint results[]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (i != 3) results[i] = uint(subgroupQuadAny(i < 3 || i == 5)) + 2 * uint(subgroupQuadAll(i < 3 || i == 5));
    })") == Words{3, 3, 3, 0, 1, 1, 1, 1, 0, 0, 0, 0});
}

}  // namespace
}  // namespace lanewise::test
