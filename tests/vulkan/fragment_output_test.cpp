// Advanced blending, depth outside 0 to 1, and multisampled rendering to single-sampled attachments.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

void cover(VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); }

TEST_CASE_FIXTURE(Gpu, "advanced blending mixes where both cover the pixel, and keeps each where it is alone") {
  using Rgba = std::array<float, 4>;
  struct Case {
    VkBlendOp op;
    VkBlendOverlapEXT overlap;
    Rgba expected;
  };
  // Without their alphas, which are 1/2 and 3/4, the source is (1, 1/2, 0) and the destination (1/2, 1/2, 1).
  const Case cases[] = {
      {VK_BLEND_OP_MULTIPLY_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.5, 0.34375, 0.375, 0.875}},
      {VK_BLEND_OP_SCREEN_EXT, VK_BLEND_OVERLAP_CONJOINT_EXT, {0.625, 0.5, 0.75, 0.75}},
      {VK_BLEND_OP_DIFFERENCE_EXT, VK_BLEND_OVERLAP_DISJOINT_EXT, {0.625, 0.375, 0.75, 1}},
      {VK_BLEND_OP_ZERO_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0, 0, 0, 0}},
      {VK_BLEND_OP_XOR_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.3125, 0.25, 0.375, 0.5}},
      {VK_BLEND_OP_SRC_ATOP_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.5625, 0.375, 0.375, 0.75}},
      {VK_BLEND_OP_LINEARBURN_EXT, VK_BLEND_OVERLAP_CONJOINT_EXT, {0.375, 0.125, 0.25, 0.75}},
      {VK_BLEND_OP_HARDMIX_EXT, VK_BLEND_OVERLAP_CONJOINT_EXT, {0.625, 0.625, 0.75, 0.75}},
      {VK_BLEND_OP_PLUS_DARKER_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.625, 0.375, 0.5, 1}},
      {VK_BLEND_OP_INVERT_OVG_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.5, 0.5, 0.5, 0.875}},
      {VK_BLEND_OP_GREEN_EXT, VK_BLEND_OVERLAP_UNCORRELATED_EXT, {0.375, 0.25, 0.75, 0.75}},
      // The luminosities are 0.595 and 0.555, so the destination rises by 0.04, and is then clipped.
      {VK_BLEND_OP_HSL_LUMINOSITY_EXT, VK_BLEND_OVERLAP_CONJOINT_EXT, {0.39747, 0.39747, 0.75, 0.75}}};
  const Image picture = image(VK_FORMAT_R32G32B32A32_SFLOAT, 1, 1);
  Targets targets({picture});
  targets.colors[0].clearValue.color = {{0.375, 0.375, 0.75, 0.75}};
  for (const auto& [op, overlap, expected] : cases) {
    for (const bool isDynamic : {false, true}) {
      const VkPipelineColorBlendAdvancedStateCreateInfoEXT fixed{
          VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT, nullptr, VK_FALSE, VK_TRUE, overlap};
      const VkColorBlendAdvancedEXT dynamic{op, VK_FALSE, VK_TRUE, overlap};
      PipelineState state{.fragmentShader =
                              "layout(location = 0) out vec4 color; void main() { color = vec4(1, 0.5, 0, 0.5); }"};
      state.blend.blendEnable = VK_TRUE;
      state.blend.colorBlendOp = state.blend.alphaBlendOp = isDynamic ? VK_BLEND_OP_DARKEN_EXT : op;
      state.color.pNext = isDynamic ? nullptr : &fixed;
      if (isDynamic) state.dynamic = {VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT};
      draw(*this, targets, graphicsPipeline(*this, layout(), targets, state), [&, isDynamic](VkCommandBuffer commands) {
        if (isDynamic) CALL_EXTENSION(vkCmdSetColorBlendAdvancedEXT, commands, 0, 1, &dynamic);
        cover(commands);
      });
      const Rgba result = read<Rgba>(picture)[0];
      for (size_t c = 0; c < 4; ++c) CHECK(result[c] == doctest::Approx(expected[c]).epsilon(1e-4));
    }
  }
}

TEST_CASE_FIXTURE(Gpu, "with an unrestricted range, float depths are ordered below 0 and above 1") {
  const Image depth = image(VK_FORMAT_D32_SFLOAT, 1, 1);
  Targets targets({depth});
  targets.depthStencil.clearValue.depthStencil.depth = 100;
  // The rasterizer tests the first, and the kernel the second.
  for (const std::string fragment : {"", "void main() { gl_FragDepth = gl_FragCoord.z; }"}) {
    PipelineState state{.fragmentShader = fragment};
    state.depthStencil.depthTestEnable = state.depthStencil.depthWriteEnable = VK_TRUE;
    state.depthStencil.depthCompareOp = VK_COMPARE_OP_LESS;
    draw(*this, targets, graphicsPipeline(*this, layout(), targets, state), [](VkCommandBuffer commands) {
      for (const float at : {50.0F, -2.0F, -8.0F, -4.0F, 3e30F}) {
        const VkViewport viewport{0, 0, 1, 1, at, at};
        vkCmdSetViewportWithCount(commands, 1, &viewport);
        cover(commands);
      }
    });
    CHECK(read<float>(depth, VK_IMAGE_ASPECT_DEPTH_BIT) == std::vector{-8.0F});
  }
}

TEST_CASE_FIXTURE(Gpu, "a hard mix of a colour and its complement is 1, though the stored one was rounded down") {
  const Image picture = image(VK_FORMAT_R8G8B8A8_UNORM, 1, 1);
  Targets targets({picture});
  targets.colors[0].clearValue.color = {{0.75, 0.745F, 0, 1}};
  PipelineState state{.fragmentShader =
                          "layout(location = 0) out vec4 color; void main() { color = vec4(vec3(0.25), 1); }"};
  state.blend.blendEnable = VK_TRUE;
  state.blend.colorBlendOp = state.blend.alphaBlendOp = VK_BLEND_OP_HARDMIX_EXT;
  draw(*this, targets, graphicsPipeline(*this, layout(), targets, state), cover);
  CHECK(read(picture) == Words{0xFF0000FF});
}

TEST_CASE_FIXTURE(
    Gpu, "implicit samples start as the attachment's texel, last across a suspension, and are resolved to it") {
  const Image picture =
      image(VK_FORMAT_R32_SFLOAT, 2, 1, {.flags = VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT});
  upload(picture, buffer<float>({8, 16}));
  const VkMultisampledRenderToSingleSampledInfoEXT implicit{
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE, VK_SAMPLE_COUNT_8_BIT};
  Targets targets({picture});
  targets.chain = &implicit;
  targets.colors[0].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
  targets.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
  const VkSampleMask two = 0b1000'0001;
  PipelineState state{.fragmentShader = "layout(location = 0) out float color; void main() { color = 0; }"};
  state.multisample.rasterizationSamples = implicit.rasterizationSamples;
  state.multisample.pSampleMask = &two;
  VkPipeline pipeline = graphicsPipeline(*this, layout(), targets, state);
  run([&](VkCommandBuffer commands) {
    // Both draw the same two samples. A resolve between them would darken the pixels twice.
    for (const VkRenderingFlags flags : {VK_RENDERING_SUSPENDING_BIT, VK_RENDERING_RESUMING_BIT}) {
      targets.begin(commands, flags);
      vkCmdBindPipeline(commands, kGraphics, pipeline);
      cover(commands);
      vkCmdEndRendering(commands);
    }
  });
  CHECK(read<float>(picture) == std::vector{6.0F, 12.0F});
}

}  // namespace
}  // namespace lanewise::test
