// What code comes out on every family. tests/target/ names the instructions of each.
#include <doctest/doctest.h>

#include "tests/compiler/listings.h"

namespace lanewise::test {
namespace {

TEST_CASE("arrays of vec4 behind a bounds test, rows, and workgroups of one invocation need no gather or scatter") {
  for (const std::string& glsl : regularShaders()) {
    for (const target::Target& level : target::levels()) {
      INFO(level.name, glsl);
      CHECK(has(traceOf(glsl, "report", {.target = &level}), " 0 tested at run time, 0 gathered or scattered"));
    }
  }
}

TEST_CASE("an index that was loaded is a gather, and the report says so") {
  CHECK(has(traceOf(gatheringShader(), "report", {}), "a load of 4 bytes is a gather"));
  CHECK(has(traceOf(gatheringShader(), "report", {}), "a branch diverges"));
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
    return traceOf(shaderOnArrays("local_size_x = 64", body), "llvm", {.width = 16}).size();
  };
  CHECK(lengthWith(12) < 3 * lengthWith(6));
}

}  // namespace
}  // namespace lanewise::test
