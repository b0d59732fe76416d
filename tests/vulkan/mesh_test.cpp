// What task and mesh shaders compute and draw. mesh_commands_test.cpp has the ways to draw with them.
#include "tests/vulkan/fixture/meshes.h"

namespace lanewise::test {
namespace {

using Settings = std::vector<std::pair<const char*, std::string>>;

const std::string kTriangles = "triangles, max_vertices = 3, max_primitives = 4";
/// Three vertices that cover the viewport, as those of primitive i.
const std::string kCoverAll = R"(
  if (i < 3) gl_MeshVerticesEXT[i].gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0.5, 1);
  gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2);)";

/// Each fragment makes its pixel `31 * pixel + value`, so the result tells the order of all of them.
const std::string kFoldInOrder = kMeshExtensions + R"(
  #extension GL_ARB_fragment_shader_interlock : require
  layout(pixel_interlock_ordered) in;
  layout(location = 0) perprimitiveEXT flat in uint value;
  layout(binding = 0) coherent buffer B { uint folded[]; };
  void main() {
    beginInvocationInterlockARB();
    folded[uint(gl_FragCoord.x)] = folded[uint(gl_FragCoord.x)] * 31 + value;
    endInvocationInterlockARB();
  })";

/// Gives the four words of a buffer at binding 0, which start as zeros.
Words storedBy(Meshes& gpu, const PipelineState& state, uint32_t groups) {
  const Layout storage = gpu.layout({kStorage});
  const Buffer words = gpu.buffer(Words(4));
  VkDescriptorSet set = gpu.setOf(storage, {words});
  draw(gpu, gpu.targets, graphicsPipeline(gpu, storage, gpu.targets, state), [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, storage.handle, 0, 1, &set, 0, nullptr);
    setViewportAndScissor(commands, {{0, 0}, {4, 1}});
    gpu.grid(groups)(commands);
  });
  return words.values();
}

TEST_CASE_FIXTURE(Meshes, "a mesh workgroup knows its place in a grid of three dimensions") {
  const std::string mesh = meshShader(1, R"(
    SetMeshOutputsEXT(1, 1);
    const uvec3 id = gl_WorkGroupID + 10 * gl_NumWorkGroups;
    point(0, gl_WorkGroupID.y + 2 * gl_WorkGroupID.z, id.x * 10000 + id.y * 100 + id.z);)");
  CHECK(after(meshPipeline("", mesh), grid(3, 2, 2)) == Words{322020, 322120, 322021, 322121});
}

TEST_CASE_FIXTURE(Meshes, "each task hands its own payload and grid to its meshes") {
  const std::string payload = "struct Payload { uint sum; uint first; }; taskPayloadSharedEXT Payload payload;";
  const std::string task = taskShader(100, R"(
    if (i == 0) payload = Payload(1000 * group, group);
    barrier();
    atomicAdd(payload.sum, i);
    EmitMeshTasksEXT(group, 1, 1);)",
                                      payload);
  const std::string mesh = meshShader(
      1, "SetMeshOutputsEXT(1, 1); point(0, payload.first + group, payload.sum + gl_NumWorkGroups.x);", payload);
  CHECK(after(meshPipeline(task, mesh), grid(3)) == Words{0, 4950 + 1001, 4950 + 2002, 4950 + 2002});
}

TEST_CASE_FIXTURE(Meshes, "a mesh workgroup has shared memory, barriers and subgroups") {
  const std::string mesh = meshShader(128, R"(
    SetMeshOutputsEXT(4, 4);
    const uint sum = subgroupAdd(i);
    if (subgroupElect()) sums[gl_SubgroupID] = sum;
    barrier();
    uint total = 0;
    for (uint k = 0; k < gl_NumSubgroups; ++k) total += sums[k];
    if (i >= 124) point(i - 124, i - 124, total + i);)",
                                      "shared uint sums[128];");
  CHECK(after(meshPipeline("", mesh), grid(1)) == Words{8128 + 124, 8128 + 125, 8128 + 126, 8128 + 127});
}

TEST_CASE_FIXTURE(Meshes, "a mesh shader takes derivatives over quads of its invocations") {
  // Older compilers have DerivativeGroupLinearKHR and OpDPdxFine only for other stages.
  const std::string mesh = meshShader(4, "SetMeshOutputsEXT(4, 4); point(i, i, uint(alongX(float(i * i))));", R"(
    #extension GL_EXT_spirv_intrinsics : require
    spirv_execution_mode(extensions = ["SPV_KHR_compute_shader_derivatives"], capabilities = [5350], 5290);
    spirv_instruction(capabilities = [51], id = 210) float alongX(float x);)");
  CHECK(after(meshPipeline("", mesh), grid(1)) == Words{1, 1, 5, 5});
}

TEST_CASE_FIXTURE(Meshes, "a fragment interpolates the outputs of vertices, and takes those of its own primitive") {
  const std::string mesh = meshShader(
      4, "SetMeshOutputsEXT(3, 4);" + kCoverAll + R"(
    if (i < 3) xs[i] = i == 1 ? 16 : 0;
    values[i] = 100 * i;
    pairs[i] = dvec2(0, 1000 * i);
    gl_MeshPrimitivesEXT[i].gl_PrimitiveID = int(10000 * i);
    gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = i == 3;)",
      "layout(location = 1) out float xs[]; layout(location = 2) perprimitiveEXT flat out dvec2 pairs[];", kTriangles);
  const std::string fragment = kMeshExtensions + R"(
    layout(location = 0) perprimitiveEXT flat in uint value;
    layout(location = 1) in float x;
    layout(location = 2) perprimitiveEXT flat in dvec2 pair;
    layout(location = 0) out uint color;
    void main() { color = uint(round(x)) + value + uint(pair.y) + gl_PrimitiveID; })";
  CHECK(after(meshPipeline("", mesh, fragment), grid(1)) == Words{22201, 22203, 22205, 22207});
}

TEST_CASE_FIXTURE(Meshes, "a mesh's flat outputs come from the provoking vertex") {
  const std::string ids = "layout(location = 1) flat out uint ids[];";
  const std::string mesh =
      meshShader(4, "SetMeshOutputsEXT(3, 4);" + kCoverAll + "if (i < 3) ids[i] = 5 + i;", ids, kTriangles);
  PipelineState state = meshPipeline(
      "", mesh,
      "layout(location = 1) flat in uint id; layout(location = 0) out uint color; void main() { color = id; }");
  CHECK(after(state, grid(1)) == Words(4, 5));
  const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
  state.raster.pNext = &last;
  CHECK(after(state, grid(1)) == Words(4, 7));
}

TEST_CASE_FIXTURE(Meshes, "a mesh's lines are clipped and culled by their distances") {
  const std::string mesh = meshShader(4, R"(
    SetMeshOutputsEXT(4, 2);
    const float x = i % 2 == 0 ? -1 : 1;
    gl_MeshVerticesEXT[i].gl_Position = vec4(x, 0, 0, 1);
    gl_MeshVerticesEXT[i].gl_ClipDistance[0] = x + 0.5;
    gl_MeshVerticesEXT[i].gl_CullDistance[0] = i < 2 ? x : -1;
    if (i < 2) { gl_PrimitiveLineIndicesEXT[i] = uvec2(2 * i, 2 * i + 1); values[i] = 1 + i; })",
                                      "", "lines, max_vertices = 4, max_primitives = 2");
  CHECK(after(meshPipeline("", mesh), grid(1)) == Words{0, 1, 1, 1});
}

TEST_CASE_FIXTURE(Meshes, "primitives that share their vertices go to different layers and viewports") {
  row = image(VK_FORMAT_R32_UINT, 2, 1, {.layers = 2});
  targets = Targets({row});
  const std::string body =
      "SetMeshOutputsEXT(3, 4); values[i] = 1 + i; gl_MeshPrimitivesEXT[i].gl_Layer = int(i / 2);" + kCoverAll;
  CHECK(after(meshPipeline("", meshShader(4, body, "", kTriangles)), grid(1)) == Words{2, 2, 4, 4});
  const std::string mesh =
      meshShader(4, body + "gl_MeshPrimitivesEXT[i].gl_ViewportIndex = int(i % 2);", "", kTriangles);
  CHECK(after(meshPipeline("", mesh), [&](VkCommandBuffer commands) {
          const std::array<VkViewport, 2> viewports{{{1, 0, 1, 1, 0, 1}, {0, 0, 1, 1, 0, 1}}};
          vkCmdSetViewportWithCount(commands, 2, viewports.data());
          vkCmdSetScissorWithCount(commands, 2, std::array{targets.area, targets.area}.data());
          grid(1)(commands);
        }) == Words{2, 1, 4, 3});
}

TEST_CASE_FIXTURE(Meshes, "a mesh shader runs for each view") {
  row = image(VK_FORMAT_R32_UINT, 4, 1, {.layers = 3});
  targets = Targets({row});
  targets.viewMask = 0b110;
  const std::string mesh = meshShader(1, "SetMeshOutputsEXT(1, 1); point(0, gl_ViewIndex, 10 + gl_ViewIndex);");
  const Words layers = after(meshPipeline(taskShader(1, "EmitMeshTasksEXT(1, 1, 1);"), mesh), grid(1));
  CHECK(Words(layers.begin() + 4, layers.end()) == Words{0, 11, 0, 0, 0, 0, 12, 0});
}

TEST_CASE("meshes are drawn in the order of their tasks, workgroups and primitives, whatever the settings") {
  constexpr uint32_t kTasks = 37;
  Words expected(4);
  for (uint32_t task = 0; task < kTasks; ++task) {
    for (uint32_t group = 0; group < task * 7 % 50; ++group) {
      for (uint32_t i = 0; i < group % 9; ++i)
        expected[(i + group) % 4] = expected[(i + group) % 4] * 31 + task * 1000 + group * 10 + i;
    }
  }
  const std::string payload = "taskPayloadSharedEXT uint task;";
  for (const Settings& settings :
       {Settings{{"LANEWISE_THREADS", "1"}, {"LANEWISE_WIDTH", "8"}},
        Settings{{"LANEWISE_THREADS", "5"}, {"LANEWISE_WIDTH", "64"}}, Settings{{"LANEWISE_TIER", "interpreter"}},
        Settings{{"LANEWISE_ISA", "baseline"}}}) {
    Meshes gpu(settings, false);
    for (const uint32_t invocations : {1, 3, 20}) {
      CAPTURE(settings[0].second);
      CAPTURE(invocations);
      const std::string task =
          taskShader(invocations, "task = group; EmitMeshTasksEXT(group * 7 % 50, 1, 1);", payload);
      const std::string mesh = meshShader(invocations, R"(
        SetMeshOutputsEXT(group % 9, group % 9);
        for (uint n = i; n < group % 9; n += gl_WorkGroupSize.x) point(n, (n + group) % 4, task * 1000 + group * 10 + n);)",
                                          payload);
      CHECK(storedBy(gpu, meshPipeline(task, mesh, kFoldInOrder), kTasks) == expected);
    }
  }
}

TEST_CASE_FIXTURE(Meshes, "a mesh of more primitives than a huge target bins at once is drawn whole and in order") {
  targets = Targets({});
  targets.area.extent = {8192, 8192};
  const std::string mesh = meshShader(
      100, "SetMeshOutputsEXT(200, 199); for (uint n = i; n < 200; n += 100) point(n, n % 4, group * 200 + n);", "",
      "points, max_vertices = 200, max_primitives = 200");
  Words expected(4);
  for (uint32_t n = 0; n < 400; ++n) {
    if (n % 200 != 199) expected[n % 4] = expected[n % 4] * 31 + n;
  }
  CHECK(storedBy(*this, meshPipeline("", mesh, kFoldInOrder), 2) == expected);
}

TEST_CASE_FIXTURE(Meshes, "the chunks that share one task's grid draw each of its meshes once") {
  PipelineState state = meshPipeline(taskShader(1, "EmitMeshTasksEXT(11, 13, 7);"), meshShader(1, R"(
    SetMeshOutputsEXT(1, 1);
    const uint n = group + 11 * (gl_WorkGroupID.y + 13 * gl_WorkGroupID.z);
    point(0, n % 4, (n + 1) * 2654435761u);)"));
  state.color.logicOpEnable = VK_TRUE;
  state.color.logicOp = VK_LOGIC_OP_XOR;
  Words expected(4);
  for (uint32_t n = 0; n < 11 * 13 * 7; ++n) expected[n % 4] ^= (n + 1) * 2654435761U;
  CHECK(after(state, grid(1)) == expected);
}

TEST_CASE_FIXTURE(Meshes, "task and mesh shaders with side effects run once") {
  const std::string counters = "layout(binding = 0) buffer B { uint counters[]; };";
  const std::string task = taskShader(5, "atomicAdd(counters[0], 1); EmitMeshTasksEXT(300, 1, 1);", counters);
  const std::string mesh = meshShader(3, "atomicAdd(counters[1], 1); SetMeshOutputsEXT(0, 0);", counters);
  CHECK(storedBy(*this, meshPipeline(task, mesh), 2) == Words{10, 1800, 0, 0});
}

TEST_CASE("all meshes of a task that reads the clock get the same payload") {
  Meshes gpu({}, false);
  const std::string payload = "taskPayloadSharedEXT uint now;";
  const std::string task = taskShader(1, "now = clockRealtime2x32EXT().x; EmitMeshTasksEXT(32, 1, 1);",
                                      "\n#extension GL_EXT_shader_realtime_clock : require\n" + payload);
  PipelineState state =
      meshPipeline(task, meshShader(1, "SetMeshOutputsEXT(1, 1); point(0, group % 4, now);", payload));
  state.color.logicOpEnable = VK_TRUE;
  state.color.logicOp = VK_LOGIC_OP_XOR;
  CHECK(gpu.after(state, gpu.grid(1)) == Words(4));
}

TEST_CASE("tasks and meshes with side effects run once and in order, though they make more than the arena holds") {
  // Each primitive has 496 bytes of its own. Each task is a chunk.
  constexpr std::array<uint32_t, 4> kMeshes{900, 1, 200, 2};
  const std::string shared = "layout(binding = 0) coherent buffer B { uint tasks, meshes, folded[2]; };";
  const std::string payload = shared + "taskPayloadSharedEXT uint task;";
  const std::string task = taskShader(
      8, "if (i == 0) atomicAdd(tasks, 1); task = group; EmitMeshTasksEXT(uvec4(900, 1, 200, 2)[group], 1, 1);",
      payload);
  const std::string mesh = meshShader(64, R"(
    SetMeshOutputsEXT(256, 256);
    if (i == 0) atomicAdd(meshes, 1);
    for (uint n = i; n < 256; n += 64) point(n, n % 2, task * 1000000 + group * 256 + n);
    ballast[i][0] = uvec4(0);)",
                                      payload + "layout(location = 1) perprimitiveEXT flat out uvec4 ballast[][30];",
                                      "points, max_vertices = 256, max_primitives = 256");
  const std::string fragment =
      kMeshExtensions + "#extension GL_ARB_fragment_shader_interlock : require\n" + shared + R"(
    layout(pixel_interlock_ordered) in;
    layout(location = 0) perprimitiveEXT flat in uint value;
    layout(location = 1) perprimitiveEXT flat in uvec4 ballast[30];
    void main() {
      const uint x = uint(gl_FragCoord.x);
      beginInvocationInterlockARB();
      folded[x] = folded[x] * 31 + value;
      if (value == ~0u) folded[x] = ballast[x][tasks];
      endInvocationInterlockARB();
    })";
  Words expected{kMeshes.size(), 0, 0, 0};
  for (uint32_t index = 0; index < kMeshes.size(); ++index) {
    expected[1] += kMeshes[index];
    for (uint32_t n = 0; n < kMeshes[index] * 256; ++n)
      expected[2 + n % 2] = expected[2 + n % 2] * 31 + index * 1000000 + n;
  }
  for (const char* threads : {"1", "3"}) {
    CAPTURE(threads);
    Meshes gpu({{"LANEWISE_THREADS", threads}}, false);
    CHECK(storedBy(gpu, meshPipeline(task, mesh, fragment), kMeshes.size()) == expected);
  }
}

TEST_CASE("a task that makes more than the arena holds has each of its primitives drawn and counted once") {
  // The fragment shader's side effect keeps the task in one chunk, and each primitive has 496 bytes of its own.
  constexpr uint32_t kMeshes = 1000;
  const std::string task = taskShader(1, "EmitMeshTasksEXT(1000, 1, 1);");
  const std::string mesh = meshShader(64, R"(
    SetMeshOutputsEXT(256, 256);
    for (uint n = i; n < 256; n += 64) {
      point(n, n % 4, (group * 256 + n + 1) * 2654435761u);
      for (int k = 0; k < 30; ++k) ballast[n][k] = uvec4(0);
    })",
                                      "layout(location = 1) perprimitiveEXT flat out uvec4 ballast[][30];",
                                      "points, max_vertices = 256, max_primitives = 256");
  PipelineState state = meshPipeline(task, mesh, kMeshExtensions + R"(
    layout(location = 0) perprimitiveEXT flat in uint value;
    layout(location = 1) perprimitiveEXT flat in uvec4 ballast[30];
    layout(location = 0) out uint color;
    layout(binding = 0) buffer B { uint counter; };
    void main() {
      counter = 1;
      uvec4 sum = uvec4(0);
      for (int k = 0; k < 30; ++k) sum += ballast[k];
      color = value + sum.x + sum.y + sum.z + sum.w;
    })");
  state.color.logicOpEnable = VK_TRUE;
  state.color.logicOp = VK_LOGIC_OP_XOR;
  Words expected(4);
  for (uint32_t n = 0; n < kMeshes * 256; ++n) expected[n % 4] ^= (n + 1) * 2654435761U;

  Meshes gpu({{"LANEWISE_THREADS", "1"}}, false);
  const Layout storage = gpu.layout({kStorage});
  VkDescriptorSet set = gpu.setOf(storage, {gpu.buffer(Words(1))});
  VkPipeline pipeline = graphicsPipeline(gpu, storage, gpu.targets, state);
  VkQueryPool pool = gpu.queryPool(VK_QUERY_TYPE_MESH_PRIMITIVES_GENERATED_EXT, 1);
  for (const bool counts : {false, true}) {
    draw(gpu, gpu.targets, pipeline, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kGraphics, storage.handle, 0, 1, &set, 0, nullptr);
      if (counts) vkCmdBeginQuery(commands, pool, 0, 0);
      gpu.grid(1)(commands);
      if (counts) vkCmdEndQuery(commands, pool, 0);
    });
    CHECK(gpu.read(gpu.row) == expected);
  }
  uint32_t primitives = 0;
  REQUIRE_VK(vkGetQueryPoolResults(gpu.device, pool, 0, 1, 4, &primitives, 4, 0));
  CHECK(primitives == kMeshes * 256);
}

TEST_CASE_FIXTURE(Meshes, "an output that a workgroup does not write is zero, whatever earlier ones wrote") {
  const std::string mesh = meshShader(4, R"(
    SetMeshOutputsEXT(4, 4);
    gl_MeshVerticesEXT[i].gl_Position = vec4((i + 0.5) / 2 - 1, 0, 0, 1);
    gl_MeshVerticesEXT[i].gl_PointSize = 1;
    gl_PrimitivePointIndicesEXT[i] = i;
    if (group < 9999 || i == 2) values[i] = 7;)");
  CHECK(after(meshPipeline("", mesh), grid(10000)) == Words{0, 0, 7, 0});
}

TEST_CASE("wild counts and indices of a mesh are harmless, and checking mode reports each") {
  struct Fault {
    const char* task;
    const char* mesh;
    Words picture;
    const char* report;
  };
  // `wild` is 2^30, which wraps to 0 as an offset in bytes.
  const std::vector<Fault> faults{
      {"", "SetMeshOutputsEXT(1, 1); point(0, 0, 1);", {1, 0, 0, 0}, nullptr},
      {"",
       "SetMeshOutputsEXT(wild, wild); for (uint n = 0; n < 8; ++n) point(n, n / 2, n);",
       {1, 3, 5, 7},
       "it sets 1073741824 vertices and 1073741824 primitives, but declares at most 8 and 8, in invocation 0 of "
       "workgroup (0, 0, 0)"},
      {"",
       "SetMeshOutputsEXT(1, 1); point(0, 0, 1); values[wild] = 2;",
       {1, 0, 0, 0},
       "a store uses index 1073741824 of an array of 8"},
      {"",
       "SetMeshOutputsEXT(1, 1); point(0, 0, 1); values[3] = 2;",
       {1, 0, 0, 0},
       "it uses primitive 3 of a mesh that is set to have 1"},
      {"",
       "SetMeshOutputsEXT(1, 1); point(0, 0, 1); gl_MeshVerticesEXT[1].gl_PointSize = 9;",
       {1, 0, 0, 0},
       "it uses vertex 1 of a mesh that is set to have 1"},
      {"",
       "SetMeshOutputsEXT(2, 2); point(0, 0, 1); point(1, 1, 2); gl_PrimitivePointIndicesEXT[0] = wild;",
       {0, 2, 0, 0},
       "a primitive names vertex 1073741824 of a mesh that is set to have 2"},
      {"EmitMeshTasksEXT(wild >> 15, wild >> 15, 4);",
       "SetMeshOutputsEXT(1, 1); point(0, 0, 1);",
       {0, 0, 0, 0},
       "it launches (32768, 32768, 4) mesh workgroups"},
      {"words[0] = 5; words[wild >> 20] = 6; EmitMeshTasksEXT(1, 1, 1);",
       "SetMeshOutputsEXT(1, 1); point(0, 0, words[0]);",
       {5, 0, 0, 0},
       "a store uses index 1024 of an array of 2 in the task payload"}};
  const std::string wild = "const uint wild = gl_NumWorkGroups.x << 30;";
  const std::string payload = "taskPayloadSharedEXT uint words[2];";
  for (const bool checks : {false, true}) {
    Meshes gpu({{"LANEWISE_CHECK", checks ? "1" : "0"}}, false);
    for (const Fault& fault : faults) {
      CAPTURE(std::string(fault.mesh));
      const std::string task = *fault.task != 0 ? taskShader(1, wild + fault.task, payload) : "";
      CHECK(gpu.after(meshPipeline(task, meshShader(1, wild + fault.mesh, task.empty() ? "" : payload)), gpu.grid(1)) ==
            fault.picture);
      const std::vector<std::string> messages = gpu.takeMessages();
      REQUIRE(messages.size() == (checks && fault.report ? 1U : 0U));
      if (!messages.empty()) CHECK_MESSAGE(messages[0].find(fault.report) != std::string::npos, messages[0]);
    }
  }
}

/// The first message of a draw that the timeout stops.
std::string timeoutOf(const PipelineState& state, uint32_t groups) {
  Meshes gpu({{"LANEWISE_TIMEOUT", "0.05"}}, false);
  VkPipeline pipeline = graphicsPipeline(gpu, gpu.empty, gpu.targets, state);
  VkFence done = gpu.fence();
  gpu.submit(gpu.record([&](VkCommandBuffer commands) {
    gpu.targets.begin(commands);
    vkCmdBindPipeline(commands, kGraphics, pipeline);
    gpu.grid(groups)(commands);
    vkCmdEndRendering(commands);
  }),
             done);
  CHECK(vkWaitForFences(gpu.device, 1, &done, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
  const std::vector<std::string> messages = gpu.takeMessages();
  REQUIRE(!messages.empty());
  return messages[0];
}

TEST_CASE("the timeout stops a mesh shader that never ends") {
  const std::string mesh = meshShader(32, "SetMeshOutputsEXT(1, 1); for (uint n = i; group == 0; ++n) point(0, 0, n);");
  CHECK(timeoutOf(meshPipeline("", mesh), 1).find("mesh shader") != std::string::npos);
}

TEST_CASE("the timeout stops tasks that launch billions of short meshes") {
  const PipelineState state =
      meshPipeline(taskShader(1, "EmitMeshTasksEXT(65535, 1, 1);"), meshShader(32, "SetMeshOutputsEXT(0, 0);"));
  CHECK(timeoutOf(state, 1 << 20).find("task shader") != std::string::npos);
}

}  // namespace
}  // namespace lanewise::test
