#include <doctest/doctest.h>

#include "jit/ir/error.h"
#include "tests/raster/scene.h"

namespace lanewise::test {
namespace {

constexpr VkFormat kFloats = VK_FORMAT_R32G32B32A32_SFLOAT;

TEST_CASE("inputs are interpolated with perspective, without it, or not at all, even across a clipped triangle") {
  for (const float lastDepth : {0.5F, -0.5F}) {
    Scene scene({.width = 32, .height = 32});
    const Picture& picture = scene.attach(0, kFloats);
    scene.useShaders(R"(
      layout(location = 0) in vec4 position;
      layout(location = 1) in vec4 tint;
      layout(location = 0) out float a;
      layout(location = 1) out float b;
      layout(location = 2) out float c;
      void main() { gl_Position = position; a = b = c = tint.x; })",
                     R"(
      layout(location = 0) in float a;
      layout(location = 1) noperspective in float b;
      layout(location = 2) flat in float c;
      layout(location = 0) out vec4 result;
      void main() { result = vec4(a, b, c, gl_FragCoord.w); })");
    scene.draw({scene.at(0, 0, {3}, 0.5F, 1), scene.at(0, 80, {5}, 0.5F, 2), scene.at(80, 0, {11}, lastDepth, 4)});
    scene.finish();
    CHECK(scene.exceptionsTo([&](int x, int y) {
      const float b = (y + 0.5F) / 80;
      const float c = (x + 0.5F) / 80;
      const float a = 1 - b - c;
      const float inverseW = a + b / 2 + c / 4;
      return isNear(picture.at<Vec4>(x, y),
                    {(3 * a + 5 * b / 2 + 11 * c / 4) / inverseW, 3 * a + 5 * b + 11 * c, 3, inverseW});
    }) == 0);
  }
}

TEST_CASE("a line interpolates along itself, and takes flat values from the provoking end") {
  Scene scene({.width = 16, .height = 2});
  const Picture& picture = scene.attach(0, kFloats);
  scene.useShaders(R"(
    layout(location = 0) in vec4 position;
    layout(location = 0) out float a;
    layout(location = 1) out int b;
    void main() { gl_Position = position; a = b = gl_VertexIndex; })",
                   R"(
    layout(location = 0) in float a;
    layout(location = 1) flat in int b;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(a, b, gl_PrimitiveID, 1); })");
  scene.state.input.topology = raster::Topology::LineList;
  scene.state.raster.lastVertexProvokes = true;
  scene.draw({scene.at(0, 0.5), scene.at(16, 0.5), scene.at(0, 1.5), scene.at(16, 1.5)});
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, float y) {
    return isNear(picture.at<Vec4>(x, y), {2 * y + (x + 0.5F) / 16, 2 * y + 1, y, 1});
  }) == 0);
}

TEST_CASE("helper invocations give derivatives, and write no memory") {
  Scene scene;
  const Picture& picture = scene.attach(0, kFloats);
  std::vector<uint32_t> count(1);
  scene.bindBuffer(count);
  scene.useShaders(kPlainVertex, R"(
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(binding = 0) buffer Count { uint count; };
    layout(location = 0) in vec4 color;
    layout(location = 0) out vec4 result;
    void main() {
      if (gl_FragCoord.y > 4 && gl_FragCoord.y < 5) demote;
      atomicAdd(count, 1);
      result = vec4(dFdx(color.x), dFdy(color.y), dFdyFine(float(helperInvocationEXT())), 1);
    })");
  scene.state.scissors[0] = {3, 4, 1, 2};
  scene.draw({scene.at(0, 0, {0, 0}), scene.at(32, 0, {64, 0}), scene.at(0, 32, {0, 96})});
  scene.finish();
  CHECK(count[0] == 1);
  CHECK(scene.exceptionsTo([&](int x, int y) {
    return isNear(picture.at<Vec4>(x, y), x == 3 && y == 5 ? Vec4{2, 3, -1, 1} : Vec4{});
  }) == 0);
}

TEST_CASE("a hidden fragment keeps its side effects, unless the shader asks for early tests") {
  for (const bool isEarly : {false, true}) {
    Scene scene;
    scene.attach(0, kFloats);
    scene.attach(raster::kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({0.5F}));
    scene.state.depthStencil = {true, true, abi::Comparison::Less};
    std::vector<uint32_t> count(1);
    scene.bindBuffer(count);
    scene.useShaders(kPlainVertex, std::string(isEarly ? "layout(early_fragment_tests) in;" : "") + R"(
      layout(binding = 0) buffer Count { uint count; };
      layout(location = 0) out vec4 result;
      void main() { result = vec4(atomicAdd(count, 1)); })");
    for (const float depth : {0.75F, 0.25F, 0.125F}) scene.drawAll({}, depth);
    scene.finish();
    CHECK(count[0] == (isEarly ? 2 : 3) * 256);
  }
}

TEST_CASE("a subgroup's quads are squares of pixels, and one atomic can count its fragments") {
  Scene scene({.width = 50, .height = 50});
  const Picture& picture = scene.attach(0, kFloats);
  std::array<uint32_t, 1> count{};
  scene.bindBuffer(count);
  scene.useShaders(kPlainVertex, R"(
    #extension GL_KHR_shader_subgroup_quad : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(binding = 0) buffer Count { uint count; };
    layout(location = 0) out vec4 result;
    void main() {
      result = subgroupQuadSwapDiagonal(gl_FragCoord);
      if (gl_HelperInvocation) return;
      uint fragments = subgroupAdd(1);
      if (subgroupElect()) atomicAdd(count, fragments);
    })");
  scene.state.scissors[0] = {1, 1, 48, 47};
  scene.drawAll();
  scene.finish();
  CHECK(count[0] == 48 * 47);
  CHECK(picture.at<Vec4>(1, 1) == Vec4{0.5, 0.5, 0, 1});
  CHECK(picture.at<Vec4>(20, 47) == Vec4{21.5, 46.5, 0, 1});
}

TEST_CASE("sample shading runs at each standard sample position") {
  uint32_t samples = 4;
  SUBCASE("of 4") {}
  SUBCASE("of 8") { samples = 8; }
  Scene scene({.samples = samples});
  const Picture& picture = scene.attach(0, kFloats);
  scene.useShaders(kPlainVertex, R"(
    layout(location = 0) sample in vec4 color;
    layout(location = 0) out vec4 result;
    void main() {
      result = vec4(color.x, gl_FragCoord.y + gl_SamplePosition.x, gl_SampleID * 16 + gl_SampleMaskIn[0],
                    interpolateAtSample(color.x, 2) + interpolateAtOffset(color.x, vec2(0.25, 0)));
    })");
  scene.draw({scene.at(0, 0, {0}), scene.at(32, 0, {32}), scene.at(0, 32, {0})});
  scene.finish();
  const auto locations = standardSamples(samples);
  const float interpolated = locations[2][0] / 16.0F + 0.75F;
  for (uint32_t s = 0; s < samples; ++s) {
    const float right = locations[s][0] / 16.0F;
    const float down = locations[s][1] / 16.0F;
    CHECK(scene.exceptionsTo([&](int x, int y) {
      return isNear(picture.at<Vec4>(x, y, 0, s),
                    {x + right, y + down + right, s * 16.0F + (1 << s), 2 * x + interpolated});
    }) == 0);
  }
}

TEST_CASE("the centroid and the input mask are those of the primitive, whatever hides part of it") {
  std::string modes;
  SUBCASE("with late tests") {}
  SUBCASE("with early tests") { modes = "layout(early_fragment_tests) in;"; }
  Scene scene({.width = 2, .height = 1, .samples = 4});
  const Picture& picture = scene.attach(0, kFloats);
  scene.attach(raster::kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({1}));
  scene.state.depthStencil = {true, true, abi::Comparison::Less};
  scene.useShaders(kPlainVertex, modes + R"(
    layout(location = 0) centroid in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(color.x, gl_SampleMaskIn[0], 0, 0); })");
  scene.state.multisample.sampleMask = 1;
  scene.drawAll({}, 0);
  scene.state.multisample.sampleMask = ~0U;
  scene.draw({scene.at(0.75, -8, {0.75}, 0.5), scene.at(16, 0, {16}, 0.5), scene.at(0.75, 8, {0.75}, 0.5)});
  scene.finish();
  CHECK(isNear(picture.at<Vec4>(0, 0, 0, 1), {0.875, 2}));
  CHECK(isNear(picture.at<Vec4>(1, 0, 0, 1), {1.5, 15}));
}

TEST_CASE("with post-depth coverage, the input mask lacks the samples that are hidden") {
  Scene scene({.width = 2, .height = 1, .samples = 4});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  scene.attach(raster::kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({1}));
  scene.state.depthStencil = {true, true, abi::Comparison::Less};
  scene.useShaders(kPlainVertex, R"(
    #extension GL_ARB_post_depth_coverage : require
    layout(post_depth_coverage) in;
    layout(location = 0) out uint result;
    void main() { result = gl_SampleMaskIn[0]; })");
  scene.state.multisample.sampleMask = 1;
  scene.drawAll({}, 0);
  scene.state.multisample.sampleMask = ~0U;
  scene.drawAll({}, 0.5);
  scene.finish();
  CHECK(picture.at<uint32_t>(1, 0, 0, 1) == 14);
}

TEST_CASE("the vertex shader picks the layer and the viewport") {
  Scene scene({.layers = 3});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  scene.useShaders(
      R"(
    #extension GL_ARB_shader_viewport_layer_array : require
    layout(location = 0) in vec4 position;
    void main() { gl_Position = position; gl_Layer = gl_InstanceIndex % 3; gl_ViewportIndex = gl_InstanceIndex / 3; })",
      "layout(location = 0) out uint result; void main() { result = 100 + gl_Layer * 10 + gl_ViewportIndex; }");
  for (const uint32_t viewports : {1, 16}) {
    scene.state.viewportCount = viewports;
    for (uint32_t i = 0; i < viewports; ++i) {
      scene.state.viewports[i] = {float(i), 0, 1, 16};
      scene.state.scissors[i] = {0, 0, 16, 16};
    }
    scene.draw({scene.at(0, 0), scene.at(32, 0), scene.at(0, 32)}, 3 * viewports);
    scene.finish();
    for (uint32_t layer = 0; layer < 3; ++layer) {
      CHECK(scene.exceptionsTo([&](uint32_t x, int y) {
        return picture.at<uint32_t>(x, y, layer) == (x < viewports ? 100 + layer * 10 + x : 0);
      }) == 0);
    }
  }
}

TEST_CASE("multiview draws each view of the mask into its layer, and leaves the other layers alone") {
  Scene scene({.layers = 3});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_SFLOAT, clearTo({7}));
  scene.pass.viewMask = 0b101;
  scene.useShaders(R"(
    #extension GL_EXT_multiview : require
    layout(location = 0) in vec4 position;
    layout(location = 0) out float view;
    void main() { gl_Position = position; view = gl_ViewIndex; })",
                   R"(
    #extension GL_EXT_multiview : require
    layout(location = 0) in float view;
    layout(location = 0) out float result;
    void main() { result = 100 + view * 10 + gl_ViewIndex; })");
  scene.drawAll();
  scene.finish();
  CHECK(std::array{picture.at<float>(5, 5, 0), picture.at<float>(5, 5, 1), picture.at<float>(5, 5, 2)} ==
        std::array<float, 3>{100, 0, 122});
}

TEST_CASE("an input attachment shows the clear, and after a barrier what was drawn") {
  Scene scene({.width = 80, .height = 70});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_SFLOAT, clearTo({3}));
  scene.pass.readsOwnAttachments = true;
  scene.bindImage(picture);
  scene.useShaders(kPlainVertex, R"(
    layout(input_attachment_index = 0, binding = 1) uniform subpassInput before;
    layout(location = 0) out float result;
    void main() { result = subpassLoad(before).x * 2 + floor(gl_FragCoord.x); })");
  scene.drawAll();
  scene.renderer().barrier();
  scene.drawAll();
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int y) { return picture.at<float>(x, y) == 12 + 3 * x; }) == 0);
}

TEST_CASE("statistics count vertices, primitives and invocations") {
  Scene scene;
  scene.attach(0, kFloats);
  std::array<uint64_t, raster::kStatisticCount> statistics{};
  scene.state.queries.statistics = statistics.data();
  scene.state.input.topology = raster::Topology::TriangleStrip;
  scene.draw({scene.at(0, 0), scene.at(16, 0), scene.at(0, 5), scene.at(16, 5)}, 3);
  scene.finish();
  CHECK(statistics == decltype(statistics){12, 6, 12, 0, 0, 6, 6, 3 * 16 * 5});
}

TEST_CASE("a program that cannot be drawn with is refused when it is made") {
  Scene scene;
  CHECK_THROWS_WITH_AS(
      scene.useShaders("layout(binding = 5) uniform U { vec4 p; }; void main() { gl_Position = p; }", ""),
      doctest::Contains("set 0, binding 5"), ir::InputError);
  CHECK_THROWS_WITH_AS(scene.useShaders({}), doctest::Contains("a vertex shader"), ir::InputError);
}

}  // namespace
}  // namespace lanewise::test
