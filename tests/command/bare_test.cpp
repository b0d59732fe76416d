#include "command/bare/bare.h"

#include <doctest/doctest.h>

#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

constexpr const char* kScale = R"(#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const int bias = 0;
layout(push_constant) uniform Push { int factor; };
layout(set = 1, binding = 2) readonly buffer In { int values[]; };
layout(binding = 0) buffer Out { int results[]; };
void main() { results[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * factor + bias; })";

constexpr const char* kShift = R"(#version 450
layout(location = 0) flat in uint value;
layout(location = 1) flat in uint count;
layout(location = 0) out uvec3 result;
void main() { result.xy = uvec2(value << count, value); })";

Output runShader(const std::string& name, std::string_view source, const std::string& options,
                 const std::string& subcommand = "run") {
  const Scratch scratch;
  scratch.write(name, source);
  return scratch.onLavapipe(subcommand + " " + name + " " + options);
}

TEST_CASE("Options set a bare shader's buffers, push constants, constants and sizes") {
  const std::string options =
      "--buffer 1.2=1,-2,3,4 --buffer 0=7 --push 10 --constant 3=5 --groups 1 --elements 5 --show 9";
  CHECK_PRINTS(runShader("a.comp", kScale, options), "Out.results (set 0 binding 0), 5 elements: 15 -15 35 45 7\n");
  CHECK_PRINTS(runShader("a.comp", kScale, "--buffer 9=1"), "the shader has nothing at set 0 binding 9");
  CHECK_PRINTS(runShader("a.comp", kScale, "--groups 1x1"), "expected --groups X[,Y[,Z]], but found '1x1'");
}

TEST_CASE("A bare shader's bfloat16 values are given and shown as such") {
  const Scratch scratch;
  scratch.write("a.comp", R"(#version 450
    #extension GL_EXT_bfloat16 : require
    layout(binding = 0) readonly buffer In { bfloat16_t x; };
    layout(binding = 1) buffer Out { bfloat16_t twice; float same; };
    void main() { twice = bfloat16_t(2 * float(x)); same = float(x); })");
  const Output output = scratch.lanewise("run a.comp --buffer 0=-98300");
  CHECK_PRINTS(output, "Out.twice (set 0 binding 1): -196608\n");
  CHECK_PRINTS(output, "Out.same (set 0 binding 1): -98304\n");
}

TEST_CASE("A shader that cannot be compiled gets the file and the cause") {
  CHECK_PRINTS(runShader("a.COMP", replaced(kScale, "+ bias", "+ bais"), ""),
               "a.COMP:7: 'bais' : undeclared identifier");
  CHECK_PRINTS(runShader("a.frag.hlsl", "float4 shade() : SV_Target { return 1; }", ""), "it has no function 'main'");
  CHECK_PRINTS(runShader("a.txt", kScale, ""), "a.txt: a shader's name ends in");
}

TEST_CASE("Inputs follow the seed") {
  CHECK(runShader("a.comp", kScale, "--seed 5").text == runShader("a.comp", kScale, "--seed 5").text);
  CHECK(runShader("a.comp", kScale, "--seed 5").text != runShader("a.comp", kScale, "--seed 6").text);
}

TEST_CASE("Values fill a block in the order of its members, whatever their layout") {
  const Output output = runShader("a.comp", R"(#version 450
layout(binding = 0) uniform In { layout(row_major) mat2x3 m; float list[2]; };
layout(binding = 1) buffer Out { vec3 column; float last; };
void main() { column = m[1]; last = list[1]; })",
                                  "--buffer 0=1,2,3,4,5,6,7,8");
  CHECK_PRINTS(output, "Out.column (set 0 binding 1): (4, 5, 6)");
  CHECK_PRINTS(output, "Out.last (set 0 binding 1): 8");
}

TEST_CASE("A bare vertex shader shows its outputs vertex by vertex") {
  const Output output = runShader("a.vert", R"(#version 450
layout(location = 2) in vec2 p;
layout(location = 0) out Block { flat int index; flat double wide; } block;
void main() { gl_Position = vec4(p, 0, 1); block.index = -gl_VertexIndex; block.wide = p.y * 0.5lf; })",
                                  "--vertices 3 --input 2=1,2,3,4,5,6");
  CHECK_PRINTS(output, "gl_PerVertex, 3 elements: (1, 2, 0, 1) (3, 4, 0, 1) (5, 6, 0, 1)");
  CHECK_PRINTS(output, "block (location 0), 3 elements: (0, 1) (-1, 2) (-2, 3)");
}

TEST_CASE("A bare fragment shader gets matrix inputs, textures and a vertex shader") {
  const Output output = runShader("a.frag", R"(#version 450
layout(location = 1) in mat2x3 m;
layout(binding = 0) uniform sampler2D image;
layout(location = 1) out vec4 color;
void main() { color = vec4(m[1], texture(image, m[0].xy).g); })",
                                  "--size 1x1 --input 2=4,5,6 --buffer 0=9 --target spv1.6");
  CHECK_PRINTS(output, "color (location 1): (4, 5, 6, 9)");
}

TEST_CASE("Seeded inputs avoid long shifts, and what is never written is excluded") {
  // Each of the 16 pixels has two defined channels, one that is never written, and one that does not exist.
  CHECK_PRINTS(runShader("a.frag", kShift, "--size 4x4 --against lavapipe", "compare"),
               "32 values agree; 32 undefined values excluded");
}

TEST_CASE("The results of shifts by 32 or more are excluded, and only those") {
  CHECK_PRINTS(runShader("a.frag", kShift, "--size 2x2 --input 1=31,32,33,0 --against lavapipe", "compare"),
               "6 values agree; 10 undefined values excluded");
}

TEST_CASE("An index behind a buffer address stays inside its array, and an address that is never set is refused") {
  const std::string source = R"(#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer List { int items[]; };
layout(push_constant) uniform Push { List given; int index; };
void main() { List list = given; list.items[index] = -1; list.items[index + 2000000000] = -2; })";
  CHECK_PRINTS(runShader("a.comp", source, "--push 1 --elements 2"), "2 elements: -2 -1\n");
  CHECK_PRINTS(runShader("a.comp", replaced(source, " = given", ""), ""), "buffer addresses that are never set");
}

TEST_CASE("A shader past a limit of the device is skipped, with the limit's name") {
  CHECK_PRINTS(runShader("a.comp", "#version 450\nshared vec4 s[65536];\nvoid main() { s[1] = s[2]; }", ""),
               "lacks maxComputeSharedMemorySize of 1048576");
  CHECK_PRINTS(runShader("a.vert", "#version 450\nvoid main() { gl_ClipDistance[6] = gl_CullDistance[1] = 0; }", ""),
               "lacks maxCombinedClipAndCullDistances of 9");
}

TEST_CASE("Every entry point runs, or the one named") {
  const std::string module = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %a "first"
OpEntryPoint Fragment %b "second"
OpExecutionMode %a LocalSize 1 1 1
OpExecutionMode %b OriginUpperLeft
%void = OpTypeVoid
%type = OpTypeFunction %void
%a = OpFunction %void None %type
%1 = OpLabel
OpReturn
OpFunctionEnd
%b = OpFunction %void None %type
%2 = OpLabel
OpReturn
OpFunctionEnd)";
  CHECK(runShader("a.spvasm", module, "").lastLine() == "2 passed, 0 failed, 0 skipped");
  CHECK(runShader("a.spvasm", module, "--entry second").text ==
        "passed  a.spvasm:second: it has no output\n1 passed, 0 failed, 0 skipped\n");
  CHECK_PRINTS(runShader("a.spvasm", module, "--entry third"), "no entry point 'third', only: first second");
  CHECK_PRINTS(runShader("a.spvasm", replaced(module, "OpReturn\n", ""), ""), "a.spvasm: not valid SPIR-V for Vulkan");
}

TEST_CASE("The probes of a shader are valid SPIR-V") {
  const shader::Source source{.text = R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { vec4 v[8]; ivec2 n; uint counter; };
shared float cache[8];
struct Pair { mat2 m; bool b; };
void main() {
  Pair pair;
  v[7].x = float(double(v[7].y) * double(v[7].z) + 0.1lf);
  uint i = atomicAdd(counter, 1);
  v[i] = normalize(pow(v[n.x], sin(v[1]))) / cache[i] + pair.m[n.y].x + round(clamp(v[2], v[3], v[4]));
  n = bitfieldExtract(n % n.yx, n.x, n.y) >> ivec2(v[0].xy);
  v[5].xy = inverse(pair.m) * v[6].xy * determinant(pair.m);
})",
                              .stage = shader::Stage::Compute};
  const workload::Workload workload = bare::BareShader(source, {}).lower(0);
  CHECK(workload.probes.size() == 14);
  for (const workload::Probe& probe : workload.probes)
    CHECK(shader::findViolation(probe.shaders.begin()->second).value_or("") == "");
}

}  // namespace
}  // namespace lanewise::tests
