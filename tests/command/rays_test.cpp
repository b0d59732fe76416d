// Ray tracing and mesh shaders in scripts and in whole programs. Debian's lavapipe has neither, so these use Lanewise.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstring>
#include <map>

#include "command/amber/amber.h"
#include "command/calls/functions.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

using namespace workload;

// Of two rays, the first hits a wall at the distance 3.
constexpr const char* kWall = R"(#!amber
SHADER ray_generation start GLSL
#version 460
#extension GL_EXT_ray_tracing : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data { int values[]; };
layout(location = 0) rayPayloadEXT int found;
void main() {
  found = -1;
  traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, vec3(gl_LaunchIDEXT.x * 9, 0, 0), 0, vec3(0, 0, 1), 9, 0);
  values[gl_LaunchIDEXT.x] = found;
}
END
SHADER closest_hit hit GLSL
#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT int found;
void main() { found = int(round(gl_HitTEXT)); }
END
SHADER miss miss GLSL
#version 460
#extension GL_EXT_ray_tracing : require
void main() {}
END
BUFFER corners DATA_TYPE float DATA -1 -1 3  4 -1 3  -1 4 3 END
BUFFER data DATA_TYPE int32 SIZE 2 FILL 0
ACCELERATION_STRUCTURE BOTTOM_LEVEL wall
  GEOMETRY TRIANGLES VERTEX_DATA corners END
END
ACCELERATION_STRUCTURE TOP_LEVEL scene
  BOTTOM_LEVEL_INSTANCE wall END
END
PIPELINE raytracing main
  BIND ACCELERATION_STRUCTURE scene DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 1
  SHADER_GROUP first start
  SHADER_GROUP surface hit
  SHADER_GROUP sky miss
  SHADER_BINDING_TABLE starts first END
  SHADER_BINDING_TABLE hits surface END
  SHADER_BINDING_TABLE misses sky END
END
BUILD wall
BUILD scene
RUN main RAYGEN starts MISS misses HIT hits 2 1 1
)";

constexpr const char* kCover = R"(#!amber
SHADER mesh cover GLSL
#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() {
  uint own = gl_LocalInvocationIndex;
  SetMeshOutputsEXT(3, 1);
  gl_MeshVerticesEXT[own].gl_Position = vec4(own == 1 ? 3 : -1, own == 2 ? 3 : -1, 0, 1);
  if (own == 0) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
END
)";

// Fills an 8 by 8 image with red.
std::string meshScript() {
  const std::string script = replaced(replaced(kHalfRed, "#!amber\n", kCover), "ATTACH corners", "ATTACH cover");
  return replaced(script.substr(0, script.find("CLEAR_COLOR")), "B8G8R8A8", "R8G8B8A8") + "RUN main DRAW_MESH 1 1 1\n";
}

struct Mistake {
  const char *from, *to, *error;
};

void checkErrors(const std::string& script, std::initializer_list<Mistake> mistakes) {
  for (const Mistake& mistake : mistakes) {
    CHECK_THROWS_WITH_AS(amber::parse(replaced(script, mistake.from, mistake.to), "a"), mistake.error,
                         shader::InputError);
  }
}

TEST_CASE("A mistake in an acceleration structure gets the line and the cause") {
  constexpr const char* kData = "VERTEX_DATA corners";
  checkErrors(
      kWall,
      {{kData, "", "a:28: a geometry has either coordinates or VERTEX_DATA"},
       {kData, "VERTEX_DATA corners 0", "a:28: a geometry has either coordinates or VERTEX_DATA"},
       {kData, "0 0 0  1 1", "a:28: 5 coordinates are no whole number of vertices, which take 3 each"},
       {kData, "0 0 0  1 1 1", "a:28: 2 vertices are no whole number of triangles"},
       {kData, "VERTEX_DATA corners INDEX_DATA data", "a:28: 2 indices are no whole number of triangles"},
       {kData, "INDEX_DATA corners", "a:28: the indices of a geometry are integers of 16 or 32 bits, not float"},
       {kData, "VERTEX_DATA corners STRIDE 14", "a:28: the stride is 14, but must be a multiple of 4"},
       {kData, "VERTEX_DATA data", "a:28: data must hold at least 12 bytes"},
       {kData, "FLAGS SOLID", "a:28: expected one of OPAQUE, NO_DUPLICATE_ANY_HIT, but found 'SOLID'"},
       {kData, "VERTEX_DATA corners END GEOMETRY AABBS 0 0 0 1 1 1",
        "a:28: a structure has either TRIANGLES or AABBS, and not both"},
       {"INSTANCE wall", "INSTANCE scene", "a:31: scene is no BOTTOM_LEVEL structure"},
       {"wall END", "wall MASK 256 END", "a:31: expected an integer from 0 to 255, but found '256'"},
       {"wall END", "wall TRANSFORM 1 0 0 END END", "a:31: a TRANSFORM has 12 numbers, not 3"},
       {"wall END", "wall TRANSFORM_DATA corners END", "a:31: corners must be a plain buffer of at least 48 bytes"},
       {"BUILD wall", "BUILD well", "a:43: no structure named 'well' has been declared"}});
}

TEST_CASE("A mistake in a ray-tracing pipeline gets the line and the cause") {
  checkErrors(
      kWall,
      {{"STRUCTURE scene DESC", "STRUCTURE wall DESC", "a:34: wall is no TOP_LEVEL structure"},
       {"ACCELERATION_STRUCTURE scene DESC", "BUFFER data AS storage DESC",
        "a:45: the ray_generation shader uses an acceleration structure at set 0 binding 0, which pipeline main does "
        "not bind"},
       {"surface hit", "surface hit miss", "a:37: the closest_hit and miss shaders cannot share a group"},
       {"sky miss", "first miss", "a:38: there is already a shader group named 'first'"},
       {"hits surface", "hits surfaces",
        "a:40: neither this pipeline nor its libraries have a shader group named 'surfaces'"},
       {"raytracing main", "raytracing main\nUSE_LIBRARY main",
        "a:34: a library is an earlier ray-tracing pipeline with FLAGS LIBRARY"},
       {"raytracing main",
        "raytracing part\nFLAGS LIBRARY\nMAX_RAY_PAYLOAD_SIZE 4\nEND\nPIPELINE raytracing main\nUSE_LIBRARY part",
        "a:47: MAX_RAY_PAYLOAD_SIZE and MAX_RAY_HIT_ATTRIBUTE_SIZE must be those of the library part"},
       {"raytracing main", "raytracing main\nFLAGS LIBRARY", "a:46: main is a library, which cannot run"},
       {"MISS misses", "MISS hits", "a:45: hits has the group surface, which does not belong in a MISS table"},
       {"MISS misses", "MISS sky", "a:45: pipeline main has no binding table named 'sky'"},
       {"MISS misses", "HIT hits", "a:45: a RUN has one HIT table"},
       {"RAYGEN starts", "", "a:45: expected RAYGEN and a binding table, but found '2'"}});
}

TEST_CASE("A mesh shader takes the place of a pipeline's vertices, and of its draws") {
  checkErrors(meshScript(),
              {{"ATTACH red", "ATTACH corners", "a:26: a pipeline with a mesh shader has no vertex shader"},
               {"  ATTACH cover\n", "", "a:25: a graphics pipeline has a vertex shader or a mesh shader"},
               {"ATTACH cover", "ATTACH corners", "a:27: DRAW_MESH needs a pipeline with a mesh shader"},
               {"DRAW_MESH", "DRAW_RECT",
                "a:27: expected DRAW_MESH, since the pipeline has a mesh shader, but found 'DRAW_RECT'"},
               {"ATTACH red", "VERTEX_DATA frame LOCATION 0",
                "a:26: a pipeline with a mesh shader has no VERTEX_DATA, INDEX_DATA or transform feedback"}});
}

TEST_CASE("Flags stand on their line, or in a block of their own") {
  const auto flagsOf = [](const std::string& text) -> uint32_t {
    const Workload workload = amber::parse(replaced(kWall, "wall END", "wall FLAGS" + text + "\nEND"), "a");
    return workload.structures.at(1).instances.at(0).record.flags;
  };
  CHECK(flagsOf(" FORCE_OPAQUE 0x1") == 5);
  CHECK(flagsOf("\nTRIANGLE_FLIP_FACING\nFORCE_NO_OPAQUE\nEND") == 10);
}

TEST_CASE("Where a build is marked as timed, the other commands are set-up") {
  const Workload workload = amber::parse(replaced(kWall, "BUILD wall", "BUILD TIMED_EXECUTION wall"), "a");
  CHECK(workload.commands.at(0).timed);
  CHECK_FALSE(workload.commands.at(1).timed);
  CHECK_FALSE(workload.commands.at(2).timed);
}

TEST_CASE("A copy of a build holds its geometries and ranges, however they were given") {
  VkAccelerationStructureGeometryKHR geometries[2] = {{.flags = 1}, {.flags = 2}};
  const VkAccelerationStructureGeometryKHR* reversed[] = {&geometries[1], &geometries[0]};
  VkAccelerationStructureBuildRangeInfoKHR ranges[3] = {{10}, {20}, {30}};
  const VkAccelerationStructureBuildRangeInfoKHR* rangesOfBuilds[] = {&ranges[0], &ranges[1]};
  const VkAccelerationStructureBuildGeometryInfoKHR builds[] = {{.geometryCount = 1, .pGeometries = geometries},
                                                                {.geometryCount = 2, .ppGeometries = reversed}};
  using Arguments = calls::CmdBuildAccelerationStructuresKHR;
  const Arguments arguments{2, builds, rangesOfBuilds};
  const calls::Copy copy(calls::commands()[Arguments::kIndex], &arguments);
  std::memset(geometries, 0, sizeof(geometries));
  std::memset(ranges, 0, sizeof(ranges));
  REQUIRE(copy.isComplete());
  const Arguments& kept = copy.get<Arguments>();
  CHECK(kept.pInfos[0].pGeometries[0].flags == 1);
  CHECK(kept.pInfos[1].ppGeometries[0]->flags == 2);
  CHECK(kept.ppBuildRangeInfos[1][1].primitiveCount == 30);
}

struct Scripts : Scratch {
  Scripts() {
    write("wall.amber", kWall);
    write("mesh.amber", meshScript());
  }
  // The command itself serves as a program that traces rays or draws meshes.
  Output around(const std::string& arguments, const std::string& script) const {
    return lanewise(fmt::format("{} -- '{}' run {}", arguments, LANEWISE_COMMAND, script));
  }
};

TEST_CASE_FIXTURE(Scripts, "A trace runs under the validation layer, and its buffer can be written to a file") {
  CHECK_PRINTS(lanewise("run wall.amber --validate --buffers out"), "1 passed");
  CHECK(read("out/wall.data_set_0_binding_1.bin") == std::string("\3\0\0\0\xff\xff\xff\xff", 8));
}

TEST_CASE_FIXTURE(Scripts, "A driver without the features or the limits skips the script, and names what it lacks") {
  CHECK_PRINTS(onLavapipe("run wall.amber"), "lavapipe lacks rayTracingPipeline");
  CHECK_PRINTS(onLavapipe("run mesh.amber"), "lavapipe lacks VK_EXT_mesh_shader");
  write("deep.amber", replaced(kWall, "raytracing main", "raytracing main\nMAX_RAY_RECURSION_DEPTH 1000000"));
  CHECK_PRINTS(lanewise("run deep.amber"), "lacks maxRayRecursionDepth of 1000000");
}

TEST_CASE_FIXTURE(Scripts, "Traces and mesh draws are recorded, compared and timed") {
  CHECK_PRINTS(lanewise("record . -o both.lwrec"), "2 passed");
  CHECK_PRINTS(lanewise("compare . --against both.lwrec"), "2 passed");
  write("wall.amber", replaced(kWall, "BUILD wall", "BUILD TIMED_EXECUTION wall"));
  CHECK_PRINTS(lanewise("bench . --against lanewise --repetitions 3 --warm-up 0"), "2 passed");
}

TEST_CASE_FIXTURE(Scripts, "A program's trace is a step, even in one batch with builds, and cannot be saved alone") {
  REQUIRE(around("record -o good.lwrec", "wall.amber").status == 0);
  CHECK_PRINTS(around("compare --against good.lwrec", "wall.amber"), "1 steps in 1 frames agree");
  write("moved.amber", replaced(kWall, "wall END", "wall TRANSFORM 1 0 0 0  0 1 0 0  0 0 1 2 END END"));
  const Output moved = around("compare --against good.lwrec", "moved.amber");
  CHECK_PRINTS(moved, "step 1: trace (ray generation \"start\"");
  CHECK_PRINTS(moved, "got 5, expected 3");
  CHECK_PRINTS(around("record --step 1", "wall.amber"), "step 1 cannot run alone: it traces rays");
}

TEST_CASE_FIXTURE(Scripts, "A program's pass with a mesh shader can be saved, and then runs alone") {
  CHECK_PRINTS(around("record --step 1", "mesh.amber"), "mesh \"cover\"");
  CHECK_PRINTS(lanewise("run step1.lwstep --show 1"), "(255, 0, 0, 255)");
}

TEST_CASE("inspect takes the ray-tracing and mesh stages, and run says that they need a script") {
  const std::string root = "values[0] = vec4(sqrt(values[1 + ", launch = root + "gl_LaunchIDEXT.x].x));",
                    local = root + "gl_LocalInvocationIndex].x));", group = "layout(local_size_x = 32) in; ";
  const std::string point = "layout(points, max_vertices = 1, max_primitives = 1) out; ";
  const Scratch scratch;
  const std::map<std::string, std::string> shaders = {
      {"a.rgen", "void main() { " + launch + " }"},
      {"a.rint", "void main() { " + launch + " reportIntersectionEXT(1, 0); }"},
      {"a.rahit", "void main() { " + launch + " ignoreIntersectionEXT; }"},
      {"a.rchit", "void main() { " + launch + " }"},
      {"a.rmiss", "void main() { " + launch + " }"},
      {"a.rcall", "void main() { " + launch + " }"},
      {"a.task", group + "void main() { " + local + " EmitMeshTasksEXT(1, 1, 1); }"},
      {"a.mesh", group + point + "void main() { " + local + " SetMeshOutputsEXT(0, 0); }"}};
  for (const auto& [name, code] : shaders) {
    scratch.write(name, fmt::format("#version 460\n#extension GL_EXT_{} : require\n"
                                    "layout(binding = 0) buffer Data {{ vec4 values[]; }};\n{}",
                                    name[2] == 'r' ? "ray_tracing" : "mesh_shader", code));
    CHECK_PRINTS(scratch.lanewise("inspect --asm --isa baseline " + name), "sqrt");
    CHECK_PRINTS(scratch.lanewise("inspect --after llvm --isa baseline " + name), "sqrt.v4f32");
  }
  CHECK_PRINTS(scratch.lanewise("run a.rchit"), "closest_hit shaders without a script");
  CHECK_PRINTS(scratch.lanewise("run a.mesh"), "mesh shaders without a script");
}

}  // namespace
}  // namespace lanewise::tests
