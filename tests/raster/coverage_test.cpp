#include <doctest/doctest.h>

#include "tests/raster/scene.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

using raster::Topology;

/// A scene whose one attachment adds up the red of all fragments.
struct Counter : Scene {
  explicit Counter(const SceneOptions& options = {}) : Scene(options), counts(attach(0, VK_FORMAT_R32_SFLOAT)) {
    state.color.blends[0] = kAdd;
  }
  /// Ends the pass, and gives the number of pixels that do not have `expected(x, y)`.
  template <typename Expected>
  uint32_t differencesFrom(const Expected& expected) {
    finish();
    return exceptionsTo([&](int x, int y) { return counts.at<float>(x, y) == static_cast<float>(expected(x, y)); });
  }
  Picture& counts;
};

/// A grid that reaches past the picture, with its inner vertices moved about. Half of them land on sample positions.
void drawJitteredMesh(Scene& scene, Random& random, uint32_t cells, float reach, float width, float height) {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
  for (uint32_t y = 0; y <= cells; ++y) {
    for (uint32_t x = 0; x <= cells; ++x) {
      const auto place = [&](uint32_t i, float size) {
        const float at = (i + (i % cells == 0 ? 0 : random.between(-0.2F, 0.2F))) / cells * (size + 2 * reach) - reach;
        return random.below(2) == 0 ? at : std::round(at * 8) / 8;
      };
      vertices.push_back(scene.at(place(x, width), place(y, height), {1}, 0.5F, random.between(0.5F, 4)));
      const uint32_t i = y * (cells + 1) + x;
      if (x < cells && y < cells)
        indices.insert(indices.end(), {i, i + 1, i + cells + 1, i + 1, i + cells + 1, i + cells + 2});
    }
  }
  scene.draw(std::move(vertices), indexedDraw(indices));
  scene.finish();
}

TEST_CASE("a mesh covers each sample exactly once") {
  Random random(1);
  for (const compiler::Options& options : targets({16})) {
    for (const uint32_t samples : {1, 2, 4, 8}) {
      Counter scene({.width = 150, .height = 131, .samples = samples, .threads = 3, .compiler = options});
      // From triangles smaller than a pixel to ones that are clipped to the guard band.
      for (const auto& [cells, reach] :
           {std::pair(140U, 1.0F), {31U, 3.0F}, {7U, 9.0F}, {2U, 40.0F}, {3U, 1e5F}, {2U, 1e7F}}) {
        INFO(describe(options), ", ", samples, " samples, ", cells, " cells");
        drawJitteredMesh(scene, random, cells, reach, 150, 131);
        for (uint32_t sample = 0; sample < samples; ++sample) {
          CHECK(scene.exceptionsTo([&](int x, int y) { return scene.counts.at<float>(x, y, 0, sample) == 1; }) == 0);
        }
      }
    }
  }
}

TEST_CASE("triangles cover the samples that the top-left rule gives them") {
  Random random(2);
  for (const uint32_t samples : {1, 4, 8}) {
    Counter scene({.width = 128, .height = 128, .samples = samples});
    const auto locations = standardSamples(samples);
    std::vector<int> expected(128 * 128 * samples);
    for (int triangle = 0; triangle < 60; ++triangle) {
      const int64_t size = 8 << random.below(7);  // In eighths of a pixel, which puts many edges through samples.
      const std::array<int64_t, 2> origin{random.below(1024), random.below(1024)};
      std::array<std::array<int64_t, 2>, 3> p{};  // In sixteenths.
      for (auto& corner : p)
        corner = {2 * (origin[0] + random.below(2 * size) - size), 2 * (origin[1] + random.below(2 * size) - size)};
      scene.draw({scene.at(p[0][0] / 16.0F, p[0][1] / 16.0F), scene.at(p[1][0] / 16.0F, p[1][1] / 16.0F),
                  scene.at(p[2][0] / 16.0F, p[2][1] / 16.0F)});
      for (size_t i = 0; i < expected.size(); ++i) {
        const auto offset = locations[i % samples];
        // The rule is the same as moving the sample a little to the right, and much less down.
        const int64_t x = ((int64_t(i / samples % 128) * 16 + offset[0]) << 32) + (1 << 16);
        const int64_t y = ((int64_t(i / samples / 128) * 16 + offset[1]) << 32) + 1;
        const auto side = [&](int a, int b) {
          return (p[b][0] - p[a][0]) * (y - (p[a][1] << 32)) > (p[b][1] - p[a][1]) * (x - (p[a][0] << 32));
        };
        expected[i] += side(0, 1) == side(1, 2) && side(1, 2) == side(2, 0) && (side(0, 1) || side(1, 0)) ? 1 : 0;
      }
    }
    scene.finish();
    for (uint32_t s = 0; s < samples; ++s) {
      CHECK(scene.exceptionsTo([&](int x, int y) {
        return scene.counts.at<float>(x, y, 0, s) == expected[(y * 128 + x) * samples + s];
      }) == 0);
    }
  }
}

TEST_CASE("culling follows the front face, for small and for large triangles") {
  for (const uint32_t side : {16, 200}) {
    Counter scene({.width = side, .height = side});
    for (const raster::FrontFace face : {raster::FrontFace::Clockwise, raster::FrontFace::CounterClockwise}) {
      for (uint32_t mode = 0; mode < 4; ++mode) {
        scene.state.raster.frontFace = face;
        scene.state.raster.cullMode = static_cast<raster::CullMode>(mode);
        scene.drawAll();
        const uint32_t bit = face == raster::FrontFace::Clockwise ? VK_CULL_MODE_FRONT_BIT : VK_CULL_MODE_BACK_BIT;
        CHECK(scene.differencesFrom([&](int, int) { return (mode & bit) == 0; }) == 0);
      }
    }
  }
}

TEST_CASE("a draw stays within the viewport, the scissor and the render area") {
  Counter scene({.width = 200, .height = 100});
  scene.pass.area = {3, 5, 190, 90};
  scene.state.scissors[0] = {0, 9, 131, 100};
  scene.state.viewports[0] = {-20, 77, 200, -77};
  scene.counts.at<float>(2, 50) = 7;
  scene.drawAll();
  CHECK(scene.differencesFrom(
            [](int x, int y) { return x == 2 && y == 50 ? 7 : x >= 3 && x < 131 && y >= 9 && y < 77; }) == 0);
}

TEST_CASE("the near and far planes clip, unless depth is clamped") {
  Counter scene;
  const auto drawRamp = [&] {
    scene.draw({scene.at(0, 0, {1}, -0.5F), scene.at(32, 0, {1}, 3.5F), scene.at(0, 32, {1}, -0.5F)});
  };
  drawRamp();
  CHECK(scene.differencesFrom([](int x, int) { return x >= 4 && x < 12; }) == 0);
  scene.state.raster.negativeOneToOne = true;
  drawRamp();
  CHECK(scene.differencesFrom([](int x, int) { return x < 12; }) == 0);
  scene.state.raster.depthClamp = true;
  drawRamp();
  CHECK(scene.differencesFrom([](int, int) { return 1; }) == 0);
}

TEST_CASE("a floor that passes under the eye fills the picture below the horizon") {
  Counter scene;
  scene.draw({{{-1e4, 1, -11, -10}, {1}}, {{1e4, 1, -11, -10}, {1}}, {{0, 1, 999, 1000}, {1}}});
  CHECK(scene.differencesFrom([](int, int y) { return y >= 8; }) == 0);
}

TEST_CASE("a vertex that is not finite drops its triangle") {
  Counter scene;
  for (const float bad : {NAN, INFINITY}) {
    for (int axis = 0; axis < 3; ++axis) {
      std::vector vertices{scene.at(0, 0), scene.at(32, 0), scene.at(0, 32)};
      vertices[1].position[axis] = bad;
      scene.draw(vertices);
    }
  }
  CHECK(scene.differencesFrom([](int, int) { return 0; }) == 0);
}

TEST_CASE("clip distances cut a triangle, and cull distances only drop whole ones") {
  Counter scene;
  scene.useShaders(R"(
    layout(location = 0) in vec4 position;
    layout(location = 0) out vec4 color;
    out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[1]; };
    void main() {
      gl_Position = position;
      color = vec4(1);
      gl_ClipDistance[0] = position.x + 0.5;
      gl_ClipDistance[1] = 0.25 - position.y;
      gl_CullDistance[0] = gl_InstanceIndex == 0 ? position.x : -1.0;
    })",
                   kPlainFragment);
  scene.draw({scene.at(0, 0), scene.at(32, 0), scene.at(0, 32)}, 2);
  CHECK(scene.differencesFrom([](int x, int y) { return x >= 4 && y < 10; }) == 0);
}

TEST_CASE("a point is a square of its size, with coordinates from 0 to 1") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  scene.useShaders(
      "layout(location = 0) in vec4 position; void main() { gl_Position = position; gl_PointSize = 4; }",
      "layout(location = 0) out vec4 result; void main() { result = vec4(gl_PointCoord, gl_FrontFacing, 1); }");
  scene.state.input.topology = Topology::PointList;
  scene.draw({scene.at(5, 7), scene.at(-0.5F, 12)});
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int y) {
    const bool isInside = x >= 3 && x < 7 && y >= 5 && y < 9;
    return isNear(picture.at<Vec4>(x, y), isInside ? Vec4{(x - 2.5F) / 4, (y - 4.5F) / 4, 1, 1} : Vec4{});
  }) == 0);
}

TEST_CASE("a strict line is a rectangle around its segment") {
  Counter scene({.width = 128, .height = 128});
  scene.state.input.topology = Topology::LineList;
  scene.state.raster.lineWidth = 5;
  scene.draw({scene.at(10.1F, 20), scene.at(90.1F, 80)});
  CHECK(scene.differencesFrom([](int x, int y) {
    const double along = 0.8 * (x + 0.5 - 10.1) + 0.6 * (y + 0.5 - 20);
    return along > 0 && along < 100 && std::abs(0.8 * (y + 0.5 - 20) - 0.6 * (x + 0.5 - 10.1)) < 2.5;
  }) == 0);
}

TEST_CASE("a loop of Bresenham lines draws each of its pixels once") {
  Counter scene;
  scene.state.input.topology = Topology::LineStrip;
  scene.state.raster.lineMode = raster::LineMode::Bresenham;
  scene.draw({scene.at(2.5, 2.5), scene.at(12.5, 2.5), scene.at(12.5, 12.5), scene.at(2.5, 2.5)});
  CHECK(scene.differencesFrom(
            [](int x, int y) { return x >= 2 && x <= 12 && y >= 2 && y <= x && (y == 2 || x == 12 || x == y); }) == 0);
}

TEST_CASE("a stipple pattern goes on through a strip, and starts again for each line of a list") {
  for (const raster::LineMode mode : {raster::LineMode::Rectangular, raster::LineMode::Bresenham}) {
    Counter scene({.width = 1200, .height = 2, .threads = 2});
    scene.state.raster = {.lineMode = mode, .stippleEnable = true, .stipple = {3, 0x1C47}};
    const auto isInDash = [](int counter) { return 0x1C47 >> counter / 3 % 16 & 1; };
    const float inset = mode == raster::LineMode::Bresenham ? 0.5F : 0;
    std::vector<Vertex> strip;
    for (int x = 0; x <= 1190; x += 2) strip.push_back(scene.at(x + inset, 0.5));
    scene.state.input.topology = Topology::LineStrip;
    scene.draw(strip);
    scene.state.input.topology = Topology::LineList;
    scene.draw(
        {scene.at(100 - inset, 1.5), scene.at(50 - inset, 1.5), scene.at(50 - inset, 1.5), scene.at(-inset, 1.5)});
    CHECK(scene.differencesFrom([&](int x, int y) {
      return y == 0 ? x < 1190 && isInDash(x) : x < 100 && isInDash((99 - x) % 50);
    }) == 0);
  }
}

TEST_CASE("a smooth line's alpha is the share of the pixel that it covers") {
  Counter scene;
  scene.state.color.blends[0].color.source = abi::BlendFactor::SrcAlpha;
  scene.state.input.topology = Topology::LineList;
  scene.state.raster = {.lineMode = raster::LineMode::Smooth, .lineWidth = 2};
  scene.draw({scene.at(2.5, 5.25), scene.at(10, 5.25)});
  CHECK(scene.differencesFrom([](int x, int y) {
    const double across = y == 4 ? 0.75 : y == 5 ? 1 : y == 6 ? 0.25 : 0;
    return across * (x == 2 ? 0.5 : x > 2 && x < 10 ? 1 : 0);
  }) == 0);
}

TEST_CASE("polygon modes draw a triangle's edges or its corners") {
  Counter scene;
  scene.state.raster.lineMode = raster::LineMode::Bresenham;
  const std::vector triangle{scene.at(2.5, 2.5), scene.at(9.5, 2.5), scene.at(2.5, 9.5)};
  const auto edgesAt = [](int x, int y) {
    return x < 2 || y < 2 || x + y > 11 ? 0 : (x == 2) + (y == 2) + (x + y == 11);
  };
  scene.state.raster.polygonMode = raster::PolygonMode::Line;
  scene.draw(triangle);
  CHECK(scene.differencesFrom([&](int x, int y) { return edgesAt(x, y) > 0; }) == 0);
  scene.state.raster.polygonMode = raster::PolygonMode::Point;
  scene.draw(triangle);
  CHECK(scene.differencesFrom([&](int x, int y) { return edgesAt(x, y) == 2; }) == 0);
}

}  // namespace
}  // namespace lanewise::test
