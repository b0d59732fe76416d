// --check and --timeout, on Lanewise itself.
#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

const std::string kExamples = LANEWISE_EXAMPLES;

Output check(const std::string& script) {
  const Scratch scratch;
  scratch.write("a.amber", script);
  return scratch.lanewise("run --check a.amber");
}

TEST_CASE("Each example of a bug gives its report, and passes unchecked") {
  const std::map<std::string, std::string> reports = {
      {"address", "address.amber:12: compute shader \"address\": out of bounds: a load of 4 bytes at device address"},
      {"array", "array.amber:12: compute shader \"array\": out of bounds: a load uses index 3 of an array of 3"},
      {"barrier", "barrier.amber:13: compute shader \"barrier\": divergent barrier"},
      {"buffer", "a store uses index 100 of an array of 100 in binding 0 of set 0, in invocation (100, 0, 0)"},
      {"format", "format mismatch: the shader declares R8G8B8A8_UNORM"},
      {"hang", "hang.comp\" was stopped"},
      {"image", "a load uses texel (-1, 0) of an image of 8x8 in binding 0 of set 0"},
      {"invalid", "compute shader \"invalid\": invalid SPIR-V: Structure member 0 must be explicitly laid out"},
      {"race", "race.amber:15: compute shader \"race\": data race"},
      {"uninitialized", "uninitialized read: an atomic uses byte 4 of shared memory"}};
  const Scratch scratch;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(kExamples + "/check")) {
    const std::string name = path.stem();
    const Output output = scratch.lanewise((name == "hang" ? "run --timeout 0.5 " : "run --check ") + path.string());
    CHECK_PRINTS(output, reports.at(name));
    CHECK(output.status == 1);
    if (name != "hang") CHECK(scratch.lanewise("run " + path.string()).status == 0);
  }
  CHECK_PRINTS(scratch.lanewise("run -v " + kExamples + "/print.amber"), "element 3 is 1\n");
}

TEST_CASE("What the application asked to be robust is no bug") {
  const std::string overrun = replaced(kDoubling, "RUN main 1", "RUN main 2");
  CHECK_PRINTS(check(overrun), "index 4 of an array of 4");
  CHECK_PRINTS(check(overrun + "DEVICE_FEATURE robustBufferAccess\n"), "index 4 of an array of 4");
  CHECK(check(overrun + "DEVICE_FEATURE robustBufferAccess2\n").status == 0);
}

TEST_CASE("A bare shader is checked with its own line numbers") {
  const Scratch scratch;
  scratch.write("a.comp",
                "#version 450\nlayout(binding = 0) buffer B { uint a[]; };\nvoid main() { a[a.length()] = 1; }");
  CHECK_PRINTS(scratch.lanewise("run --check a.comp"), "a.comp:3: compute shader \"a.comp\": out of bounds");
}

TEST_CASE("A fragment is named by its pixel, and helpers are not checked") {
  const auto indexing = [](const std::string& index) {
    return check(
        replaced(kHalfRed, "color = vec4(1, 0, 0, 1);",
                 "float a[] = {1, 2, 3}; ivec2 p = ivec2(gl_FragCoord); color = vec4(dFdx(a[" + index + "]));"));
  };
  CHECK_PRINTS(indexing("p == ivec2(2, 5) ? 3 : 0"),
               "a.amber:6: fragment shader \"red\": out of bounds: a load uses "
               "index 3 of an array of 3, in the fragment at (2, 5)");
  CHECK(indexing("gl_HelperInvocation ? 3 : 0").status == 0);
}

TEST_CASE("Vertices, patches and primitives are named, and so are levels and descriptors") {
  const Output output = check(R"(#!amber
SHADER vertex v GLSL
#version 450
layout(binding = 0) uniform sampler2D picture;
void main() { gl_Position = texelFetch(picture, ivec2(0), gl_VertexIndex == 4 ? 1 : 0); }
END
SHADER tessellation_control c GLSL
#version 450
layout(vertices = 3) out;
void main() {
  barrier();
  gl_TessLevelOuter = float[](1, 1, 1, 1);
  gl_TessLevelInner[gl_PrimitiveID == 1 && gl_InvocationID == 2 ? 2 : 0] = 1;
}
END
SHADER tessellation_evaluation e GLSL
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(triangles) in;
layout(binding = 1) uniform U { vec4 place; } places[];
void main() { gl_Position = places[gl_PrimitiveID].place; }
END
SHADER fragment f GLSL
#version 450
void main() {}
END
IMAGE picture FORMAT R32_SFLOAT DIM_2D WIDTH 2 HEIGHT 2 FILL 0
SAMPLER nearest
BUFFER place DATA_TYPE float SIZE 4 FILL 0
BUFFER frame FORMAT B8G8R8A8_UNORM
PIPELINE graphics main
  ATTACH v
  ATTACH c
  ATTACH e
  ATTACH f
  PATCH_CONTROL_POINTS 3
  BIND BUFFER picture AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER place AS uniform DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER frame AS color LOCATION 0
END
RUN main DRAW_ARRAY AS PATCH_LIST COUNT 6
)");
  CHECK_PRINTS(output, "level 1 of an image that has 1 in binding 0 of set 0, in vertex 4 of instance 0");
  CHECK_PRINTS(output, "index 2 of an array of 2, in invocation 2 of primitive 1");
  CHECK_PRINTS(output, "index 1 of an array of 1 in binding 1 of set 0, in a vertex of patch 1");
  CHECK_FALSE(output.has("barrier"));
}

TEST_CASE("exec --check fails when any process under it has had a report, and otherwise as the program does") {
  const Scratch scratch;
  const auto exec = [&](const std::string& options, const std::string& line) {
    return scratch.lanewise("exec " + options + " -- sh -c '" + line + "'");
  };
  const std::string buggy = LANEWISE_COMMAND " run -v " + kExamples + "/check/buffer.amber";
  CHECK(exec("", buggy).status == 0);
  const Output checked = exec("--check", buggy);
  CHECK_PRINTS(checked, "out of bounds");
  CHECK(checked.status == 1);
  CHECK(exec("--check", buggy + "; exit 7").status == 7);
  CHECK(exec("--check", "true").status == 0);
  CHECK(exec("--check", "kill $PPID; exec sleep 60").status == 128 + 15);
  CHECK_PRINTS(exec("--timeout 2.5", "echo $LANEWISE_TIMEOUT"), "2.5\n");
  CHECK_PRINTS(exec("--check --driver lavapipe", "true"), "--check works only on Lanewise");
}

}  // namespace
}  // namespace lanewise::tests
