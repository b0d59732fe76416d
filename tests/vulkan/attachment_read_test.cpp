// Fragments that read what earlier ones left: through input attachments, and in critical sections.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

constexpr VkDescriptorType kInput = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
/// Odd, so that neither tiles nor quads are whole.
constexpr uint32_t kSide = 75;
constexpr size_t kPixels = size_t{kSide} * kSide;

const std::string kCoverWithInstance = R"(
  layout(location = 0) flat out uint instance;
  void main() {
    instance = gl_InstanceIndex;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1);
  })";
/// Appends the instance's number to the digits that are there.
const std::string kAppendDigit = R"(
  layout(location = 0) flat in uint instance;
  layout(input_attachment_index = 0, binding = 0) uniform usubpassInput before;
  layout(location = 0) out uint color;
  void main() { color = 10 * subpassLoad(before).x + instance; })";

struct Reader : Gpu {
  Reader() {
    write(set, 0, kInput, VkDescriptorImageInfo{VK_NULL_HANDLE, picture.view, kGeneral});
    targets.colors[0].clearValue.color.uint32[0] = 9;
  }

  Image picture = image(VK_FORMAT_R32_UINT, kSide, kSide);
  Targets targets{{picture}};
  Layout input = layout({{0, kInput, 1, VK_SHADER_STAGE_FRAGMENT_BIT}}, 0);
  VkDescriptorSet set = allocateSet(input);
  PipelineState state{.vertexShader = kCoverWithInstance, .fragmentShader = kAppendDigit};
};

TEST_CASE_FIXTURE(Reader,
                  "in dynamic rendering, a draw reads the clear value, or what the draws before a barrier left") {
  draw(*this, targets, graphicsPipeline(*this, input, targets, state), [&](VkCommandBuffer commands) {
    const VkRenderingInputAttachmentIndexInfo indices{VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, nullptr,
                                                      1};
    CALL_EXTENSION(vkCmdSetRenderingInputAttachmentIndicesKHR, commands, &indices);
    vkCmdBindDescriptorSets(commands, kGraphics, input.handle, 0, 1, &set, 0, nullptr);
    vkCmdDraw(commands, 3, 1, 0, 1);
    const VkMemoryBarrier written{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                  VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                         VK_DEPENDENCY_BY_REGION_BIT, 1, &written, 0, nullptr, 0, nullptr);
    vkCmdDraw(commands, 3, 1, 0, 2);
  });
  CHECK(read(picture) == Words(kPixels, 912));
}

TEST_CASE_FIXTURE(Reader, "in rasterization order, a fragment reads what all earlier ones left, without a barrier") {
  state.color.flags = VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
  VkPipeline reads = graphicsPipeline(*this, input, targets, state);
  VkPipeline paints = graphicsPipeline(
      *this, input, targets, {.fragmentShader = "layout(location = 0) out uint color; void main() { color = 7; }"});
  draw(*this, targets, reads, [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, input.handle, 0, 1, &set, 0, nullptr);
    vkCmdDraw(commands, 3, 3, 0, 1);
    vkCmdBindPipeline(commands, kGraphics, paints);
    setViewportAndScissor(commands, {{0, 0}, {kSide, 1}});
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdBindPipeline(commands, kGraphics, reads);
    setViewportAndScissor(commands, targets.area);
    vkCmdDraw(commands, 3, 2, 0, 4);
  });
  Words expected(kPixels, 912345);
  std::fill_n(expected.begin(), kSide, 745);
  CHECK(read(picture) == expected);
}

TEST_CASE_FIXTURE(Gpu, "a pass sends outputs to the attachments that its locations name") {
  const std::vector pictures{image(VK_FORMAT_R32_UINT, 1, 1), image(VK_FORMAT_R32_UINT, 1, 1),
                             image(VK_FORMAT_R32_UINT, 1, 1)};
  const Targets targets(pictures);
  const Words locations{1, VK_ATTACHMENT_UNUSED, 0};
  const VkRenderingAttachmentLocationInfo info{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, 3,
                                               locations.data()};
  const std::string twoOutputs =
      "layout(location = 0) out uint a; layout(location = 1) out uint b; void main() { a = 5; b = 6; }";
  draw(*this, targets, graphicsPipeline(*this, layout(), targets, {.fragmentShader = twoOutputs, .chain = &info}),
       [&](VkCommandBuffer commands) {
         CALL_EXTENSION(vkCmdSetRenderingAttachmentLocationsKHR, commands, &info);
         vkCmdDraw(commands, 3, 1, 0, 0);
       });
  CHECK(Words{read(pictures[0])[0], read(pictures[1])[0], read(pictures[2])[0]} == Words{6, 0, 5});
}

TEST_CASE_FIXTURE(Gpu, "fragments of one pixel pass an interlock in turn, even if they share no sample") {
  const Image picture = image(VK_FORMAT_R8_UNORM, 1, 1, {.samples = VK_SAMPLE_COUNT_4_BIT});
  const Targets targets({picture});
  const Layout one = layout({kStorage});
  // Each instance is a strip that holds one of the standard samples.
  PipelineState state{.vertexShader = R"(
      layout(location = 0) flat out uint instance;
      void main() {
        instance = gl_InstanceIndex + 1;
        gl_Position = vec4(gl_InstanceIndex / 2.0 - 1 + (gl_VertexIndex == 1 ? 0.5 : 0), gl_VertexIndex == 2 ? 99 : -1, 0, 1);
      })",
                      .fragmentShader = R"(
      #extension GL_ARB_fragment_shader_interlock : require
      layout(pixel_interlock_ordered) in;
      layout(location = 0) flat in uint instance;
      layout(binding = 0) coherent buffer B { uint digits[]; };
      void main() {
        beginInvocationInterlockARB();
        digits[uint(gl_FragCoord.x)] = 10 * digits[uint(gl_FragCoord.x)] + instance;
        endInvocationInterlockARB();
      })"};
  state.multisample.rasterizationSamples = picture.info.samples;
  state.blend.colorWriteMask = 0;
  const Buffer digits = buffer(Words(1));
  VkDescriptorSet set = setOf(one, {digits});
  draw(*this, targets, graphicsPipeline(*this, one, targets, state), [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, one.handle, 0, 1, &set, 0, nullptr);
    vkCmdDraw(commands, 3, 4, 0, 0);
  });
  CHECK(digits.values() == Words{1234});
}

}  // namespace
}  // namespace lanewise::test
