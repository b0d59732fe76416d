// The way from Vulkan's commands to the rasterizer, whose own rules tests/raster checks.
#include "tests/vulkan/fixture/row.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Row, "each draw sees the scissor and the push constants of its own moment") {
  const Words result = after({.fragmentShader = kPaintPushed}, [&](VkCommandBuffer commands) {
    paint(commands, 1, 0, 3);
    paint(commands, 2, 1, 1);
  });
  CHECK(result == Words{1, 2, 1, 0});
}

TEST_CASE_FIXTURE(Row, "indices, vertex offsets and vertex buffers choose the vertices") {
  PipelineState state = points(pointAt("given.x", "given.y", "layout(location = 0) in uvec2 given;"));
  state.bindings = {{0, 8}};
  state.attributes = {{0, 0, VK_FORMAT_R32G32_UINT}};
  const Buffer vertices = buffer({0, 10, 1, 11, 2, 12, 3, 13});
  const Buffer indices = buffer<uint8_t>({1, 2, 0, 1});
  const Words result = after(state, [&](VkCommandBuffer commands) {
    bindVertices(commands, vertices);
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT8_EXT);
    vkCmdDrawIndexed(commands, 2, 1, 1, 1, 0);
  });
  CHECK(result == Words{0, 11, 0, 13});
}

TEST_CASE_FIXTURE(Row, "indirect draws and multiple draws are numbered, and stop at their count") {
  const PipelineState state = points(pointAt("gl_VertexIndex", "gl_DrawID + 1"));
  const Buffer records = buffer({1, 1, 3, 0, /**/ 1, 1, 0, 0, /**/ 1, 1, 1, 0, /* the count */ 2});
  CHECK(after(state, [&](VkCommandBuffer commands) {
          vkCmdDrawIndirectCount(commands, records.handle, 0, records.handle, 48, 3, 16);
        }) == Words{2, 0, 0, 1});
  const VkMultiDrawInfoEXT draws[] = {{2, 2}, {1, 1}, {0, 1}};
  CHECK(after(state, [&](VkCommandBuffer commands) {
          EXTENSION_FUNCTION(*this, vkCmdDrawMultiEXT)(commands, 2, draws, 1, 0, 2 * sizeof draws[0]);
        }) == Words{2, 0, 1, 1});
}

TEST_CASE_FIXTURE(Row, "dynamic vertex input survives the binding of a pipeline, and has divisors") {
  PipelineState state = points(pointAt("gl_InstanceIndex", "given", "layout(location = 0) in uint given;"));
  state.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
  VkPipeline second = graphicsPipeline(*this, empty, targets, state);
  const Buffer vertices = buffer({5, 6, 7, 8});
  const VkVertexInputBindingDescription2EXT binding{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, 0, 8, VK_VERTEX_INPUT_RATE_INSTANCE, 3};
  const VkVertexInputAttributeDescription2EXT attribute{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, 0, 0, VK_FORMAT_R32_UINT, 4};
  const Words result = after(state, [&](VkCommandBuffer commands) {
    bindVertices(commands, vertices);
    EXTENSION_FUNCTION(*this, vkCmdSetVertexInputEXT)(commands, 1, &binding, 1, &attribute);
    vkCmdBindPipeline(commands, kGraphics, second);
    vkCmdDraw(commands, 1, 4, 0, 0);
  });
  CHECK(result == Words{6, 6, 6, 8});
}

TEST_CASE_FIXTURE(Row, "an attribute of three doubles takes two locations") {
  PipelineState state =
      points(pointAt("0", "uint(given.x + 10 * given.y + 100 * given.z)", "layout(location = 0) in dvec3 given;"));
  state.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
  const Buffer vertices = buffer({0, 0x3FF00000, 0, 0x40000000, 0, 0x40080000});  // 1, 2 and 3
  const VkVertexInputBindingDescription2EXT binding{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, 0, 24, VK_VERTEX_INPUT_RATE_VERTEX, 1};
  const VkVertexInputAttributeDescription2EXT attribute{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, 0, 0, VK_FORMAT_R64G64B64_SFLOAT, 0};
  const Words result = after(state, [&](VkCommandBuffer commands) {
    bindVertices(commands, vertices);
    EXTENSION_FUNCTION(*this, vkCmdSetVertexInputEXT)(commands, 1, &binding, 1, &attribute);
    vkCmdDraw(commands, 1, 1, 0, 0);
  });
  CHECK(result[0] == 321);
}

TEST_CASE_FIXTURE(Row, "dynamic state takes the place of the pipeline's, piece by piece") {
  PipelineState state{.fragmentShader = kPaintPushed};
  state.color.logicOp = VK_LOGIC_OP_XOR;
  state.dynamic = {VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT};
  const Words result = after(state, [&](VkCommandBuffer commands) {
    const auto set = [&](VkBool32 logicOp, VkColorComponentFlags mask) {
      EXTENSION_FUNCTION(*this, vkCmdSetLogicOpEnableEXT)(commands, logicOp);
      EXTENSION_FUNCTION(*this, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &mask);
    };
    set(VK_FALSE, 15);
    paint(commands, 5);
    paint(commands, 3, 0, 1);
    set(VK_TRUE, 15);
    paint(commands, 3, 1, 1);
    set(VK_FALSE, 0);
    paint(commands, 3, 2, 1);
  });
  CHECK(result == Words{3, 6, 5, 5});
}

TEST_CASE_FIXTURE(Row, "colour writes can be turned off, by the pipeline or by a command") {
  const VkBool32 off = VK_FALSE;
  const VkPipelineColorWriteCreateInfoEXT writes{VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, nullptr, 1,
                                                 &off};
  PipelineState state{.fragmentShader = kPaintPushed};
  state.color.pNext = &writes;
  CHECK(after(state, [&](VkCommandBuffer commands) { paint(commands, 5); }) == Words{0, 0, 0, 0});
  state.dynamic = {VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT};
  const Words result = after(state, [&](VkCommandBuffer commands) {
    for (int32_t x = 0; x < 4; ++x) {
      const VkBool32 enable = x % 2;
      EXTENSION_FUNCTION(*this, vkCmdSetColorWriteEnableEXT)(commands, 1, &enable);
      paint(commands, 5, x, 1);
    }
  });
  CHECK(result == Words{0, 5, 0, 5});
}

TEST_CASE_FIXTURE(Row, "a pipeline linked from libraries has the state of each, however they are grouped") {
  PipelineState state = points(pointAt("gl_VertexIndex", "given", "layout(location = 0) in uint given;"));
  state.bindings = {{0, 4}};
  state.attributes = {{0, 0, VK_FORMAT_R32_UINT}};
  state.color.logicOpEnable = VK_TRUE;
  state.color.logicOp = VK_LOGIC_OP_COPY_INVERTED;
  const Buffer vertices = buffer({~1U, ~2U, ~3U});
  for (const Words& groups : {Words{1, 2, 4, 8}, Words{8, 2 | 4, 1}, Words{1 | 2, 4 | 8}}) {
    state.libraries = groups;
    CHECK(after(state, [&](VkCommandBuffer commands) {
            bindVertices(commands, vertices);
            vkCmdDraw(commands, 3, 1, 0, 0);
          }) == Words{1, 2, 3, 0});
  }
}

TEST_CASE_FIXTURE(Row, "libraries whose layouts each have only their own set read both sets once linked") {
  const Layout first = layout({{0, kStorage, 1, VK_SHADER_STAGE_VERTEX_BIT}}, 0);
  const Layout second = layout({{0, kStorage, 1, VK_SHADER_STAGE_FRAGMENT_BIT}}, 0);
  const auto independent = [&](const std::vector<VkDescriptorSetLayout>& sets) {
    return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                 VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, countOf(sets), sets.data()});
  };
  PipelineState state =
      points(pointAt("1", "given", "layout(set = 0, binding = 0) readonly buffer B { uint given; };"));
  state.fragmentShader = R"(layout(set = 1, binding = 0) readonly buffer B { uint added; };
                            layout(location = 0) flat in uint value;
                            layout(location = 0) out uint color;
                            void main() { color = value + added; })";
  state.libraries = {1 | 2, 4 | 8};
  state.libraryLayouts = {independent({first.setLayout}), independent({VK_NULL_HANDLE, second.setLayout})};
  const Layout both{independent({first.setLayout, second.setLayout})};
  const VkDescriptorSet sets[] = {setOf(first, {buffer({30})}), setOf(second, {buffer({4})})};
  draw(*this, targets, graphicsPipeline(*this, both, targets, state), [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, both.handle, 0, 2, sets, 0, nullptr);
    vkCmdDraw(commands, 1, 1, 0, 0);
  });
  CHECK(read(row) == Words{0, 34, 0, 0});
}

TEST_CASE_FIXTURE(Row, "a false condition drops draws and clears until it ends") {
  const Buffer words = buffer({0, 256});
  const Words result = after({.fragmentShader = kPaintPushed}, [&](VkCommandBuffer commands) {
    for (uint32_t x = 0; x < 4; ++x) {
      const VkConditionalRenderingBeginInfoEXT info{VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr,
                                                    words.handle, x % 2 * 4, x / 2};
      const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {.uint32 = {7}}}};
      const VkClearRect rect{{{static_cast<int32_t>(x), 0}, {1, 1}}, 0, 1};
      paint(commands, 1, rect.rect.offset.x, 1);
      EXTENSION_FUNCTION(*this, vkCmdBeginConditionalRenderingEXT)(commands, &info);
      x < 2 ? paint(commands, 5, rect.rect.offset.x, 1) : vkCmdClearAttachments(commands, 1, &clear, 1, &rect);
      EXTENSION_FUNCTION(*this, vkCmdEndConditionalRenderingEXT)(commands);
    }
  });
  CHECK(result == Words{1, 5, 7, 1});
}

TEST_CASE("a chosen restart index lasts until indices are bound, and one beyond their type never matches") {
  Row gpu({}, false);
  PipelineState state = Row::points(pointAt("gl_VertexIndex % 4", "gl_VertexIndex + 1"));
  state.assembly.primitiveRestartEnable = VK_TRUE;
  const Buffer indices = gpu.buffer<uint16_t>({0, 1, 2, 0xFFFF});
  const auto drawn = [&](uint32_t restart, bool bindsAgain) {
    return gpu.after(state, [&](VkCommandBuffer commands) {
      vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
      DEVICE_FUNCTION(gpu, vkCmdSetPrimitiveRestartIndexEXT)(commands, restart);
      if (bindsAgain) vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
      vkCmdDrawIndexed(commands, 4, 1, 0, 0, 0);
    });
  };
  CHECK(drawn(1, false) == Words{1, 0, 3, 0x10000});
  CHECK(drawn(1, true) == Words{1, 2, 3, 0});
  CHECK(drawn(0x10001, false) == Words{1, 2, 3, 0x10000});
}

TEST_CASE_FIXTURE(Row, "transform feedback resumes from its counter, is counted by a query, and sizes a later draw") {
  const Buffer captured = bufferOfBytes(std::vector<std::byte>(16), VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
  const Buffer counter = bufferOfBytes(std::as_bytes(std::span<const uint32_t>(Words{4})),
                                       VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT);
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1);
  const PipelineState state = points(
      pointAt("gl_VertexIndex", "kept = 5 + gl_VertexIndex", "layout(location = 1, xfb_offset = 0) out uint kept;"));
  const VkDeviceSize offset = 0;
  after(state, [&](VkCommandBuffer commands) {
    EXTENSION_FUNCTION(*this, vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, &captured.handle, &offset, nullptr);
    vkCmdBeginQuery(commands, pool, 0, 0);
    EXTENSION_FUNCTION(*this, vkCmdBeginTransformFeedbackEXT)(commands, 0, 1, &counter.handle, nullptr);
    vkCmdDraw(commands, 4, 1, 0, 0);
    EXTENSION_FUNCTION(*this, vkCmdEndTransformFeedbackEXT)(commands, 0, 1, &counter.handle, nullptr);
    vkCmdEndQuery(commands, pool, 0);
  });
  CHECK(captured.values() == Words{0, 5, 6, 7});
  CHECK(counter.values() == Words{16});
  Words counts(2);
  REQUIRE_VK(vkGetQueryPoolResults(device, pool, 0, 1, 8, counts.data(), 8, 0));
  CHECK(counts == Words{3, 4});
  CHECK(after(state, [&](VkCommandBuffer commands) {
          EXTENSION_FUNCTION(*this, vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, counter.handle, 0, 8, 4);
        }) == Words{5, 6, 0, 0});
}

TEST_CASE_FIXTURE(Row, "a primitives-generated query counts what is drawn while it is active, visible or not") {
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1);
  after(points(pointAt("gl_VertexIndex", "1")), [&](VkCommandBuffer commands) {
    vkCmdDraw(commands, 1, 1, 0, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdDraw(commands, 7, 2, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
  });
  uint32_t count = 0;
  REQUIRE_VK(vkGetQueryPoolResults(device, pool, 0, 1, 4, &count, 4, 0));
  CHECK(count == 14);
}

TEST_CASE_FIXTURE(Row, "an occlusion query counts what passes the depth test, and is copied with its availability") {
  targets = Targets({row, image(VK_FORMAT_D32_SFLOAT, 4, 1)});
  PipelineState state{.fragmentShader = kPaintPushed};
  state.depthStencil.depthTestEnable = state.depthStencil.depthWriteEnable = VK_TRUE;
  state.depthStencil.depthCompareOp = VK_COMPARE_OP_LESS;
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_OCCLUSION, 2);
  CHECK(after(state, [&](VkCommandBuffer commands) {
          paint(commands, 1, 0, 1);
          vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
          paint(commands, 2);
          vkCmdEndQuery(commands, pool, 0);
        }) == Words{1, 2, 2, 2});
  const Buffer results = buffer({9, 9});
  run([&](VkCommandBuffer commands) {
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, results.handle, 0, 8, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  });
  CHECK(results.values() == Words{3, 1});
  uint32_t unused = 9;
  CHECK(vkGetQueryPoolResults(device, pool, 1, 1, 4, &unused, 4, 0) == VK_NOT_READY);
  CHECK(unused == 9);
}

TEST_CASE_FIXTURE(Row, "a suspended pass is resumed by a secondary buffer without being cleared again") {
  VkPipeline pipeline = graphicsPipeline(*this, empty, targets, {.fragmentShader = kPaintPushed});
  const VkCommandBufferInheritanceRenderingInfo formats{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .flags = VK_RENDERING_RESUMING_BIT,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = targets.colorFormats.data(),
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &formats};
  const auto paintAt = [&](VkCommandBuffer commands, int32_t x) {
    vkCmdBindPipeline(commands, kGraphics, pipeline);
    setViewportAndScissor(commands, targets.area);
    paint(commands, x + 1, x, 1);
  };
  VkCommandBuffer secondary = record([&](VkCommandBuffer commands) { paintAt(commands, 2); }, &inherited,
                                     VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  targets.colors[0].clearValue.color.uint32[0] = 8;
  run([&](VkCommandBuffer commands) {
    targets.begin(commands, VK_RENDERING_SUSPENDING_BIT);
    paintAt(commands, 0);
    vkCmdEndRendering(commands);
    targets.begin(commands, VK_RENDERING_RESUMING_BIT | VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdEndRendering(commands);
  });
  CHECK(read(row) == Words{1, 8, 3, 8});
}

TEST_CASE_FIXTURE(Gpu, "each view goes to its layer, and its index is the device's if the pipeline asks for that") {
  const Image layers = image(VK_FORMAT_R32_UINT, 1, 1, {.layers = 3});
  Targets targets({layers});
  targets.viewMask = 0b101;
  PipelineState state{.fragmentShader = R"(#extension GL_EXT_multiview : require
                                           layout(location = 0) out uint color;
                                           void main() { color = gl_ViewIndex + 1; })"};
  const auto drawn = [&] {
    draw(*this, targets, graphicsPipeline(*this, layout(), targets, state),
         [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
    return read(layers);
  };
  upload(layers, buffer({9, 9, 9}));
  CHECK(drawn() == Words{1, 9, 3});
  state.flags = VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT;
  CHECK(drawn() == Words{1, 9, 1});
}

TEST_CASE_FIXTURE(Gpu, "a pass resolves the average of its samples") {
  const Image resolved = image(VK_FORMAT_R32_SFLOAT, 1, 1);
  Targets targets({image(VK_FORMAT_R32_SFLOAT, 1, 1, {.samples = VK_SAMPLE_COUNT_4_BIT})});
  targets.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
  targets.colors[0].resolveImageView = resolved.view;
  PipelineState state{.fragmentShader = "layout(location = 0) out float color; void main() { color = gl_SampleID; }"};
  state.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  draw(*this, targets, graphicsPipeline(*this, layout(), targets, state),
       [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
  CHECK(read<float>(resolved) == std::vector{1.5F});
}

TEST_CASE_FIXTURE(Row, "a subpass reads what the one before it cleared and drew, though that is never stored") {
  const Image first = image(VK_FORMAT_R32_UINT, 4, 1);
  const auto attachment = [](VkAttachmentStoreOp store) {
    return VkAttachmentDescription{
        0, VK_FORMAT_R32_UINT, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR, store, {}, {}, kGeneral, kGeneral};
  };
  const VkAttachmentDescription attachments[] = {attachment(VK_ATTACHMENT_STORE_OP_DONT_CARE),
                                                 attachment(VK_ATTACHMENT_STORE_OP_STORE)};
  const VkAttachmentReference uses[] = {{0, kGeneral}, {1, kGeneral}};
  const VkSubpassDescription subpasses[] = {{0, kGraphics, 0, nullptr, 1, &uses[0]},
                                            {0, kGraphics, 1, &uses[0], 1, &uses[1]}};
  const VkSubpassDependency order{0,
                                  1,
                                  VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                  VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                  VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                  VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
  VkRenderPass pass =
      make(vkCreateRenderPass, vkDestroyRenderPass,
           {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments, 2, subpasses, 1, &order});
  const VkImageView views[] = {first.view, row.view};
  VkFramebuffer framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 2, views, 4, 1, 1});
  const Layout reading = layout({VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT});
  VkDescriptorSet set = allocateSet(reading);
  write(set, 0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, VkDescriptorImageInfo{VK_NULL_HANDLE, first.view, kGeneral});
  VkPipeline painter = graphicsPipeline(*this, empty, targets, {.fragmentShader = kPaintPushed, .renderPass = pass});
  const std::string twice = R"(layout(input_attachment_index = 0, binding = 0) uniform usubpassInput earlier;
                               layout(location = 0) out uint color;
                               void main() { color = subpassLoad(earlier).x * 2; })";
  VkPipeline doubler =
      graphicsPipeline(*this, reading, targets, {.fragmentShader = twice, .renderPass = pass, .subpass = 1});
  const VkClearValue clears[] = {{.color = {.uint32 = {4}}}, {.color = {.uint32 = {1}}}};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{0, 0}, {3, 1}}, 2, clears};
  upload(row, buffer({9, 9, 9, 9}));
  run([&](VkCommandBuffer commands) {
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    setViewportAndScissor(commands, begin.renderArea);
    vkCmdBindPipeline(commands, kGraphics, painter);
    paint(commands, 10, 0, 1);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    bindWithSet(commands, kGraphics, doubler, reading, set);
    paint(commands, 0, 0, 2);
    vkCmdEndRenderPass(commands);
  });
  CHECK(read(row) == Words{20, 8, 1, 9});
}

}  // namespace
}  // namespace lanewise::test
