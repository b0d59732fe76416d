// Which instructions come out. Any CPU can compile for any instruction set, so these run everywhere.
#include <doctest/doctest.h>

#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

std::string shader(const std::string& size, const std::string& body) {
  return "#version 450\nlayout(" + size + R"() in;
    layout(push_constant) uniform Push { uint count; };
    layout(binding = 0) buffer A { vec4 vectors[]; };
    layout(binding = 1) buffer B { ivec4 powers[]; };
    layout(binding = 2) buffer C { float scalars[]; };
    void main() { uvec3 id = gl_GlobalInvocationID; )" +
         body + "}";
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

void checkVectorCode(const std::string& glsl) {
  for (const auto& [isa, registers] :
       {std::pair(target::find("avx512"), "zmm"), std::pair(target::find("avx2"), "ymm")}) {
    const std::string assembly = traceOf(glsl, "asm", {.target = isa, .verify = true});
    CHECK(has(assembly, registers));
    CHECK(has(assembly, "zmm") == (isa == target::find("avx512")));
    CHECK_FALSE(has(assembly, "gather"));
    CHECK_FALSE(has(assembly, "scatter"));
    CHECK(has(traceOf(glsl, "report", {.target = isa}), " 0 tested at run time, 0 gathered or scattered"));
  }
}

TEST_CASE("arrays of vec4 behind a bounds test use whole registers, and no gather or scatter") {
  checkVectorCode(shader("local_size_x = 64", "if (id.x < count) vectors[id.x] = ldexp(vectors[id.x], powers[id.x]);"));
}

TEST_CASE("rows of a two-dimensional workgroup use no gather or scatter") {
  checkVectorCode(shader("local_size_x = 8, local_size_y = 8", "scalars[id.y * count + id.x] *= 3.0;"));
}

TEST_CASE("workgroups of one invocation share a batch") {
  checkVectorCode(shader("local_size_x = 1", "scalars[id.x] = sqrt(scalars[id.x]);"));
}

TEST_CASE("an index that was loaded is a gather, and the report says so") {
  const std::string glsl =
      shader("local_size_x = 64", "if (powers[id.x].y > 0) vectors[id.x].x = scalars[powers[id.x].x];");
  for (const target::Target* isa : {target::find("avx512"), target::find("avx2")})
    CHECK(has(traceOf(glsl, "asm", {.target = isa}), "gather"));
  CHECK(has(traceOf(glsl, "report", {}), "a load of 4 bytes is a gather"));
  CHECK(has(traceOf(glsl, "report", {}), "a branch diverges"));
}

TEST_CASE("the test of a guarded index grows no faster than its condition, whose terms may be shared") {
  const auto lengthWith = [](int steps) {
    std::string body = "bool a = id.x < count, b = id.x > 1;";
    for (int i = 0; i < steps; ++i) {
      const std::string n = std::to_string(i + 2);
      body +=
          "{ bool both = a && b, x = id.x < count / " + n + ", y = id.x > " + n + "; a = both && x; b = both && y; }";
    }
    body += "bool valid = a && b; uint i = id.x; scalars[id.x] = scalars[(valid ? i : 0) + 100];";
    return traceOf(shader("local_size_x = 64", body), "llvm", {.width = 16}).size();
  };
  CHECK(lengthWith(12) < 3 * lengthWith(6));
}

}  // namespace
}  // namespace lanewise::test
