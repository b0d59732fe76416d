// The code of task and mesh shaders that are compiled without a pipeline.
#include <doctest/doctest.h>

#include "command/shader/source.h"
#include "jit/compiler/alone.h"
#include "jit/ir/error.h"

namespace lanewise::test {
namespace {

std::string reportOf(shader::Stage stage, const std::string& glsl) {
  const shader::Spirv words =
      shader::compileGlsl(stage, "#version 460\n#extension GL_EXT_mesh_shader : require\n" + glsl, "vulkan1.2");
  std::string report;
  const auto trace = [&](std::string_view, const std::string& text) { report += text; };
  compiler::compileAlone({.words = words}, {},
                         {.width = 16, .verify = true, .hotThreshold = 1, .trace = trace, .traced = "report"});
  return report;
}

std::string meshWriting(const std::string& element) {
  return R"(
    layout(local_size_x = 32) in;
    layout(triangles, max_vertices = 62, max_primitives = 62) out;
    layout(location = 0) out vec3 normals[];
    layout(location = 1) perprimitiveEXT out vec2 tints[];
    layout(push_constant) uniform Push { uint count; };
    void main() {
      SetMeshOutputsEXT(count, count);
      for (uint i = gl_LocalInvocationIndex; i < count; i += 32) {
        const uint n = )" +
         element + R"(;
        gl_MeshVerticesEXT[n].gl_Position = vec4(i);
        normals[n] = vec3(i);
        gl_PrimitiveTriangleIndicesEXT[n] = uvec3(i);
        tints[n] = vec2(i);
      }
    })";
}

TEST_CASE("a mesh shader whose invocations write neighbouring elements stores whole vectors") {
  CHECK(reportOf(shader::Stage::Mesh, meshWriting("i")).find("12 vector, 0 tested at run time, 0 gathered") !=
        std::string::npos);
  CHECK(reportOf(shader::Stage::Mesh, meshWriting("i * i")).find("12 gathered or scattered") != std::string::npos);
}

TEST_CASE("a task shader is compiled alone, unless its payload is beyond the limit") {
  const auto withPayload = [](const std::string& words) {
    return reportOf(shader::Stage::Task,
                    "layout(local_size_x = 32) in; taskPayloadSharedEXT uint words[" + words +
                        "]; void main() { words[gl_LocalInvocationIndex] = 1; EmitMeshTasksEXT(1, 1, 1); }");
  };
  CHECK(withPayload("16384").find("1 vector") != std::string::npos);
  CHECK_THROWS_AS(withPayload("16385"), ir::InputError);
}

}  // namespace
}  // namespace lanewise::test
