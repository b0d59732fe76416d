// Shaders that magnify rounding errors, on which two correct drivers must agree and a wrong one must not.
#include <doctest/doctest.h>

#include "command/bare/bare.h"
#include "command/compare/finding.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

using compare::Verdict;

// A rippled ball on a floor, lit by normals that are differences of nearly equal numbers.
constexpr const char* kRayMarch = R"(#version 450
layout(location = 0) out vec4 color;
float field(vec3 p) { return min(distance(p, vec3(0, 0, 3)) - 1 + 0.04 * sin(8 * p.x) * sin(8 * p.y), p.y + 1); }
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 ray = normalize(vec3((gl_FragCoord.xy - 64) / vec2(64, -64), 1.5));
  color = vec4(0.25, 0.5, 0.75, 1);
  float t = 0;
  for (int i = 0; i < 48 && t < 12; i++) {
    vec3 p = t * ray;
    float d = field(p);
    if (d < 0.001) {
      vec2 e = vec2(0.001, 0);
      color.rgb = normalize(vec3(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - d) * 0.5 + 0.5;
      break;
    }
    t += d;
  }
  // The end.
})";

constexpr const char* kMandelbrot = R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  vec2 c = vec2(-0.745, 0.113) + (gl_FragCoord.xy - 64) / 9000, z = vec2(0);
  int i = 0;
  for (; i < 300 && dot(z, z) < 16; i++) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  color = vec4(i / 300.0, fract(i / 16.0), 0, 1);
}
)";

workload::Workload lower(const std::string& text) {
  return bare::BareShader({.text = text, .stage = shader::Stage::Fragment}, {.size = "128x128"}).lower(0);
}

TEST_CASE("Lanewise agrees with lavapipe on a ray marcher, and a driver with a small fault does not") {
  const vk::Driver lavapipe = vk::resolveDriver("lavapipe");
  const vk::Driver lanewise = vk::resolveDriver(LANEWISE_ICD);
  const workload::Workload right = lower(kRayMarch);
  compare::Reference reference{vk::run(right, lavapipe)};
  measureSlack(reference, right, right.probes, lavapipe, {});
  const auto verdictWith = [&](std::string_view from, std::string_view to) {
    const vk::Outcome outcome = vk::run(lower(replaced(kRayMarch, from, to)), lanewise);
    REQUIRE(outcome.status == vk::Outcome::Status::Completed);
    return compareOutcomes(right, {lanewise.name, outcome}, lavapipe.name, reference, {}).verdict;
  };
  constexpr const char* kEnd = "// The end.";
  CHECK(verdictWith(kEnd, "") == Verdict::Passed);
  CHECK(verdictWith(kEnd, "color.rgb *= 1.0001;") == Verdict::Failed);
  CHECK(verdictWith("sin(8 * p.x)", "(sin(8 * p.x) + 0.02)") == Verdict::Failed);
  CHECK(verdictWith(kEnd, "if (pixel / 4 == ivec2(15)) color.r += 0.02;") == Verdict::Failed);
  CHECK(verdictWith(kEnd, "if (pixel == ivec2(5)) color.r += 0.0001;") == Verdict::Failed);
  CHECK(verdictWith(kEnd, "if (pixel.x == 63 && t < 3) color.g += 0.02;") == Verdict::Failed);
  CHECK(verdictWith(kEnd, "if ((pixel.x * 7 + pixel.y * 3) % 64 == 0 && t < 3) color.g += 0.02;") == Verdict::Failed);
}

TEST_CASE("A fractal agrees with lavapipe's, from a recording and as a script") {
  const Scratch scratch;
  scratch.write("a.frag", kMandelbrot);
  REQUIRE(scratch.lanewise("record a.frag --size 128x128 --driver lavapipe -o a.lwrec").status == 0);
  CHECK_PRINTS(scratch.lanewise("compare a.frag --size 128x128 --against a.lwrec"), "1 passed");

  const std::string script = std::string("#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n") +
                             kMandelbrot +
                             "END\nPIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 128 128\nEND\n"
                             "RUN p DRAW_RECT POS 0 0 SIZE 128 128\n";
  scratch.write("a.amber", script);
  CHECK_PRINTS(scratch.lanewise("compare a.amber --against lavapipe"), "1 passed");
}

TEST_CASE("A script gets no slack under --strict") {
  const Scratch scratch;
  // Any error in the sine is many periods of the second one.
  scratch.write("a.amber", R"(#!amber
SHADER compute s GLSL
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float v[]; };
void main() { v[gl_LocalInvocationIndex] = sin(3e7 * sin(v[gl_LocalInvocationIndex])); }
END
BUFFER b DATA_TYPE float SIZE 64 SERIES_FROM 0.3 INC_BY 0.037
PIPELINE compute p
ATTACH s
BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
)");
  CHECK_PRINTS(scratch.lanewise("compare a.amber --against lavapipe"), "1 passed");
  CHECK(scratch.lanewise("compare --strict a.amber --against lavapipe").status != 0);
}

}  // namespace
}  // namespace lanewise::tests
