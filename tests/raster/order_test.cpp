#include <doctest/doctest.h>

#include "tests/raster/scene.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

using abi::BlendFactor;

struct Rectangle {
  uint32_t left, top, right, bottom;
  Vec4 color;
  float depth;
};

Rectangle randomRectangle(Random& random, uint32_t side) {
  const uint32_t size = random.below(40) == 0 ? side : 6;
  const uint32_t left = random.below(side);
  const uint32_t top = random.below(side);
  return {left,
          top,
          std::min(left + 1 + random.below(size), side),
          std::min(top + 1 + random.below(size), side),
          random.color(),
          random.below(64) / 64.0F};
}

void append(const Scene& scene, const Rectangle& r, std::vector<Vertex>& vertices) {
  for (const int corner : {0, 1, 2, 1, 3, 2}) {
    vertices.push_back(
        scene.at(corner % 2 == 0 ? r.left : r.right, corner / 2 == 0 ? r.top : r.bottom, r.color, r.depth));
  }
}

/// What a pipeline that takes one fragment at a time would hold.
struct Model {
  enum Kind : uint8_t { Opaque, Blended, Cutout, Overlay, kKinds };

  void draw(const Rectangle& r, Kind kind) {
    for (uint32_t y = r.top; y < r.bottom; ++y) {
      for (uint32_t x = r.left; x < r.right; ++x) {
        auto& [color, depth] = pixels[y * kSide + x];
        if ((kind == Cutout && (x + y) % 3 == 0) || (kind != Overlay && r.depth >= depth)) continue;
        color = kind == Blended ? r.color[0] - color : r.color[0];
        if (kind == Opaque || kind == Cutout) depth = r.depth;
        ++samplesPassed;
      }
    }
  }

  static constexpr uint32_t kSide = 128;
  std::vector<std::pair<float, float>> pixels{kSide * kSide, {0, 1}};
  uint64_t samplesPassed = 0;
};

TEST_CASE("overlapping draws land in order, at any thread count") {
  for (const unsigned threads : {1, 2, 5}) {
    Random random(threads);
    Scene scene({.width = Model::kSide, .height = Model::kSide, .threads = threads});
    const Picture& colors = scene.attach(0, VK_FORMAT_R32_SFLOAT);
    const Picture& depths = scene.attach(raster::kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({1}));
    scene.useShaders(kPlainVertex, R"(
      layout(location = 0) in vec4 color;
      layout(location = 0) out vec4 result;
      void main() { if (int(gl_FragCoord.x + gl_FragCoord.y) % 3 == 1) discard; result = color; })");
    compiler::GraphicsProgram* cutout = scene.state.program;
    scene.useShaders(kPlainVertex, kPlainFragment);
    compiler::GraphicsProgram* plain = scene.state.program;
    uint64_t samplesPassed = 0;
    scene.state.queries.samplesPassed = &samplesPassed;

    Model model;
    for (int draw = 0; draw < 100; ++draw) {
      const auto kind = static_cast<Model::Kind>(random.below(Model::kKinds));
      scene.state.program = kind == Model::Cutout ? cutout : plain;
      // Subtraction shows any two fragments that change places.
      scene.state.color.blends[0] = {kind == Model::Blended,
                                     {BlendFactor::One, BlendFactor::One, abi::BlendOp::Subtract}};
      scene.state.depthStencil = {kind != Model::Overlay, kind != Model::Blended, abi::Comparison::Less};
      std::vector<Vertex> vertices;
      for (uint32_t count = random.below(kind == Model::Blended ? 400 : 60); count != 0; --count) {
        const Rectangle rectangle = randomRectangle(random, Model::kSide);
        append(scene, rectangle, vertices);
        model.draw(rectangle, kind);
      }
      scene.draw(std::move(vertices));
    }
    scene.finish();
    CHECK(scene.exceptionsTo([&](int x, int y) {
      return std::pair(colors.at<float>(x, y), depths.at<float>(x, y)) == model.pixels[y * Model::kSide + x];
    }) == 0);
    CHECK(samplesPassed == model.samplesPassed);
  }
}

TEST_CASE("a pass that takes several segments keeps its order and its discardable attachments") {
  Scene scene({.width = 256, .height = 256, .threads = 2});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_SFLOAT);
  scene.attach(raster::kDepthAttachment, VK_FORMAT_D16_UNORM, clearTo({1}));
  scene.pass.attachments[raster::kDepthAttachment].store = raster::StoreOp::DontCare;
  scene.state.depthStencil = {true, true, abi::Comparison::LessOrEqual};
  scene.state.color.blends[0] = {true, {BlendFactor::One, BlendFactor::One, abi::BlendOp::Subtract}};
  // Sixteen rounds over the pixels, a triangle each. The rounds after the tenth are further away, and hidden.
  scene.useShaders(R"(
    layout(location = 0) in vec4 position;
    layout(location = 0) out vec4 color;
    void main() {
      int round = gl_InstanceIndex >> 16;
      gl_Position = position + vec4(vec2(gl_InstanceIndex & 255, gl_InstanceIndex >> 8 & 255) / 128, round < 10 ? 0.25 : 0.5, 0);
      color = vec4(round * round);
    })",
                   kPlainFragment);
  scene.draw({scene.at(0.25, 0.25), scene.at(1, 0.25), scene.at(0.25, 1)}, 16 << 16);
  scene.finish();
  CHECK(scene.exceptionsTo(
            [&](int x, int y) { return picture.at<float>(x, y) == 81 - 64 + 49 - 36 + 25 - 16 + 9 - 4 + 1; }) == 0);
}

TEST_CASE("each of many draws sees its own push constants") {
  Scene scene({.width = 256, .height = 128, .threads = 2});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  const std::string push = "layout(push_constant) uniform Push { uint number; };";
  scene.useShaders(
      push + "void main() { gl_Position = vec4((vec2(number % 256, number / 256) + 0.5) / vec2(128, 64) - 1, 0, 1); }",
      push + "layout(location = 0) out uint result; void main() { result = number; }");
  scene.state.input.topology = raster::Topology::PointList;
  scene.renderer().setState(scene.state);
  for (uint32_t number = 0; number < 256 * 128; ++number) {
    std::memcpy(scene.bindings.pushConstants.data(), &number, sizeof(number));
    scene.renderer().draw({.count = 1}, scene.bindings);
  }
  scene.finish();
  CHECK(scene.exceptionsTo([&](uint32_t x, uint32_t y) { return picture.at<uint32_t>(x, y) == y * 256 + x; }) == 0);
}

/// Enough is drawn that the kernel for whole blocks takes over from the one for quads between the two passes.
TEST_CASE("the picture is the same for every width, instruction set, thread count and form of kernel") {
  std::vector<std::byte> first;
  unsigned threads = 0;
  for (const compiler::Options& options : targets()) {
    INFO(describe(options));
    Scene scene({.width = 301, .height = 203, .samples = 2, .threads = ++threads, .compiler = options});
    const Picture& picture = scene.attach(0, VK_FORMAT_R32_SFLOAT);
    scene.attach(raster::kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({1}));
    scene.state.color.blends[0] = {true, {BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha}};
    scene.state.depthStencil = {true, true, abi::Comparison::Less};
    scene.useShaders(kPlainVertex, R"(
      layout(location = 0) in vec4 color;
      layout(location = 0) out vec4 result;
      void main() { result = color + 9 * fwidth(color.gbar) + gl_FragCoord.zwxy / 512; })");
    Random random(4);
    std::vector<Vertex> vertices(60);
    for (Vertex& vertex : vertices)
      vertex = scene.at(random.between(-50, 350), random.between(-50, 250), random.color(), random.between(-0.1F, 1.1F),
                        random.between(1, 3));
    for (int pass = 0; pass < 2; ++pass) {
      scene.draw(vertices);
      scene.finish();
      if (first.empty()) first = picture.bytes();
      CHECK((picture.bytes() == first));
      for (int i = 0; i < 10; ++i) scene.drawAll({}, 0.9F - i * 0.01F);
      scene.finish();
    }
  }
}

TEST_CASE("a pixel that is shaded without its quad has the same derivatives and level of detail") {
  unsigned kernels = 0;
  const compiler::Options options{.verify = true, .trace = [&](auto, const auto&) { ++kernels; }, .traced = "stage"};
  Scene scene({.width = 200, .height = 200, .compiler = options});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  const Picture texture({VK_FORMAT_R8_UNORM, {16, 16}}, abi::Aspect::Color);
  scene.bindImage(texture);
  scene.useShaders(kPlainVertex, R"(
    layout(location = 0) in vec4 color;
    layout(location = 0) out vec4 result;
    layout(binding = 1) uniform sampler2D picture;
    void main() {
      result = vec4(dFdxFine(color.r * color.g), dFdyFine(color.b + gl_FragCoord.z), fwidthCoarse(sqrt(color.a)),
                    textureQueryLod(picture, color.rg * textureSize(picture, 0)).y);
    })");
  Random random(9);
  std::vector<Vertex> vertices;
  for (int triangle = 0; triangle < 8000; ++triangle) {
    const float x = random.between(0, 200);
    const float y = random.between(0, 200);
    for (int corner = 0; corner < 3; ++corner) {
      vertices.push_back(scene.at(x + random.between(-5, 5), y + random.between(-5, 5), random.color(),
                                  random.between(0, 1), random.between(1, 1.2F)));
    }
  }
  const auto render = [&] {
    scene.draw(vertices);
    scene.finish();
  };
  render();
  const std::vector<std::byte> inQuads = picture.bytes();
  const unsigned coldKernels = kernels;
  for (int pass = 0; pass < 40 && kernels == coldKernels; ++pass) render();
  REQUIRE(kernels == coldKernels + 1);
  render();
  CHECK((picture.bytes() == inQuads));
}

}  // namespace
}  // namespace lanewise::test
