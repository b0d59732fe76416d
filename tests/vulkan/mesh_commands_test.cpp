// The commands, pipelines, shader objects and queries that draw with task and mesh shaders.
#include "tests/vulkan/fixture/meshes.h"
#include "tests/vulkan/fixture/shader_objects.h"

namespace lanewise::test {
namespace {

/// Paints the pixel of its draw's index with the size of its grid.
const std::string kMarkDraw = meshShader(1, R"(
  SetMeshOutputsEXT(1, 1);
  point(0, gl_DrawID, gl_NumWorkGroups.x * 100 + gl_NumWorkGroups.y * 10 + gl_NumWorkGroups.z);)");
/// Four words each.
const Words kGrids{1, 2, 3, 9, 4, 0, 1, 9, 5, 1, 2, 9};

TEST_CASE_FIXTURE(Meshes, "indirect draws of meshes take their grids and their count from buffers") {
  const Buffer grids = buffer(kGrids);
  const Buffer count = buffer(Words{0, 1});
  CHECK(after(meshPipeline("", kMarkDraw), [&](VkCommandBuffer commands) {
          CALL_EXTENSION(vkCmdDrawMeshTasksIndirectEXT, commands, grids.handle, 0, 3, 16);
        }) == Words{123, 0, 512, 0});
  CHECK(after(meshPipeline("", kMarkDraw), [&](VkCommandBuffer commands) {
          CALL_EXTENSION(vkCmdDrawMeshTasksIndirectCountEXT, commands, grids.handle, 0, count.handle, 4, 3, 16);
        }) == Words{123, 0, 0, 0});
}

TEST_CASE("indirect draws of meshes take their grids and their count from addresses") {
  Meshes gpu({}, false);
  const VkStridedDeviceAddressRangeKHR grids{gpu.addressOf(gpu.buffer(kGrids).handle), 48, 16};
  const VkDeviceAddressRangeKHR count{gpu.addressOf(gpu.buffer(Words{1}).handle), 4};
  const VkDrawIndirect2InfoKHR all{VK_STRUCTURE_TYPE_DRAW_INDIRECT_2_INFO_KHR, nullptr, grids, 0, 3};
  const VkDrawIndirectCount2InfoKHR one{
      VK_STRUCTURE_TYPE_DRAW_INDIRECT_COUNT_2_INFO_KHR, nullptr, grids, 0, count, 0, 3};
  CHECK(gpu.after(meshPipeline("", kMarkDraw), [&](VkCommandBuffer commands) {
    DEVICE_FUNCTION(gpu, vkCmdDrawMeshTasksIndirect2EXT)(commands, &all);
  }) == Words{123, 0, 512, 0});
  CHECK(gpu.after(meshPipeline("", kMarkDraw), [&](VkCommandBuffer commands) {
    DEVICE_FUNCTION(gpu, vkCmdDrawMeshTasksIndirectCount2EXT)(commands, &one);
  }) == Words{123, 0, 0, 0});
}

TEST_CASE("a draw of meshes beyond the limits is left out and reported") {
  Meshes gpu({{"LANEWISE_CHECK", "1"}}, false);
  const Buffer grids = gpu.buffer(Words{UINT32_MAX, UINT32_MAX, 1, 65535, 65535, 65535, 1, 1, 1});
  CHECK(gpu.after(meshPipeline("", kMarkDraw), [&](VkCommandBuffer commands) {
    EXTENSION_FUNCTION(gpu, vkCmdDrawMeshTasksIndirectEXT)(commands, grids.handle, 0, 3, 12);
  }) == Words{0, 0, 111, 0});
  const std::vector<std::string> messages = gpu.takeMessages();
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].find("more workgroups than the device's limits") != std::string::npos);
}

TEST_CASE_FIXTURE(Meshes, "generated commands draw one grid of meshes or several") {
  constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_MESH_BIT_EXT | VK_SHADER_STAGE_FRAGMENT_BIT;
  const VkGeneratedCommandsPipelineInfoEXT only{VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT, nullptr,
                                                graphicsPipeline(*this, empty, targets, meshPipeline("", kMarkDraw))};
  const auto generated = [&](VkIndirectCommandsTokenTypeEXT type, const Words& stream) {
    const VkIndirectCommandsLayoutTokenEXT token{VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT, nullptr, type};
    const VkGeneratedCommandsInfoEXT info{
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
        .pNext = &only,
        .shaderStages = kStages,
        .indirectCommandsLayout = make(EXTENSION_FUNCTION(*this, vkCreateIndirectCommandsLayoutEXT),
                                       EXTENSION_FUNCTION(*this, vkDestroyIndirectCommandsLayoutEXT),
                                       {VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT, nullptr, 0, kStages,
                                        16, empty.handle, 1, &token}),
        .indirectAddress = addressOf(buffer(stream).handle),
        .indirectAddressSize = 16,
        .maxSequenceCount = 1,
        .maxDrawCount = 3};
    draw(*this, targets, only.pipeline, [&](VkCommandBuffer commands) {
      CALL_EXTENSION(vkCmdExecuteGeneratedCommandsEXT, commands, VK_FALSE, &info);
    });
    return read(row);
  };
  CHECK(generated(VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_MESH_TASKS_EXT, {3, 2, 1, 0}) == Words{321, 0, 0, 0});
  const VkDeviceAddress grids = addressOf(buffer(kGrids).handle);
  CHECK(generated(VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_MESH_TASKS_COUNT_EXT,
                  {uint32_t(grids), uint32_t(grids >> 32), 16, 3}) == Words{123, 0, 512, 0});
}

TEST_CASE_FIXTURE(Meshes, "a pipeline with a mesh shader is linked from libraries, without one for vertex input") {
  PipelineState state = meshPipeline(taskShader(1, "EmitMeshTasksEXT(2, 3, 4);"),
                                     meshShader(1, "SetMeshOutputsEXT(1, 1); point(0, gl_WorkGroupID.z, 1 + group);"));
  state.libraries = {VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
                     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
                     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
  CHECK(after(state, grid(1)) == Words(4, 2));
}

TEST_CASE_FIXTURE(ShaderObjects, "task and mesh shader objects draw in turn with a vertex shader") {
  const Image row = image(VK_FORMAT_R32_UINT, 4, 1);
  const Targets targets({row});
  const std::string payload = "taskPayloadSharedEXT uint value;";
  VkShaderEXT task = shaderOf(shader::Stage::Task, taskShader(1, "value = 7; EmitMeshTasksEXT(2, 1, 1);", payload));
  VkShaderEXT mesh =
      shaderOf(shader::Stage::Mesh, meshShader(1, "SetMeshOutputsEXT(1, 1); point(0, group, value + group);", payload));
  VkShaderEXT paintPrimitive = shaderOf(shader::Stage::Fragment, kPaintPrimitive);
  VkShaderEXT vertex = shaderOf(shader::Stage::Vertex, kCoverViewport);
  VkShaderEXT paintAll = shaderOf(shader::Stage::Fragment, paint("1"));
  run([&](VkCommandBuffer commands) {
    targets.begin(commands);
    setPlainState(commands);
    bind(commands, VK_SHADER_STAGE_VERTEX_BIT, vertex);
    bind(commands, VK_SHADER_STAGE_FRAGMENT_BIT, paintAll);
    vkCmdDraw(commands, 3, 1, 0, 0);
    bind(commands, VK_SHADER_STAGE_VERTEX_BIT, VK_NULL_HANDLE);
    bind(commands, VK_SHADER_STAGE_TASK_BIT_EXT, task);
    bind(commands, VK_SHADER_STAGE_MESH_BIT_EXT, mesh);
    bind(commands, VK_SHADER_STAGE_FRAGMENT_BIT, paintPrimitive);
    CALL_EXTENSION(vkCmdDrawMeshTasksEXT, commands, 1, 1, 1);
    vkCmdEndRendering(commands);
  });
  CHECK(read(row) == Words{7, 8, 1, 1});
}

TEST_CASE_FIXTURE(Meshes, "queries count the invocations of tasks and meshes, and the primitives that are not culled") {
  VkQueryPool primitives = queryPool(VK_QUERY_TYPE_MESH_PRIMITIVES_GENERATED_EXT, 1);
  VkQueryPool statistics = queryPool(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                                     VK_QUERY_PIPELINE_STATISTIC_TASK_SHADER_INVOCATIONS_BIT_EXT |
                                         VK_QUERY_PIPELINE_STATISTIC_MESH_SHADER_INVOCATIONS_BIT_EXT);
  const std::string mesh =
      meshShader(5, "SetMeshOutputsEXT(5, 5); point(i, i, 1); gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = i > 2;");
  after(meshPipeline(taskShader(7, "EmitMeshTasksEXT(100, 1, 1);"), mesh), [&](VkCommandBuffer commands) {
    for (VkQueryPool pool : {primitives, statistics}) vkCmdBeginQuery(commands, pool, 0, 0);
    grid(2)(commands);
    for (VkQueryPool pool : {primitives, statistics}) vkCmdEndQuery(commands, pool, 0);
    grid(2)(commands);
  });
  Words counts(3);
  REQUIRE_VK(vkGetQueryPoolResults(device, primitives, 0, 1, 4, counts.data(), 4, 0));
  REQUIRE_VK(vkGetQueryPoolResults(device, statistics, 0, 1, 8, &counts[1], 8, 0));
  CHECK(counts == Words{200 * 3, 2 * 7, 200 * 5});
}

}  // namespace
}  // namespace lanewise::test
