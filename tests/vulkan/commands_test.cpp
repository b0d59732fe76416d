// The variants of the transfer, draw, render pass and synchronization commands.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

constexpr VkImageSubresourceLayers kColor{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
constexpr VkPipelineStageFlags2 kAllStages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr VkMemoryBarrier2 kBarrier{
    VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr,    kAllStages,
    VK_ACCESS_2_MEMORY_WRITE_BIT,       kAllStages, VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT};
constexpr VkDependencyInfo kDependency{
    .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &kBarrier};

TEST_CASE_FIXTURE(Gpu, "texels pass through each of the extensible copies, at their offsets") {
  const Buffer source = buffer({1, 2, 3, 4});
  const Buffer staged = buffer(Words(4));
  const Buffer result = buffer(Words(6));
  const Image images[] = {image(VK_FORMAT_R32_UINT, 4, 1), image(VK_FORMAT_R32_UINT, 4, 1),
                          image(VK_FORMAT_R32_UINT, 4, 1)};
  const VkBufferCopy2 words{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, 4, 8, 8};
  const VkCopyBufferInfo2 stage{VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, source.handle, staged.handle, 1, &words};
  const VkBufferImageCopy2 in{VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, nullptr, 8, 0, 0, kColor, {1, 0, 0}, {2, 1, 1}};
  const VkCopyBufferToImageInfo2 upload{
      VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2, nullptr, staged.handle, images[0].handle, kGeneral, 1, &in};
  const VkImageCopy2 texels{VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, kColor, {1, 0, 0}, kColor, {2, 0, 0}, {2, 1, 1}};
  const VkCopyImageInfo2 copy{
      VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, nullptr, images[0].handle, kGeneral, images[1].handle, kGeneral, 1, &texels};
  const VkImageBlit2 mirrored{VK_STRUCTURE_TYPE_IMAGE_BLIT_2, nullptr, kColor,
                              {{2, 0, 0}, {4, 1, 1}},         kColor,  {{4, 0, 0}, {0, 1, 1}}};
  const VkBlitImageInfo2 blit{VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2,
                              nullptr,
                              images[1].handle,
                              kGeneral,
                              images[2].handle,
                              kGeneral,
                              1,
                              &mirrored,
                              VK_FILTER_NEAREST};
  const VkBufferImageCopy2 out{VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, nullptr, 4, 0, 0, kColor, {}, {4, 1, 1}};
  const VkCopyImageToBufferInfo2 download{
      VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, nullptr, images[2].handle, kGeneral, result.handle, 1, &out};
  run([&](VkCommandBuffer commands) {
    vkCmdCopyBuffer2(commands, &stage);
    vkCmdPipelineBarrier2(commands, &kDependency);
    vkCmdCopyBufferToImage2(commands, &upload);
    vkCmdPipelineBarrier2(commands, &kDependency);
    vkCmdCopyImage2(commands, &copy);
    vkCmdPipelineBarrier2(commands, &kDependency);
    vkCmdBlitImage2(commands, &blit);
    vkCmdPipelineBarrier2(commands, &kDependency);
    vkCmdCopyImageToBuffer2(commands, &download);
  });
  CHECK(staged.values() == Words{0, 0, 2, 3});
  CHECK(result.values() == Words{0, 3, 3, 2, 2, 0});
}

TEST_CASE_FIXTURE(Gpu, "both resolve commands average the samples of their region") {
  const Image samples = image(VK_FORMAT_R8_UNORM, 2, 1, {.samples = VK_SAMPLE_COUNT_4_BIT});
  const Image resolved = image(VK_FORMAT_R8_UNORM, 3, 1);
  upload(resolved, buffer<uint8_t>({9, 9, 9}));
  const Targets targets({samples});
  PipelineState state{.fragmentShader = R"(
    layout(location = 0) out float color;
    void main() { color = (gl_SampleID * 20 + int(gl_FragCoord.x) * 100) / 255.0; })"};
  state.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  draw(*this, targets, graphicsPipeline(*this, layout(), targets, state),
       [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
  const VkImageResolve first{kColor, {0, 0, 0}, kColor, {2, 0, 0}, {1, 1, 1}};
  const VkImageResolve2 second{
      VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2, nullptr, kColor, {1, 0, 0}, kColor, {0, 0, 0}, {1, 1, 1}};
  const VkResolveImageInfo2 info{
      VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2, nullptr, samples.handle, kGeneral, resolved.handle, kGeneral, 1, &second};
  run([&](VkCommandBuffer commands) {
    vkCmdResolveImage(commands, samples.handle, kGeneral, resolved.handle, kGeneral, 1, &first);
    vkCmdResolveImage2(commands, &info);
  });
  CHECK(read<uint8_t>(resolved) == std::vector<uint8_t>{130, 9, 30});
}

TEST_CASE_FIXTURE(Gpu, "a clear of depth and stencil changes only the aspects and layers of its range") {
  const Image both = image(VK_FORMAT_D32_SFLOAT_S8_UINT, 1, 1, {.layers = 2});
  const std::pair<VkClearDepthStencilValue, VkImageSubresourceRange> clears[] = {
      {{0.25, 1}, {both.aspects, 0, 1, 0, 2}},
      {{0.5, 2}, {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1}},
      {{0.75, 3}, {VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 1, 1}}};
  for (const auto& clear : clears) {
    run([&](VkCommandBuffer commands) {
      vkCmdClearDepthStencilImage(commands, both.handle, kGeneral, &clear.first, 1, &clear.second);
    });
  }
  CHECK(read<float>(both, VK_IMAGE_ASPECT_DEPTH_BIT) == std::vector<float>{0.5, 0.25});
  CHECK(read<uint8_t>(both, VK_IMAGE_ASPECT_STENCIL_BIT) == std::vector<uint8_t>{1, 3});
}

/// Vertex i is a point on pixel i, whose value has the digits 1, the draw's index and the instance's index.
struct Points : Gpu {
  Words drawn(const Recorder& draws) {
    draw(*this, targets, pipeline, [&](VkCommandBuffer commands) {
      vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
      draws(commands);
    });
    return read(target);
  }

  Image target = image(VK_FORMAT_R32_UINT, 6, 1);
  Targets targets{{target}};
  Buffer indices = buffer({3, 0, 2});
  VkPipeline pipeline =
      graphicsPipeline(*this, layout(), targets,
                       {.vertexShader = R"(
    layout(location = 0) out uint value;
    void main() {
      gl_Position = vec4((gl_VertexIndex + 0.5) / 3 - 1, 0, 0, 1);
      gl_PointSize = 1;
      value = 100 + 10 * gl_DrawID + gl_InstanceIndex;
    })",
                        .fragmentShader = R"(
    layout(location = 0) flat in uint value;
    layout(location = 0) out uint color;
    void main() { color = value; })",
                        .assembly = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                     .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST}});
};

TEST_CASE_FIXTURE(Points, "indirect and multiple draws take each parameter from its place") {
  // One word of padding comes before each draw.
  VkBuffer plain = buffer({9, 2, 1, 0, 5, 9, 1, 2, 4, 0}).handle;
  VkBuffer indexed = buffer({9, 2, 1, 0, 1, 5, 9, 1, 2, 2, 0, 0}).handle;
  VkBuffer counts = buffer({7, 1}).handle;
  const VkMultiDrawIndexedInfoEXT multiple[] = {{0, 2, 1}, {2, 1, 0}};
  const auto drawMultiple = EXTENSION_FUNCTION(*this, vkCmdDrawMultiIndexedEXT);
  const int32_t sharedOffset = 2;
  const std::pair<Recorder, Words> rows[] = {
      {[&](VkCommandBuffer c) { vkCmdDrawIndirect(c, plain, 4, 2, 20); }, {105, 105, 0, 0, 111, 0}},
      {[&](VkCommandBuffer c) { vkCmdDrawIndexedIndirect(c, indexed, 4, 2, 24); }, {0, 105, 111, 0, 105, 0}},
      {[&](VkCommandBuffer c) { vkCmdDrawIndexedIndirectCount(c, indexed, 4, counts, 0, 2, 24); },
       {0, 105, 111, 0, 105, 0}},
      {[&](VkCommandBuffer c) { vkCmdDrawIndexedIndirectCount(c, indexed, 4, counts, 4, 2, 24); },
       {0, 105, 0, 0, 105, 0}},
      {[&](VkCommandBuffer c) { drawMultiple(c, 2, multiple, 1, 3, 12, nullptr); }, {0, 103, 113, 0, 103, 0}},
      {[&](VkCommandBuffer c) { drawMultiple(c, 2, multiple, 1, 3, 12, &sharedOffset); }, {0, 0, 103, 0, 113, 103}}};
  for (size_t row = 0; row < std::size(rows); ++row) {
    CAPTURE(row);
    CHECK(drawn(rows[row].first) == rows[row].second);
  }
}

TEST_CASE_FIXTURE(Points, "an indexed query counts the primitives of its own stream") {
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 2);
  drawn([&](VkCommandBuffer commands) {
    for (const uint32_t stream : {0, 1}) {
      EXTENSION_FUNCTION(*this, vkCmdBeginQueryIndexedEXT)(commands, pool, stream, 0, stream);
      vkCmdDraw(commands, 5, 1, 0, 0);
      EXTENSION_FUNCTION(*this, vkCmdEndQueryIndexedEXT)(commands, pool, stream, stream);
      vkCmdDraw(commands, 1, 1, 0, 0);
    }
  });
  Words counts{9, 9};
  REQUIRE_VK(vkGetQueryPoolResults(device, pool, 0, 2, 8, counts.data(), 4, VK_QUERY_RESULT_WAIT_BIT));
  CHECK(counts == Words{5, 0});
}

TEST_CASE_FIXTURE(Points, "labels, tags and the mask of the only device leave draws as they are") {
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "label"};
  const VkDebugUtilsObjectTagInfoEXT tag{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_TAG_INFO_EXT,
                                         nullptr,
                                         VK_OBJECT_TYPE_PIPELINE,
                                         reinterpret_cast<uint64_t>(pipeline),
                                         1,
                                         3,
                                         "tag"};
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkSetDebugUtilsObjectTagEXT)(device, &tag));
  EXTENSION_FUNCTION(*this, vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
  EXTENSION_FUNCTION(*this, vkQueueInsertDebugUtilsLabelEXT)(queue, &label);
  CHECK(drawn([&](VkCommandBuffer commands) {
          vkCmdSetDeviceMask(commands, 1);
          EXTENSION_FUNCTION(*this, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
          vkCmdDraw(commands, 1, 1, 0, 0);
          EXTENSION_FUNCTION(*this, vkCmdInsertDebugUtilsLabelEXT)(commands, &label);
          EXTENSION_FUNCTION(*this, vkCmdEndDebugUtilsLabelEXT)(commands);
          vkCmdDraw(commands, 1, 1, 2, 0);
        }) == Words{100, 0, 100, 0, 0, 0});
  EXTENSION_FUNCTION(*this, vkQueueEndDebugUtilsLabelEXT)(queue);
}

TEST_CASE_FIXTURE(Gpu, "each subpass of an extensible render pass has its own attachment") {
  const Image images[] = {image(VK_FORMAT_R32_UINT, 2, 1), image(VK_FORMAT_R32_UINT, 2, 1)};
  const VkImageView views[] = {images[0].view, images[1].view};
  VkAttachmentDescription2 attachments[2];
  VkAttachmentReference2 references[2];
  VkSubpassDescription2 subpasses[2];
  for (const uint32_t i : {0, 1}) {
    attachments[i] = {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                      .format = VK_FORMAT_R32_UINT,
                      .samples = VK_SAMPLE_COUNT_1_BIT,
                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                      .initialLayout = kGeneral,
                      .finalLayout = kGeneral};
    references[i] = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, i, kGeneral};
    subpasses[i] = {.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                    .colorAttachmentCount = 1,
                    .pColorAttachments = &references[i]};
  }
  VkRenderPass pass = make(vkCreateRenderPass2, vkDestroyRenderPass,
                           {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, nullptr, 0, 2, attachments, 2, subpasses});
  VkExtent2D granularity{};
  vkGetRenderAreaGranularity(device, pass, &granularity);
  CHECK(Words{granularity.width, granularity.height} == Words{1, 1});
  VkFramebuffer framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 2, views, 2, 1, 1});
  const VkClearValue clears[] = {{{.uint32 = {1}}}, {{.uint32 = {2}}}};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{}, {2, 1}}, 2, clears};
  const VkSubpassBeginInfo next{VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
  const VkSubpassEndInfo end{VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
  run([&](VkCommandBuffer commands) {
    const auto paint = [&](int32_t x, uint32_t value) {
      const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{.uint32 = {value}}}};
      const VkClearRect pixel{{{x, 0}, {1, 1}}, 0, 1};
      vkCmdClearAttachments(commands, 1, &clear, 1, &pixel);
    };
    vkCmdBeginRenderPass2(commands, &begin, &next);
    paint(0, 7);
    vkCmdNextSubpass2(commands, &next, &end);
    paint(1, 8);
    vkCmdEndRenderPass2(commands, &end);
  });
  CHECK(read(images[0]) == Words{7, 1});
  CHECK(read(images[1]) == Words{2, 8});
}

TEST_CASE_FIXTURE(Gpu, "an event with a dependency orders two copies, and is reset by the queue or the host") {
  VkEvent event = make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const Buffer words = buffer(Words(2));
  run([&](VkCommandBuffer commands) {
    const VkBufferCopy onward{0, 4, 4};
    vkCmdFillBuffer(commands, words.handle, 0, 4, 7);
    vkCmdSetEvent2(commands, event, &kDependency);
    vkCmdWaitEvents2(commands, 1, &event, &kDependency);
    vkCmdCopyBuffer(commands, words.handle, words.handle, 1, &onward);
  });
  CHECK(words.values() == Words{7, 7});
  CHECK(vkGetEventStatus(device, event) == VK_EVENT_SET);
  run([&](VkCommandBuffer commands) { vkCmdResetEvent2(commands, event, kAllStages); });
  CHECK(vkGetEventStatus(device, event) == VK_EVENT_RESET);
  REQUIRE_VK(vkSetEvent(device, event));
  CHECK(vkGetEventStatus(device, event) == VK_EVENT_SET);
  REQUIRE_VK(vkResetEvent(device, event));
  CHECK(vkGetEventStatus(device, event) == VK_EVENT_RESET);
}

TEST_CASE_FIXTURE(Gpu, "trimming a pool keeps the commands of its buffers") {
  const Buffer word = buffer({0});
  run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, word.handle, 0, 4, 1); });
  VkCommandBuffer kept = record([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, word.handle, 0, 4, 2); });
  vkTrimCommandPool(device, commandPool, 0);
  submit(kept);
  REQUIRE_VK(vkQueueWaitIdle(queue));
  CHECK(word.values() == Words{2});
}

}  // namespace
}  // namespace lanewise::test
