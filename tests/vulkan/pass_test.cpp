// Inside a pass: which attachments a pipeline reaches, timestamps, and draws that cannot be done.
#include <algorithm>

#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

void drawTriangle(VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); }

TEST_CASE("a draw neither tests nor writes an attachment that its pipeline has no format for") {
  Gpu gpu({}, false);  // Vulkan forbids such writes and tests. The driver tolerates them.
  const std::vector images{gpu.image(VK_FORMAT_R32_UINT, 1, 1), gpu.image(VK_FORMAT_R32_UINT, 1, 1),
                           gpu.image(VK_FORMAT_D32_SFLOAT_S8_UINT, 1, 1)};
  const Layout empty = gpu.layout();
  PipelineState state{
      .fragmentShader = "layout(location = 0) out uint colors[2]; void main() { colors = uint[](5, 6); }",
      .dynamic = {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
                  VK_DYNAMIC_STATE_DEPTH_COMPARE_OP}};
  state.depthStencil.stencilTestEnable = VK_TRUE;
  state.depthStencil.front = state.depthStencil.back = {
      .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 255, .reference = 9};
  bool isSecondary = false;
  SUBCASE("made whole") {}
  SUBCASE("linked from libraries") { state.libraries = {1, 2, 4, 8}; }
  SUBCASE("in a secondary command buffer") { isSecondary = true; }

  const Targets targets(images);
  for (uint32_t formats = 0; formats < 16; ++formats) {
    INFO(formats);
    const auto has = [&](uint32_t attachment) { return (formats >> attachment & 1) != 0; };
    Targets declared = targets;
    for (uint32_t i = 0; VkFormat* format : {&declared.colorFormats.front(), &declared.colorFormats.back(),
                                             &declared.depthFormat, &declared.stencilFormat}) {
      if (!has(i++)) *format = VK_FORMAT_UNDEFINED;
    }
    VkPipeline pipeline = graphicsPipeline(gpu, empty, declared, state);
    const Recorder draws = [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kGraphics, pipeline);
      setViewportAndScissor(commands, targets.area);
      vkCmdSetDepthTestEnable(commands, VK_TRUE);
      vkCmdSetDepthWriteEnable(commands, VK_TRUE);
      vkCmdSetDepthCompareOp(commands, has(2) || !has(0) ? VK_COMPARE_OP_ALWAYS : VK_COMPARE_OP_NEVER);
      drawTriangle(commands);
    };
    const VkCommandBufferInheritanceRenderingInfo rendering{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
                                                            nullptr,
                                                            0,
                                                            0,
                                                            2,
                                                            targets.colorFormats.data(),
                                                            targets.depthFormat,
                                                            targets.stencilFormat,
                                                            VK_SAMPLE_COUNT_1_BIT};
    const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &rendering};
    VkCommandBuffer secondary = gpu.record(draws, &inherited, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
    gpu.run([&](VkCommandBuffer commands) {
      targets.begin(commands, isSecondary ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0);
      isSecondary ? vkCmdExecuteCommands(commands, 1, &secondary) : draws(commands);
      vkCmdEndRendering(commands);
    });
    CHECK(gpu.read(images[0])[0] == (has(0) ? 5 : 0));
    CHECK(gpu.read(images[1])[0] == (has(1) ? 6 : 0));
    CHECK(gpu.read<float>(images[2], VK_IMAGE_ASPECT_DEPTH_BIT)[0] == (has(2) ? 0.5F : 1.0F));
    CHECK(gpu.read<uint8_t>(images[2], VK_IMAGE_ASPECT_STENCIL_BIT)[0] == (has(3) ? 9 : 0));
  }
}

TEST_CASE("a timestamp inside a pass lies between the draws around it, and disturbs no picture or query") {
  Gpu gpu({}, false);
  uint32_t views = 1;
  SUBCASE("one view") {}
  SUBCASE("two views") { views = 2; }
  const Image picture = gpu.image(VK_FORMAT_R32_SFLOAT, 1, 1, {.layers = views});
  Targets targets({picture});
  targets.viewMask = views == 2 ? 3 : 0;
  const Layout sets = gpu.layout({kStorage});
  const Buffer clocks = gpu.buffer(std::vector<uint64_t>(2));
  VkDescriptorSet set = gpu.setOf(sets, {clocks});
  // Shaders read the same clock as timestamps do.
  VkPipeline pipeline =
      graphicsPipeline(gpu, sets, targets,
                       {.fragmentShader = R"(
    #extension GL_EXT_shader_realtime_clock : require
    layout(binding = 0) buffer Clocks { uvec2 clocks[]; };
    layout(push_constant) uniform Push { uint index; };
    layout(location = 0) out float color;
    void main() { clocks[index] = clockRealtime2x32EXT(); color = 1; })",
                        .blend = {VK_TRUE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD, {}, {}, {}, 15}});
  VkQueryPool times = gpu.queryPool(VK_QUERY_TYPE_TIMESTAMP, 3 * views);
  VkQueryPool samples = gpu.queryPool(VK_QUERY_TYPE_OCCLUSION, views);
  draw(gpu, targets, pipeline, [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, sets.handle, 0, 1, &set, 0, nullptr);
    vkCmdBeginQuery(commands, samples, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
    for (uint32_t index = 0; index < 2; ++index) {
      vkCmdPushConstants(commands, sets.handle, VK_SHADER_STAGE_ALL, 0, 4, &index);
      drawTriangle(commands);
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, (index + 1) * views);
    }
    vkCmdEndQuery(commands, samples, 0);
  });
  const auto resultsOf = [&](VkQueryPool pool, uint32_t count) {
    std::vector<uint64_t> results(count, 7);
    REQUIRE_VK(vkGetQueryPoolResults(gpu.device, pool, 0, count, results.size() * 8, results.data(), 8,
                                     VK_QUERY_RESULT_64_BIT));
    return results;
  };
  std::vector<uint64_t> stamps = resultsOf(times, 3 * views);
  CHECK(std::erase(stamps, 0) == 3 * (views - 1));
  const auto drawn = clocks.values<uint64_t>();
  CHECK(std::ranges::is_sorted(std::vector{stamps.at(0), drawn[0], stamps.at(1), drawn[1], stamps.at(2)}));
  CHECK(resultsOf(samples, views)[0] == 2 * views);
  CHECK(gpu.read<float>(picture) == std::vector<float>(views, 2));
}

struct Misuse : Gpu {
  Misuse() : Gpu({}, false) {}

  void checkTold(const std::string& cause) {
    const std::vector<std::string> messages = takeMessages();
    CHECK(
        std::ranges::any_of(messages, [&](const std::string& text) { return text.find(cause) != std::string::npos; }));
  }

  void checkLost(const PipelineState& state, const Recorder& commandsAfterBind, const std::string& cause) {
    VkPipeline pipeline = graphicsPipeline(*this, layout(), pixel, state);
    submit(record([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kGraphics, pipeline);
      commandsAfterBind(commands);
    }));
    CHECK(vkQueueWaitIdle(queue) == VK_ERROR_DEVICE_LOST);
    checkTold(cause);
  }

  Recorder inPass(const Recorder& draws) const {
    return [draws, this](VkCommandBuffer commands) {
      pixel.begin(commands);
      draws(commands);
      vkCmdEndRendering(commands);
    };
  }

  void checkNotRecorded(const Targets& targets, const std::string& cause) {
    VkCommandBuffer commands = record([](VkCommandBuffer) {});
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    REQUIRE_VK(vkBeginCommandBuffer(commands, &begin));
    targets.begin(commands);
    vkCmdEndRendering(commands);
    CHECK(vkEndCommandBuffer(commands) == VK_ERROR_UNKNOWN);
    checkTold(cause);
  }

  Targets pixel{{image(VK_FORMAT_R32_UINT, 1, 1)}};
};

TEST_CASE_FIXTURE(Misuse, "a draw of patches without tessellation is an error") {
  checkLost({.dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY}}, inPass([](VkCommandBuffer commands) {
              vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST);
              drawTriangle(commands);
            }),
            "has no tessellation shaders");
}

TEST_CASE_FIXTURE(Misuse, "a pipeline is refused if it fixes a topology or an attribute that its shaders cannot take") {
  PipelineState patches{.result = VK_ERROR_UNKNOWN};
  patches.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  graphicsPipeline(*this, layout(), pixel, patches);
  checkTold("has no tessellation shaders");
  graphicsPipeline(*this, layout(), pixel,
                   {.vertexShader = "layout(location = 2) in vec4 place; void main() { gl_Position = place; }",
                    .bindings = {{0, 16}},
                    .attributes = {{2, 0, VK_FORMAT_ASTC_4x4_UNORM_BLOCK}},
                    .result = VK_ERROR_UNKNOWN});
  checkTold("location 2 has VkFormat 157");
}

TEST_CASE_FIXTURE(Misuse, "a draw with too many primitives to number is an error") {
  checkLost({}, inPass([](VkCommandBuffer commands) { vkCmdDraw(commands, ~0U, ~0U, 0, 0); }),
            "primitives, and the limit is");
}

TEST_CASE_FIXTURE(Misuse, "a draw outside a pass is an error") { checkLost({}, drawTriangle, "needs a render pass"); }

TEST_CASE_FIXTURE(Misuse, "a pass whose attachments cannot be drawn to is not recorded") {
  checkNotRecorded(Targets({image(VK_FORMAT_R8G8B8_UNORM, 1, 1)}), "VkFormat 23, which cannot be rendered to");
  checkNotRecorded(
      Targets({image(VK_FORMAT_R8_UNORM, 1, 1), image(VK_FORMAT_R8_UNORM, 1, 1, {.samples = VK_SAMPLE_COUNT_4_BIT})}),
      "have 1 and 4 samples");
}

}  // namespace
}  // namespace lanewise::test
