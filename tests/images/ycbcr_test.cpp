#include <cmath>
#include <cstring>

#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using abi::YcbcrModel;

void setTexel(const TestImage& image, uint32_t plane, uint32_t x, uint32_t y, uint32_t bits, uint32_t layer = 0) {
  const abi::Image part = abi::planeOf(image.image(), plane);
  const abi::LevelLayout layout = abi::layoutOf(part.shape, abi::Aspect::Color, 0);
  std::memcpy(part.memory + layout.offsetOf(x, y, layer), &bits, layout.texelBytes());
}

Color sampleAt(const TestImage& image, abi::YcbcrConversion conversion, float s, float t) {
  constexpr auto kClamp = abi::AddressMode::ClampToEdge;
  const abi::SamplerState state{.magFilter = abi::Filter::Linear,
                                .minFilter = abi::Filter::Linear,
                                .address = {kClamp, kClamp},
                                .ycbcr = conversion};
  const std::vector<Column> results =
      run({{},
           {{image.describe(), abi::describeSampler({state})}},
           {{ir::ImageOperand::Coordinate, {floats({s}), floats({t})}}, {ir::ImageOperand::Lod, {floats({0})}}}},
          Path::Inlined, 8);
  Color color;
  std::ranges::transform(results, color.begin(), [](const Column& column) { return std::bit_cast<float>(column[0]); });
  return color;
}

TEST_CASE("a colour that was encoded by each standard's equations is sampled back") {
  constexpr Color kColor{0.8, 0.3, 0.55, 1};
  for (const auto& [model, redShare, blueShare] :
       {std::tuple(YcbcrModel::Bt601, 0.299, 0.114), std::tuple(YcbcrModel::Bt709, 0.2126, 0.0722),
        std::tuple(YcbcrModel::Bt2020, 0.2627, 0.0593)}) {
    const double luma = redShare * kColor[0] + (1 - redShare - blueShare) * kColor[1] + blueShare * kColor[2];
    const double blue = (kColor[2] - luma) / (2 - 2 * blueShare);
    const double red = (kColor[0] - luma) / (2 - 2 * redShare);
    for (const bool narrow : {false, true}) {
      const auto code = [](double value) { return static_cast<uint32_t>(std::lround(value)) << 6; };
      const auto chroma = [&](double value) { return code(512 + value * (narrow ? 896 : 1023)); };
      const TestImage image({VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, {4, 4}});
      setTexel(image, 0, 3, 3, code(narrow ? 64 + luma * 876 : luma * 1023));
      setTexel(image, 1, 1, 1, chroma(blue) | chroma(red) << 16);
      const Color sampled = sampleAt(image, {model, narrow}, 0.875F, 0.875F);
      for (unsigned i = 0; i < 4; ++i) CHECK(std::abs(sampled[i] - kColor[i]) < 0.002);
    }
  }
}

TEST_CASE("a chroma sample lies on its first luma texel if it is cosited, and otherwise between the two") {
  const TestImage image({VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM, {8, 2}});
  setTexel(image, 0, 2, 1, 51);
  setTexel(image, 1, 1, 1, 255);
  setTexel(image, 2, 0, 1, 255);
  const Color cosited = sampleAt(image, {.cosited = {true, true}}, 2.5F / 8, 0.75F);
  const Color midpoint = sampleAt(image, {}, 2.5F / 8, 0.75F);
  for (unsigned i = 0; i < 4; ++i) {
    CHECK(cosited[i] == doctest::Approx(Color{0, 0.2, 1, 1}[i]));
    CHECK(midpoint[i] == doctest::Approx(Color{0.25, 0.2, 0.75, 1}[i]));
  }
}

TEST_CASE("a view of some layers of a video image samples each plane in the layer that is asked for") {
  const TestImage image({.format = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, .extent = {2, 2}, .layers = 3});
  for (uint32_t plane = 0; plane < 3; ++plane) {
    for (uint32_t layer = 0; layer < 3; ++layer) setTexel(image, plane, 0, 0, 10 * layer + plane, layer);
  }
  const abi::ViewInfo lastTwo{.format = image.image().shape.format, .firstLayer = 1, .layers = 2};
  const Column corner = floats({0.25F, 0.25F});
  const std::vector<Column> results = run(
      {{.arrayed = true},
       {{abi::describeView(image.image(), lastTwo), abi::describeSampler({})}},
       {{ir::ImageOperand::Coordinate, {corner, corner, floats({0, 1})}}, {ir::ImageOperand::Lod, {floats({0, 0})}}}},
      Path::Inlined, 8);
  for (uint32_t i = 0; i < 2; ++i) {
    // Green, blue and red are the planes in order.
    for (uint32_t plane = 0; plane < 3; ++plane) {
      CHECK(std::bit_cast<float>(results[(plane + 1) % 3][i]) * 255 == doctest::Approx(10 * (i + 1) + plane));
    }
  }
}

}  // namespace
}  // namespace lanewise::test
