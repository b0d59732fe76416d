// Levels of detail, anisotropy and other ways to address texels, on images whose texels tell where a sample fell.
#include <cmath>
#include <cstring>

#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using abi::Filter;
using ir::ImageOperand;

abi::SamplerDescriptor trilinear(float maxAnisotropy = 1) {
  return abi::describeSampler(
      {.state = {Filter::Linear, Filter::Linear, Filter::Linear}, .maxLod = 1000, .maxAnisotropy = maxAnisotropy});
}

/// An R32_SFLOAT image whose texels are `valueAt(x, y, level)`.
template <typename ValueAt>
void paint(const TestImage& image, const ValueAt& valueAt) {
  const abi::ImageShape& shape = image.image().shape;
  for (uint32_t level = 0; level < shape.levels; ++level) {
    const abi::Extent extent = shape.extentOf(level);
    for (uint32_t i = 0; i < extent.width * extent.height * shape.layers; ++i) {
      const uint32_t x = i % extent.width;
      const uint32_t y = i / extent.width % extent.height;
      const auto value = static_cast<float>(valueAt(x, y, level));
      std::memcpy(image.at(x, y, i / extent.width / extent.height, level), &value, sizeof value);
    }
  }
}

void paintLevelNumbers(const TestImage& image) {
  paint(image, [](uint32_t, uint32_t, uint32_t level) { return level; });
}

float firstOf(const ImageCall& call) { return std::bit_cast<float>(run(call)[0][0]); }

TEST_CASE("an implicit LOD is the logarithm of the longer derivative across the quad") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {64, 32}, 7});
  paintLevelNumbers(image);
  std::mt19937 random(2);
  std::vector<float> us;
  std::vector<float> vs;
  std::vector<double> lods;
  while (lods.size() < 100) {
    const float scale = std::exp2(static_cast<float>(random() % 800) / 100 - 7);
    const auto step = [&] { return scale * (static_cast<float>(random() % 200) / 100 - 0.995F); };
    const float dux = step(), dvx = step(), duy = step(), dvy = step();
    us.insert(us.end(), {0, dux, duy, dux + duy});
    vs.insert(vs.end(), {0, dvx, dvy, dvx + dvy});
    lods.push_back(std::log2(std::max(std::hypot(dux * 64, dvx * 32), std::hypot(duy * 64, dvy * 32))));
  }
  ImageCall call{{}, {{image.describe(), trilinear()}}, {{ImageOperand::Coordinate, {floats(us), floats(vs)}}}};
  const Column sampled = run(call, Path::Inlined, 32)[0];
  CHECK(run(call, Path::General)[0] == sampled);
  call.op.action = ir::ImageAction::QueryLod;
  const std::vector<Column> queried = run(call);
  for (size_t i = 0; i < us.size(); ++i) {
    const double level = std::clamp(lods[i / 4], 0.0, 6.0);
    CHECK(std::abs(std::bit_cast<float>(queried[1][i]) - lods[i / 4]) < 0x1p-11);
    CHECK(std::abs(std::bit_cast<float>(queried[0][i]) - level) < 0x1p-11);
    CHECK(std::abs(std::bit_cast<float>(sampled[i]) - level) < 0x1p-8);
  }
}

TEST_CASE("each lane may take any of the fifteen levels of the widest image") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {16384}, 15});
  paintLevelNumbers(image);
  const Column lods = floats({14, 0, 7.5F, 8, 13.25F, 3, 9.75F, 7, 1.5F, 12});
  CHECK(run({{.dim = ir::ImageDim::D1},
             {{image.describe(), trilinear()}},
             {{ImageOperand::Coordinate, {lods}}, {ImageOperand::Lod, {lods}}}})[0] == lods);
}

TEST_CASE("the biases add to the LOD, and the instruction's minimum bounds it") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {64}, 7});
  paintLevelNumbers(image);
  ImageCall call{{.dim = ir::ImageDim::D1},
                 {{image.describe(), trilinear()}},
                 {{ImageOperand::Coordinate, {floats({0, 1.0F / 16, 0, 1.0F / 16})}},
                  {ImageOperand::Bias, {floats({1.5F, 1.5F, 1.5F, 1.5F})}},
                  {ImageOperand::MinLod, {floats({0, 5, 0, 0})}}}};
  call.records[0].sampler.lodBias = -0.25F;
  CHECK(run(call)[0] == floats({3.25F, 5, 3.25F, 3.25F}));
}

TEST_CASE("the gradient of a cube's direction is projected onto the face") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {64, 64}, 7, 6});
  paintLevelNumbers(image);
  // On -x, s is z / (2 |x|) + 1/2, so a step of (-1, 0, 0) at (-2, 0, 1) moves it by 1/8: eight texels.
  const Column zero = floats({0});
  CHECK(firstOf({{.dim = ir::ImageDim::Cube},
                 {{image.describe(), trilinear()}},
                 {{ImageOperand::Coordinate, {floats({-2}), zero, floats({1})}},
                  {ImageOperand::GradientX, {floats({-1}), zero, zero}},
                  {ImageOperand::GradientY, {zero, zero, zero}}}}) == 3);
}

TEST_CASE("anisotropy averages along the longer axis of the footprint and keeps the detail across it") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {64, 64}, 7});
  ImageCall call{{},
                 {{image.describe(), trilinear(16)}},
                 {{ImageOperand::Coordinate, {floats({32.5F / 64}), floats({33.5F / 64})}},
                  {ImageOperand::GradientX, {floats({8.0F / 64}), floats({0})}},
                  {ImageOperand::GradientY, {floats({0}), floats({1.0F / 64})}}}};
  paint(image, [](uint32_t, uint32_t y, uint32_t level) { return level == 0 ? y % 2 : 0.5; });
  CHECK(firstOf(call) == 1);
  paint(image, [](uint32_t x, uint32_t, uint32_t) { return x % 2; });
  CHECK(std::abs(firstOf(call) - 0.5) < 0.1);
  paintLevelNumbers(image);
  call.records[0].sampler = trilinear(2);
  CHECK(firstOf(call) == 2);
  call.records[0].sampler =
      abi::describeSampler({.state = {.magFilter = Filter::Linear}, .maxLod = 9, .maxAnisotropy = 4});
  CHECK(firstOf(call) == 1);
}

TEST_CASE("unnormalized coordinates count texels") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {10, 10}});
  paint(image, [](uint32_t x, uint32_t y, uint32_t) { return x + 10 * y; });
  constexpr auto kClamp = abi::AddressMode::ClampToEdge;
  const abi::SamplerState state{Filter::Linear, Filter::Linear, Filter::Nearest, {kClamp, kClamp}, {}, {}, true};
  CHECK(firstOf({{},
                 {{image.describe(), abi::describeSampler({state})}},
                 {{ImageOperand::Coordinate, {floats({3.75F}), floats({25})}}, {ImageOperand::Lod, {floats({0})}}}}) ==
        93.25F);
}

TEST_CASE("a gather with four offsets takes the first texel of each footprint") {
  const TestImage image({VK_FORMAT_R32_SFLOAT, {10, 10}});
  paint(image, [](uint32_t x, uint32_t y, uint32_t) { return x + 10 * y; });
  const std::vector<Column> results =
      run({{.action = ir::ImageAction::Gather},
           {{image.describe(), trilinear()}},
           {{ImageOperand::Coordinate, {floats({0.5F}), floats({0.5F})}},
            {ImageOperand::Offset, {{0}, {0}, {1}, {2}, {static_cast<uint32_t>(-5)}, {0}, {0}, {7}}}}});
  CHECK(results == std::vector{floats({44}), floats({65}), floats({49}), floats({14})});
}

}  // namespace
}  // namespace lanewise::test
