// The shortcuts that a sample takes where a whole batch is magnified, at texel centres or away from the edges.
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using abi::Filter;
using ir::ImageOperand;

constexpr uint32_t kSide = 32;
constexpr unsigned kWidth = 64;

abi::SamplerDescriptor randomSampler(std::mt19937& random) {
  abi::SamplerDescriptor sampler{.lodBias = random() % 8 == 0 ? 0.5F : 0, .maxLod = 100};
  sampler.maxAnisotropy = random() % 2 == 0 ? 1 : 8;
  sampler.state.magFilter = sampler.state.mipFilter = Filter::Linear;
  sampler.state.minFilter = random() % 6 == 0 ? Filter::Nearest : Filter::Linear;
  for (abi::AddressMode& mode : sampler.state.address) mode = static_cast<abi::AddressMode>(random() % 5);
  for (uint32_t& channel : sampler.border) channel = std::bit_cast<uint32_t>(random() % 2 == 0 ? 0.25F : -0.0F);
  return abi::describeSampler(sampler);
}

/// Each batch is a block of 8x8 pixels, with a scale and a place of its own.
void addBlocks(ImageCall& call, std::mt19937& random) {
  std::array<std::vector<float>, 2> coordinates;
  std::vector<float> steps;
  for (unsigned block = 0; block < 16; ++block) {
    const float step = std::array{1.0F, 1.0F, 0.3F, 1.7F}[block % 4];
    for (std::vector<float>& axis : coordinates) {
      const float start = static_cast<float>(random() % 30) - 3 + (block % 4 == 0 ? 0.5F : 0.2F);
      for (unsigned lane = 0; lane < kWidth; ++lane) {
        const unsigned pixel = &axis == coordinates.data() ? lane % 8 : lane / 8;
        axis.push_back((start + step * static_cast<float>(pixel)) / kSide);
      }
    }
    steps.insert(steps.end(), kWidth, step / kSide);
  }
  const Column zeros(steps.size());
  call.operands[ImageOperand::Coordinate] = {floats(coordinates[0]), floats(coordinates[1])};
  call.operands[ImageOperand::GradientX] = {floats(steps), zeros};
  call.operands[ImageOperand::GradientY] = {zeros, floats(steps)};
}

TEST_CASE("shortcuts change no bit of a sample") {
  constexpr VkFormat kFormats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R16G16B16A16_SFLOAT,
                                   VK_FORMAT_R8G8_SNORM,     VK_FORMAT_R32_SFLOAT,    VK_FORMAT_BC1_RGBA_UNORM_BLOCK};
  for (unsigned seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    TestImage image({kFormats[seed % std::size(kFormats)], {kSide, kSide}, random() % 2 == 0 ? 1U : 4U});
    image.randomize(random);
    ImageCall call{{.dim = ir::ImageDim::D2, .texelType = ir::Type::F32}, {{image.describe(), randomSampler(random)}}};
    addBlocks(call, random);
    CHECK(run(call, Path::WithShortcuts, kWidth) == run(call, Path::Inlined, 8));
  }
}

}  // namespace
}  // namespace lanewise::test
