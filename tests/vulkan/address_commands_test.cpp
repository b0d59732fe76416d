// Commands that take device addresses in place of buffers.
#include "tests/vulkan/fixture/row.h"

#define CALL(name, ...) DEVICE_FUNCTION(*this, name)(__VA_ARGS__)

namespace lanewise::test {
namespace {

struct Addresses : Row {
  Addresses() : Row({}, false) {}

  /// All of a buffer but its first words.
  VkDeviceAddressRangeKHR rangeOf(const Buffer& buffer, VkDeviceSize skipped = 0) const {
    return {addressOf(buffer.handle) + 4 * skipped, buffer.bytes.size() - 4 * skipped};
  }
  VkStridedDeviceAddressRangeKHR recordsOf(const Buffer& buffer, VkDeviceSize stride) const {
    return {addressOf(buffer.handle), buffer.bytes.size(), stride};
  }
  VkBindTransformFeedbackBuffer2InfoEXT feedbackIn(const Buffer& buffer) const {
    return {VK_STRUCTURE_TYPE_BIND_TRANSFORM_FEEDBACK_BUFFER_2_INFO_EXT, nullptr, rangeOf(buffer)};
  }
};

TEST_CASE("the newer extensions have the numbers that Khronos gave them") {
  CHECK(VK_STRUCTURE_TYPE_BIND_INDEX_BUFFER_3_INFO_KHR == 1000318007);
  CHECK(VK_STRUCTURE_TYPE_BIND_TRANSFORM_FEEDBACK_BUFFER_2_INFO_EXT == 1000318013);
  CHECK(VK_STRUCTURE_TYPE_SWAPCHAIN_FLAGS_SURFACE_CAPABILITIES_EXT == 1000616001);
  CHECK(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_11_FEATURES_KHR == 1000657000);
  CHECK(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVE_RESTART_INDEX_FEATURES_EXT == 1000678000);
}

TEST_CASE_FIXTURE(Addresses, "memory is filled, updated and copied, to an image and back too") {
  const Buffer first = buffer(Words(5)), second = buffer(Words(5)), third = buffer(Words(3));
  const VkDeviceAddressRangeKHR filled = rangeOf(first, 1), updated = rangeOf(first, 3);
  const VkDeviceMemoryCopyKHR between{VK_STRUCTURE_TYPE_DEVICE_MEMORY_COPY_KHR, nullptr, filled, 0, rangeOf(second)};
  const VkCopyDeviceMemoryInfoKHR copy{VK_STRUCTURE_TYPE_COPY_DEVICE_MEMORY_INFO_KHR, nullptr, 1, &between};
  const Image column = image(VK_FORMAT_R32_UINT, 1, 2);
  VkDeviceMemoryImageCopyKHR region{VK_STRUCTURE_TYPE_DEVICE_MEMORY_IMAGE_COPY_KHR,
                                    nullptr,
                                    rangeOf(second),
                                    0,
                                    2,
                                    0,
                                    {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    kGeneral,
                                    {},
                                    {1, 2, 1}};
  const VkCopyDeviceMemoryImageInfoKHR texels{VK_STRUCTURE_TYPE_COPY_DEVICE_MEMORY_IMAGE_INFO_KHR, nullptr,
                                              column.handle, 1, &region};
  run([&](VkCommandBuffer commands) {
    const uint32_t nine = 9;
    CALL(vkCmdFillMemoryKHR, commands, &filled, 0, 7);
    barrier(commands);
    CALL(vkCmdUpdateMemoryKHR, commands, &updated, 0, sizeof nine, &nine);
    barrier(commands);
    CALL(vkCmdCopyMemoryKHR, commands, &copy);
    barrier(commands);
    CALL(vkCmdCopyMemoryToImageKHR, commands, &texels);
    barrier(commands);
    region.addressRange = rangeOf(third, 1);
    region.addressRowLength = 0;
    CALL(vkCmdCopyImageToMemoryKHR, commands, &texels);
  });
  CHECK(first.values() == Words{0, 7, 7, 9, 7});
  CHECK(second.values() == Words{7, 7, 9, 7, 0});
  CHECK(third.values() == Words{0, 7, 9});
}

TEST_CASE_FIXTURE(Addresses, "a write that passes the end of its allocation fails its command buffer") {
  const VkDeviceAddressRangeKHR tooLong{rangeOf(buffer(Words(4))).address, 1 << 20};
  VkCommandBuffer commands = record([](VkCommandBuffer) {});
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  REQUIRE_VK(vkBeginCommandBuffer(commands, &begin));
  CALL(vkCmdFillMemoryKHR, commands, &tooLong, 0, 7);
  CHECK(vkEndCommandBuffer(commands) == VK_ERROR_UNKNOWN);
  CHECK(takeMessages().at(0).find("1048576 bytes at a device address are not all in one") != std::string::npos);
  const VkSubmitInfo submission{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE) == VK_ERROR_UNKNOWN);
  CHECK(takeMessages().at(0) == "a command buffer that failed is submitted");
  REQUIRE_VK(vkResetCommandPool(device, commandPool, 0));
  REQUIRE_VK(vkBeginCommandBuffer(commands, &begin));
  CHECK(vkEndCommandBuffer(commands) == VK_SUCCESS);
}

TEST_CASE_FIXTURE(Addresses, "draws take their vertices, indices, parameters and counts from addresses") {
  PipelineState state = points(pointAt("given.x", "given.y", "layout(location = 0) in uvec2 given;"));
  state.bindings = {{0, 8}};
  state.attributes = {{0, 0, VK_FORMAT_R32G32_UINT}};
  state.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
  const VkBindVertexBuffer3InfoKHR vertices{VK_STRUCTURE_TYPE_BIND_VERTEX_BUFFER_3_INFO_KHR, nullptr, VK_TRUE,
                                            recordsOf(buffer(Words{0, 10, 0, 1, 11, 0, 2, 12, 0, 3, 13, 0}), 12)};
  const VkBindIndexBuffer3InfoKHR indices{VK_STRUCTURE_TYPE_BIND_INDEX_BUFFER_3_INFO_KHR, nullptr,
                                          rangeOf(buffer(Words{9, 3, 2}), 1), 0, VK_INDEX_TYPE_UINT32};
  // Either kind of draw can read these. They draw the first vertex or index, and then the second.
  const VkStridedDeviceAddressRangeKHR records = recordsOf(buffer(Words{1, 1, 0, 0, 0, 1, 1, 1, 0, 0}), 20);
  const VkDrawIndirect2InfoKHR both{VK_STRUCTURE_TYPE_DRAW_INDIRECT_2_INFO_KHR, nullptr, records, 0, 2};
  const VkDrawIndirectCount2InfoKHR one{
      VK_STRUCTURE_TYPE_DRAW_INDIRECT_COUNT_2_INFO_KHR, nullptr, records, 0, rangeOf(buffer(Words{0, 1}), 1), 0, 2};
  const auto drawn = [&](const auto function, const auto& info) {
    return after(state, [&](VkCommandBuffer commands) {
      CALL(vkCmdBindVertexBuffers3KHR, commands, 0, 1, &vertices);
      CALL(vkCmdBindIndexBuffer3KHR, commands, &indices);
      function(commands, &info);
    });
  };
  CHECK(drawn(DEVICE_FUNCTION(*this, vkCmdDrawIndirect2KHR), both) == Words{10, 11, 0, 0});
  CHECK(drawn(DEVICE_FUNCTION(*this, vkCmdDrawIndexedIndirect2KHR), both) == Words{0, 0, 12, 13});
  CHECK(drawn(DEVICE_FUNCTION(*this, vkCmdDrawIndirectCount2KHR), one) == Words{10, 0, 0, 0});
  CHECK(drawn(DEVICE_FUNCTION(*this, vkCmdDrawIndexedIndirectCount2KHR), one) == Words{0, 0, 0, 13});
}

TEST_CASE_FIXTURE(Addresses, "a dispatch takes its size from an address, and its condition from another") {
  const Layout sets = layout({kStorage});
  VkPipeline pipeline =
      computePipeline(sets, "layout(binding = 0) buffer B { uint x; }; void main() { atomicAdd(x, 1); }");
  const Buffer sum = buffer(Words(1)), words = buffer(Words{0, 2, 3, 1});
  const VkDispatchIndirect2InfoKHR size{VK_STRUCTURE_TYPE_DISPATCH_INDIRECT_2_INFO_KHR, nullptr, rangeOf(words, 1)};
  run([&](VkCommandBuffer commands) {
    bindWithSet(commands, kCompute, pipeline, sets, setOf(sets, {sum}));
    for (const uint32_t word : {0, 1, 2}) {
      const VkConditionalRenderingBeginInfo2EXT condition{VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_2_EXT,
                                                          nullptr, rangeOf(words, word), 0,
                                                          VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT};
      CALL(vkCmdBeginConditionalRendering2EXT, commands, &condition);
      CALL(vkCmdDispatchIndirect2KHR, commands, &size);
      CALL(vkCmdEndConditionalRenderingEXT, commands);
    }
  });
  CHECK(sum.values() == Words{6});
}

TEST_CASE_FIXTURE(Addresses,
                  "transform feedback keeps its vertices, its counter and its query's results at addresses") {
  const Buffer captured = bufferOfBytes(std::vector<std::byte>(16), VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
  const Buffer bytes = bufferOfBytes(std::as_bytes(std::span<const uint32_t>(Words{4})),
                                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT);
  const VkBindTransformFeedbackBuffer2InfoEXT target = feedbackIn(captured), counter = feedbackIn(bytes);
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1);
  const PipelineState state = points(
      pointAt("gl_VertexIndex", "kept = 5 + gl_VertexIndex", "layout(location = 1, xfb_offset = 0) out uint kept;"));
  after(state, [&](VkCommandBuffer commands) {
    CALL(vkCmdBindTransformFeedbackBuffers2EXT, commands, 0, 1, &target);
    vkCmdBeginQuery(commands, pool, 0, 0);
    CALL(vkCmdBeginTransformFeedback2EXT, commands, 0, 1, &counter);
    vkCmdDraw(commands, 4, 1, 0, 0);
    CALL(vkCmdEndTransformFeedback2EXT, commands, 0, 1, &counter);
    vkCmdEndQuery(commands, pool, 0);
  });
  CHECK(captured.values() == Words{0, 5, 6, 7});
  CHECK(after(state, [&](VkCommandBuffer commands) {
          CALL(vkCmdDrawIndirectByteCount2EXT, commands, 1, 0, &counter, 8, 4);
        }) == Words{5, 6, 0, 0});
  const Buffer counts = buffer(Words(3));
  const VkStridedDeviceAddressRangeKHR results = recordsOf(counts, 12);
  run([&](VkCommandBuffer commands) {
    CALL(vkCmdCopyQueryPoolResultsToMemoryKHR, commands, pool, 0, 1, &results, 0,
         VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  });
  CHECK(counts.values() == Words{3, 4, 1});
}

}  // namespace
}  // namespace lanewise::test
