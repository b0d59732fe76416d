#include <doctest/doctest.h>

#include "tests/raster/scene.h"

namespace lanewise::test {
namespace {

using abi::BlendFactor;
using abi::Comparison;
using abi::StencilOp;
using raster::kDepthAttachment;
using raster::kStencilAttachment;

const char* const kDepthFromShader = R"(
  layout(location = 0) out vec4 result;
  void main() { result = vec4(1); gl_FragDepth = gl_FragCoord.z; })";

TEST_CASE("every comparison holds for every depth format, whether or not the shader gives the depth") {
  for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_X8_D24_UNORM_PACK32, VK_FORMAT_D32_SFLOAT}) {
    for (const char* fragment : {kPlainFragment, kDepthFromShader}) {
      Scene scene;
      const Picture& picture = scene.attach(0, VK_FORMAT_R8_UNORM);
      scene.attach(kDepthAttachment, format, clearTo({0.25F}));
      scene.useShaders(kPlainVertex, fragment);
      for (uint32_t x = 0; x < 8; ++x) {
        for (uint32_t y = 0; y < 3; ++y) {
          scene.state.scissors[0] = {int(x), int(y), 1, 1};
          scene.state.depthStencil = {true, true, static_cast<Comparison>(x)};
          scene.drawAll({1}, 0.125F * (y + 1));
        }
      }
      scene.finish();
      CHECK(scene.exceptionsTo([&](int x, int y) {
        return picture.at<uint8_t>(x, y) == (x < 8 && (x >> y & 1) != 0 ? 255 : 0);
      }) == 0);
    }
  }
}

TEST_CASE("a second pass over the same triangles finds their depth equal") {
  uint32_t samples = 4;
  SUBCASE("with 4 samples") {}
  SUBCASE("with 8 samples") { samples = 8; }
  Scene scene({.width = 200, .height = 200, .samples = samples});
  scene.attach(0, VK_FORMAT_R8_UNORM);
  const Picture& depths = scene.attach(kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({1}));
  Random random(5);
  std::vector<Vertex> vertices(30);
  for (Vertex& vertex : vertices)
    vertex = scene.at(random.between(0, 200), random.between(0, 200), {}, random.between(0, 1), random.between(1, 9));
  scene.useShaders(kPlainVertex, "");
  scene.state.depthStencil = {true, true, Comparison::Less};
  scene.draw(vertices);
  // The bounds test moves the depth test from the rasterizer into the kernel.
  uint64_t passed = 0;
  scene.state.queries.samplesPassed = &passed;
  scene.state.depthStencil = {true, false, Comparison::Equal, true, {0, 1}};
  scene.draw(vertices);
  scene.finish();
  uint64_t covered = 0;
  for (uint32_t sample = 0; sample < samples; ++sample)
    covered += scene.exceptionsTo([&](int x, int y) { return depths.at<float>(x, y, 0, sample) == 1; });
  CHECK(covered > 0);
  CHECK(passed == covered);
}

TEST_CASE("depth bias adds the slope and the format's resolution, up to its clamp") {
  for (const uint32_t side : {16, 256}) {
    Scene scene({.width = side, .height = side});
    const Picture& depths = scene.attach(kDepthAttachment, VK_FORMAT_D16_UNORM);
    scene.state.depthStencil = {true, true, Comparison::Always};
    const double slope = 0.25 / side;
    for (const float clamp : {0.0F, 0.001F}) {
      scene.state.raster.depthBias = {true, 100, clamp, 2};
      scene.draw({scene.at(0, 0), scene.at(2.0F * side, 0, {}, 0.5F), scene.at(0, 2.0F * side)});
      scene.finish();
      const double bias = clamp != 0 ? clamp : 2 * slope + 100 * (0x1p-16 + 0x1p-23);
      CHECK(scene.exceptionsTo([&](int x, int y) {
        return isNear(depths.at<uint16_t>(x, y), ((x + 0.5) * slope + bias) * 65535, 1);
      }) == 0);
    }
  }
}

TEST_CASE("the unit of a float depth's bias follows its exponent, or is 24 bits, or is one") {
  using enum raster::BiasUnit;
  for (const auto& [unit, size] : {std::pair(OfFormat, 0x1p-26F), {Normalized, 0x1p-24F}, {One, 1.0F}}) {
    Scene scene;
    const Picture& depths = scene.attach(kDepthAttachment, VK_FORMAT_D32_SFLOAT);
    scene.state.depthStencil = {true, true, Comparison::Always};
    scene.state.raster.depthBias = {.enable = true, .constant = 0.25F / size, .unit = unit};
    scene.drawAll({}, 0.125F);
    scene.finish();
    CHECK(depths.at<float>(3, 3) == 0.375F);
  }
}

TEST_CASE("a bias of one unit changes every normalized depth") {
  for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_D24_UNORM_S8_UINT}) {
    Scene scene({.width = 256, .height = 4});
    scene.attach(kDepthAttachment, format);
    uint64_t passed = 0;
    scene.state.depthStencil = {true, true, Comparison::Greater};
    scene.state.queries.samplesPassed = &passed;
    for (const float units : {0.0F, 1.0F}) {
      scene.state.raster.depthBias = {true, units};
      scene.draw({scene.at(0, 0, {}, 0.3F), scene.at(512, 0, {}, 0.9F), scene.at(0, 8, {}, 0.3F)});
    }
    scene.finish();
    CHECK(passed == 2 * 256 * 4);
  }
}

TEST_CASE("the shader may give the stencil reference, and an attachment's writes may be switched off") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R8_UNORM);
  const Picture& stencil = scene.attach(kStencilAttachment, VK_FORMAT_S8_UINT);
  scene.useShaders(kPlainVertex, R"(
    #extension GL_ARB_shader_stencil_export : require
    layout(location = 0) out vec4 result;
    void main() { result = vec4(1); gl_FragStencilRefARB = int(gl_FragCoord.x) * 20; })");
  scene.state.depthStencil.stencilTest = true;
  scene.state.depthStencil.stencilOps.fill({.pass = StencilOp::Replace});
  scene.state.color.writeEnables = 0xFE;
  scene.drawAll();
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int y) {
    return stencil.at<uint8_t>(x, y) == x * 20 % 256 && picture.at<uint8_t>(x, y) == 0;
  }) == 0);
}

TEST_CASE("the bounds test looks at the stored depth") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R8_UNORM);
  const Picture& depths = scene.attach(kDepthAttachment, VK_FORMAT_D32_SFLOAT);
  scene.pass.attachments[kDepthAttachment].load = raster::LoadOp::Load;
  for (int i = 0; i < 256; ++i) depths.at<float>(i % 16, i / 16) = (i % 16) / 16.0F;
  scene.state.depthStencil = {.boundsTest = true, .bounds = {0.25F, 0.5F}};
  scene.drawAll({1}, 0.9F);
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int y) { return (picture.at<uint8_t>(x, y) != 0) == (x >= 4 && x <= 8); }) == 0);
}

TEST_CASE("each stencil operation applies to the outcome and the face that name it, under the write mask") {
  Scene scene({.width = 8, .height = 3});
  const Picture& stencils = scene.attach(kStencilAttachment, VK_FORMAT_S8_UINT, {0xFF});
  scene.attach(kDepthAttachment, VK_FORMAT_D32_SFLOAT, clearTo({0.5F}));
  scene.useShaders(kPlainVertex, "");
  raster::DepthStencilState& tests = scene.state.depthStencil;
  tests = {.depthTest = true, .depthCompare = Comparison::Less, .stencilTest = true};
  tests.stencilOps[0] = {StencilOp::Zero, StencilOp::Zero, StencilOp::Zero};
  for (int op = 0; op < 8; ++op) {
    const auto next = [&](int step) { return static_cast<StencilOp>((op + step) % 8); };
    tests.stencilOps[1] = {next(0), next(1), next(2), Comparison::Equal};
    for (int outcome = 0; outcome < 3; ++outcome) {
      tests.stencilValues[1] = {0x0F, 0x7F, outcome == 0 ? 0x21U : 0x2FU};
      scene.state.scissors[0] = {(op + outcome) % 8, outcome, 1, 1};
      scene.drawAll({}, outcome == 2 ? 0.75F : 0.25F);
    }
  }
  scene.finish();
  CHECK(scene.exceptionsTo([&](int op, int outcome) {
    const std::array results{0xFF, 0, outcome == 0 ? 0x21 : 0x2F, 0xFF, 0xFE, 0, 0, 0xFE};
    return stencils.at<uint8_t>(op, outcome) == (results[op] | 0x80);
  }) == 0);
}

TEST_CASE("every blend factor and operation gives the specification's equation") {
  const Vec4 s{0.9F, 0.2F, 0.4F, 0.7F};
  const Vec4 d{0.1F, 0.6F, 0.3F, 0.5F};
  const Vec4 k{0.15F, 0.35F, 0.55F, 0.85F};
  const Vec4 s1{s[3], s[2], s[1], s[0]};
  const auto factorOf = [&](int factor, int c) {
    const float saturate = c == 3 ? 1 : std::min(s[3], 1 - d[3]);
    return std::array{0.0F, 1.0F,     s[c], 1 - s[c], d[c],     1 - d[c], s[3],      1 - s[3], d[3],     1 - d[3],
                      k[c], 1 - k[c], k[3], 1 - k[3], saturate, s1[c],    1 - s1[c], s1[3],    1 - s1[3]}[factor];
  };
  Scene scene({.width = 21, .height = 1});
  const Picture& floats = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT, clearTo(d));
  scene.useShaders(kPlainVertex, R"(
    layout(location = 0) in vec4 color;
    layout(location = 0, index = 0) out vec4 first;
    layout(location = 0, index = 1) out vec4 second;
    void main() { first = color; second = color.abgr; })");
  scene.state.color.blendConstants = k;
  const auto equationAt = [](int x) {
    return abi::BlendEquation{BlendFactor(x % 19), BlendFactor((x + 5) % 19), abi::BlendOp(x < 19 ? x % 3 : x - 16)};
  };
  for (int x = 0; x < 21; ++x) {
    scene.state.scissors[0] = {x, 0, 1, 1};
    scene.state.color.blends[0] = {true, equationAt(x), equationAt(20 - x)};
    scene.drawAll(s);
  }
  scene.finish();
  for (int i = 0; i < 21 * 4; ++i) {
    const int c = i % 4;
    const abi::BlendEquation equation = equationAt(c == 3 ? 20 - i / 4 : i / 4);
    const float a = s[c] * factorOf(int(equation.source), c);
    const float b = d[c] * factorOf(int(equation.destination), c);
    const std::array results{a + b, a - b, b - a, std::min(s[c], d[c]), std::max(s[c], d[c])};
    CHECK(isNear(floats.at<Vec4>(i / 4, 0)[c], results[int(equation.op)]));
  }
}

TEST_CASE("blending into bytes clamps its source and rounds to nearest, and sRGB is blended in linear light") {
  Scene scene({.width = 256, .height = 1});
  const Picture& linear = scene.attach(0, VK_FORMAT_B8G8R8A8_UNORM);
  const Picture& encoded = scene.attach(1, VK_FORMAT_R8G8B8A8_SRGB, clearTo({1, 0, 1, 1}));
  scene.pass.attachments[0].load = raster::LoadOp::Load;
  for (int x = 0; x < 256; ++x) linear.at<uint32_t>(x, 0) = x * 0x01010101U;
  scene.useShaders(
      kPlainVertex,
      "layout(location = 0) out vec4 a[2]; void main() { a[0] = vec4(2, -1, 0.3, 0.25); a[1] = vec4(0, 1, 1, 0.5); }");
  const abi::BlendEquation over{BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha};
  scene.state.color.blends[0] = scene.state.color.blends[1] = {true, over, {BlendFactor::One, BlendFactor::One}};
  scene.drawAll();
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int) {
    const std::array expected{0.075 * 255 + 0.75 * x, 0.75 * x, 63.75 + 0.75 * x, std::min(63.75 + x, 255.0)};
    return std::ranges::equal(linear.at<Bytes4>(x, 0), expected, [](double a, double b) { return isNear(a, b, 0.51); });
  }) == 0);
  CHECK(encoded.at<Bytes4>(9, 0) == Bytes4{188, 188, 255, 255});
}

TEST_CASE("logic operations follow their truth tables, in the channels of the write mask") {
  Scene scene({.width = 16, .height = 1});
  const Picture& picture = scene.attach(0, VK_FORMAT_R8G8_UINT, {0b1010, 0b1010});
  scene.useShaders(kPlainVertex, "layout(location = 0) out uvec2 result; void main() { result = uvec2(12); }");
  scene.state.color.logicOpEnable = true;
  scene.state.color.blends[0].writeMask = 1;
  for (int op = 0; op < 16; ++op) {
    scene.state.color.logicOp = static_cast<abi::LogicOp>(op);
    scene.state.scissors[0] = {op, 0, 1, 1};
    scene.drawAll();
  }
  scene.finish();
  const int s = 12;
  const int d = 10;
  const std::array expected{0,        s & d,    s & ~d, s,      ~s & d, d,      s ^ d,    s | d,
                            ~(s | d), ~(s ^ d), ~d,     s | ~d, ~s,     ~s | d, ~(s & d), ~0};
  for (int op = 0; op < 16; ++op) CHECK(picture.at<uint16_t>(op, 0) == (d << 8 | (expected[op] & 0xFF)));
}

TEST_CASE("the sample mask, the shader's mask and alpha each take samples away, and a resolve averages the rest") {
  for (const VkFormat format : {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R32_SFLOAT}) {
    Scene scene({.width = 70, .height = 3, .samples = 4});
    scene.attach(0, format);
    const Picture& resolved = scene.attachResolve(0);
    scene.pass.attachments[0].store = raster::StoreOp::DontCare;
    scene.useShaders(kPlainVertex, R"(
      layout(location = 0) in vec4 color;
      layout(location = 0) out vec4 result;
      void main() { result = color; gl_SampleMask[0] = gl_FragCoord.y < 1 ? 5 : 15; })");
    scene.state.multisample.alphaToCoverage = true;
    for (int y = 0; y < 3; ++y) {
      scene.state.scissors[0] = {0, y, 60, 1};
      scene.state.multisample.sampleMask = y == 1 ? 0b1110 : ~0U;
      scene.drawAll({1, 0, 0, y == 2 ? 0.25F : 1});
    }
    scene.finish();
    CHECK(scene.exceptionsTo([&](int x, int y) {
      const double red = format == VK_FORMAT_R32_SFLOAT ? resolved.at<float>(x, y) : resolved.at<uint8_t>(x, y) / 255.0;
      return isNear(red, x < 60 ? std::array{0.5, 0.75, 0.25}[y] : 0, 0.5 / 255 + 1e-6);
    }) == 0);
  }
}

TEST_CASE("each of eight samples is hidden, counted and resolved on its own") {
  Scene scene({.width = 70, .height = 70, .samples = 8});
  const Picture& picture = scene.attach(0, VK_FORMAT_R8G8B8A8_UNORM);
  const Picture& resolved = scene.attachResolve(0);
  uint64_t passed = 0;
  scene.state.queries.samplesPassed = &passed;
  scene.drawAll({8 / 255.0F});
  scene.state.multisample.sampleMask = 0b11001111;
  scene.drawAll({80 / 255.0F});
  scene.state.multisample.sampleMask = 0b10000001;
  scene.drawAll({160 / 255.0F});
  scene.finish();
  for (uint32_t sample = 0; const int red : {160, 80, 80, 80, 8, 8, 80, 160}) {
    CHECK(scene.exceptionsTo([&](int x, int y) { return picture.at<uint8_t>(x, y, 0, sample) == red; }) == 0);
    ++sample;
  }
  CHECK(scene.exceptionsTo([&](int x, int y) { return resolved.at<uint8_t>(x, y) == 82; }) == 0);
  CHECK(passed == 70 * 70 * (8 + 6 + 2));
}

TEST_CASE("texels of every size pass through a tile, and only the channel that is written changes") {
  for (const auto [format, bytes, red] : {std::array{int{VK_FORMAT_R8_UINT}, 1, 1},
                                          {VK_FORMAT_R8G8_UINT, 2, 1},
                                          {VK_FORMAT_R16G16_UINT, 4, 2},
                                          {VK_FORMAT_R32G32_UINT, 8, 4},
                                          {VK_FORMAT_R32G32B32A32_UINT, 16, 4}}) {
    Scene scene({.width = 70, .height = 5});
    const Picture& picture = scene.attach(0, static_cast<VkFormat>(format));
    scene.pass.attachments[0].load = raster::LoadOp::Load;
    const int rowBytes = 70 * bytes;
    const auto byteAt = [&, size = bytes](int i) -> uint8_t& {
      return (&picture.at<uint8_t>(i % rowBytes / size, i / rowBytes))[i % size];
    };
    const auto before = [](int byte) { return static_cast<uint8_t>(byte % 251 + 1); };
    for (int i = 0; i < 5 * rowBytes; ++i) byteAt(i) = before(i);
    scene.useShaders(kPlainVertex, "layout(location = 0) out uvec4 result; void main() { result = uvec4(0); }");
    scene.state.color.blends[0].writeMask = 1;
    scene.state.scissors[0] = {0, 1, 33, 1};
    scene.drawAll();
    scene.finish();
    int wrong = 0;
    for (int i = 0; i < 5 * rowBytes; ++i) {
      const bool isWritten = i / rowBytes == 1 && i % rowBytes / bytes < 33 && i % bytes < red;
      wrong += byteAt(i) != (isWritten ? 0 : before(i)) ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a clear in the middle of a pass falls between the draws around it") {
  static constexpr uint64_t kRed = 0xFFFF;
  static constexpr uint64_t kGreen = kRed << 16;
  static constexpr uint64_t kBlue = kRed << 32;
  static constexpr uint64_t kAlpha = kRed << 48;
  Scene scene({.width = 100, .height = 100, .layers = 2});
  const Picture& picture = scene.attach(0, VK_FORMAT_R16G16B16A16_UNORM, clearTo({0, 0, 0, 1}));
  scene.drawAll({1, 0, 0, 0});
  scene.renderer().clear(0, clearTo({0, 1, 0, 0}), {10, 20, 70, 60}, 0, 2);
  scene.state.scissors[0] = {50, 0, 50, 100};
  scene.drawAll({0, 0, 1, 0});
  scene.finish();
  CHECK(scene.exceptionsTo([&](int x, int y) {
    const bool isCleared = x >= 10 && x < 80 && y >= 20 && y < 80;
    const uint64_t left = isCleared ? kGreen : kRed;
    return picture.at<uint64_t>(x, y, 0) == (x >= 50 ? kBlue : left) &&
           picture.at<uint64_t>(x, y, 1) == (isCleared ? kGreen : kAlpha);
  }) == 0);
}

TEST_CASE("in a signed format, one minus a negative destination is a factor above one") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R16_SNORM, clearTo({-0.5F}));
  scene.state.color.blends[0] = {true, {BlendFactor::OneMinusDstColor, BlendFactor::Zero}};
  scene.drawAll({0.5F});
  scene.finish();
  CHECK(isNear(picture.at<int16_t>(3, 3), 0.75 * 32767, 1));
}

TEST_CASE("a write mask keeps the channels of a format with a shared exponent") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, clearTo({0.25F, 0.5F, 0.75F}));
  scene.state.color.blends[0].writeMask = 2;
  scene.drawAll({9, 3, 9});
  scene.finish();
  // The exponent 17 makes a step 2^(17 - 15 - 9).
  CHECK(picture.at<uint32_t>(3, 3) == (17U << 27 | 96 << 18 | 384 << 9 | 32));
}

}  // namespace
}  // namespace lanewise::test
