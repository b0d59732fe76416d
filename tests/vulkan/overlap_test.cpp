// Commands overlap on the workers, and yet each sees what a barrier has made visible to it. Every writer here is slow
// and has one job, so that a reader which did not wait would find idle workers.
#include <thread>

#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

/// Gives 1, after some milliseconds.
const std::string kSlowOne = R"(
  uint slowOne(uint x) { for (uint i = 0; i < 300000; ++i) x = x * x + 2 * i | 1; return x % 2; })";
const std::string kWords = "layout(binding = 0) buffer B { uint words[]; };";
const std::string kPaintInput = R"(
  layout(location = 0) flat in uint value;
  layout(location = 0) out uint color;
  void main() { color = value; })";

std::string coverWith(const std::string& declarations, const std::string& value) {
  return declarations + "layout(location = 0) flat out uint value; void main() { value = " + value +
         "; gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1); }";
}

struct Overlap : Gpu {
  Overlap() : Gpu({{"LANEWISE_THREADS", "4"}}, true) {}

  /// Writes 3, 1, 1, 0, which are the parameters of a draw and of a dispatch. The first runs show that it is slow.
  void writeSlowly(VkCommandBuffer commands) const {
    bindWithSet(commands, kCompute, writer, buffers, set);
    for (int run = 0; run < 3; ++run) {
      vkCmdFillBuffer(commands, words.handle, 0, VK_WHOLE_SIZE, 0);
      barrier(commands);
      vkCmdDispatch(commands, 1, 1, 1);
      barrier(commands);
    }
  }

  /// Two tiles, so that they are a task.
  Image target() { return image(VK_FORMAT_R32_UINT, 65, 1); }

  void pass(VkCommandBuffer commands, const Targets& targets, VkPipeline pipeline, const Layout& layout,
            VkDescriptorSet bound, bool isIndirect = false) const {
    targets.begin(commands);
    bindWithSet(commands, kGraphics, pipeline, layout, bound);
    isIndirect ? vkCmdDrawIndirect(commands, words.handle, 0, 1, 0) : vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
  }

  Layout buffers = layout({kStorage});
  Buffer words = buffer(Words(8));
  VkDescriptorSet set = setOf(buffers, {words});
  VkPipeline writer = computePipeline(
      buffers, kWords + kSlowOne + "void main() { uint one = slowOne(words[0]); words[0] = 3 * one; words[1] = one; }");
};

TEST_CASE_FIXTURE(Overlap, "a copy and an indirect dispatch wait for a dispatch before their barrier") {
  const Buffer copy = buffer(Words(1));
  VkPipeline counter = computePipeline(buffers, kWords + "void main() { atomicAdd(words[7], 1); }");
  run([&](VkCommandBuffer commands) {
    writeSlowly(commands);
    const VkBufferCopy region{0, 0, 4};
    vkCmdCopyBuffer(commands, words.handle, copy.handle, 1, &region);
    vkCmdFillBuffer(commands, words.handle, 8, 4, 1);
    barrier(commands);
    bindWithSet(commands, kCompute, counter, buffers, set);
    vkCmdDispatchIndirect(commands, words.handle, 0);
  });
  CHECK(copy.values() == Words{3});
  CHECK(words.values()[7] == 3);
}

TEST_CASE_FIXTURE(Overlap, "a condition waits for a dispatch before its barrier") {
  VkPipeline counter = computePipeline(buffers, kWords + "void main() { atomicAdd(words[7], 1); }");
  run([&](VkCommandBuffer commands) {
    writeSlowly(commands);
    const VkConditionalRenderingBeginInfoEXT condition{.sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
                                                       .buffer = words.handle};
    EXTENSION_FUNCTION(*this, vkCmdBeginConditionalRenderingEXT)(commands, &condition);
    bindWithSet(commands, kCompute, counter, buffers, set);
    vkCmdDispatch(commands, 1, 1, 1);
    EXTENSION_FUNCTION(*this, vkCmdEndConditionalRenderingEXT)(commands);
  });
  CHECK(words.values()[7] == 1);
}

TEST_CASE_FIXTURE(Overlap, "a copy of queries waits for a dispatch that writes the same words") {
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_OCCLUSION, 1);
  run([&](VkCommandBuffer commands) {
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
    writeSlowly(commands);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, words.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
  });
  CHECK(words.values()[0] == 0);
  CHECK(words.values()[1] == 1);
}

TEST_CASE_FIXTURE(Overlap, "an event is set only when the dispatches before it have ended") {
  VkEvent event = make(vkCreateEvent, vkDestroyEvent, {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  submit(record([&](VkCommandBuffer commands) {
    writeSlowly(commands);
    vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  }));
  while (vkGetEventStatus(device, event) == VK_EVENT_RESET) std::this_thread::yield();
  CHECK(words.values()[0] == 3);
  REQUIRE_VK(vkQueueWaitIdle(queue));
}

TEST_CASE_FIXTURE(Overlap, "the scan for restarts waits for the dispatch that writes the indices") {
  const Image picture = target();
  const Targets targets{{picture}};
  // The indices become 3, restart, 0, 1, 2. Without the restart the strip would draw more than once.
  writer = computePipeline(buffers, kWords + kSlowOne + R"(
    void main() { uint one = slowOne(words[0]); words[0] = 3; words[1] = -one; words[3] = one; words[4] = 2; })");
  PipelineState state{.fragmentShader = kWords + "void main() { atomicAdd(words[7], 1); }"};
  state.vertexShader =
      "void main() { gl_Position = vec4(abs(gl_VertexIndex) == 1 ? 3 : -1, gl_VertexIndex < 2 ? -1 : 3, 0, 1); }";
  state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
  state.assembly.primitiveRestartEnable = VK_TRUE;
  VkPipeline pipeline = graphicsPipeline(*this, buffers, targets, state);
  run([&](VkCommandBuffer commands) {
    writeSlowly(commands);
    targets.begin(commands);
    bindWithSet(commands, kGraphics, pipeline, buffers, set);
    vkCmdBindIndexBuffer(commands, words.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 5, 1, 0, 0, 0);
    vkCmdEndRendering(commands);
  });
  CHECK(words.values()[7] == 65);
}

TEST_CASE_FIXTURE(Overlap, "a vertex shader and an indirect draw wait for a dispatch before their barrier") {
  const Image picture = target();
  const Targets targets{{picture}};
  VkPipeline reader =
      graphicsPipeline(*this, buffers, targets,
                       {.vertexShader = coverWith("readonly " + kWords, "words[0]"), .fragmentShader = kPaintInput});
  for (const bool isIndirect : {false, true}) {
    run([&](VkCommandBuffer commands) {
      writeSlowly(commands);
      pass(commands, targets, reader, buffers, set, isIndirect);
    });
    CHECK(read(picture) == Words(65, 3));
  }
}

TEST_CASE_FIXTURE(Overlap, "a vertex shader waits for the buffer that the fragments of an earlier pass write") {
  const Image picture = target();
  const Targets targets{{picture}};
  VkPipeline first = graphicsPipeline(
      *this, buffers, targets,
      {.fragmentShader = kWords + kSlowOne + "void main() { atomicAdd(words[0], slowOne(uint(gl_FragCoord.x))); }"});
  VkPipeline second =
      graphicsPipeline(*this, buffers, targets,
                       {.vertexShader = coverWith("readonly " + kWords, "words[0]"), .fragmentShader = kPaintInput});
  run([&](VkCommandBuffer commands) {
    pass(commands, targets, first, buffers, set);
    barrier(commands);
    pass(commands, targets, second, buffers, set);
  });
  CHECK(read(picture) == Words(65, 65));
}

TEST_CASE_FIXTURE(Overlap, "a vertex shader waits for the picture of an earlier pass") {
  const Image earlier = target();
  const Image later = target();
  const Targets firstTargets{{earlier}};
  const Targets secondTargets{{later}};
  const Layout images = layout({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  VkDescriptorSet imageSet = allocateSet(images);
  write(imageSet, 0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, earlier.view, kGeneral});
  VkPipeline first = graphicsPipeline(
      *this, buffers, firstTargets,
      {.fragmentShader =
           kSlowOne +
           "layout(location = 0) out uint color; void main() { color = 7 * slowOne(uint(gl_FragCoord.x)); }"});
  VkPipeline second =
      graphicsPipeline(*this, images, secondTargets,
                       {.vertexShader = coverWith("layout(binding = 0, r32ui) readonly uniform uimage2D earlier;",
                                                  "imageLoad(earlier, ivec2(0)).x"),
                        .fragmentShader = kPaintInput});
  run([&](VkCommandBuffer commands) {
    pass(commands, firstTargets, first, buffers, set);
    barrier(commands);
    pass(commands, secondTargets, second, images, imageSet);
  });
  CHECK(read(later) == Words(65, 7));
}

}  // namespace
}  // namespace lanewise::test
