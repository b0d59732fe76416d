#include "jit/codecs/blocks.h"

#include <cstring>

#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using Texels = std::vector<uint64_t>;

/// The first texels of a block.
Texels decode(VkFormat format, std::array<uint8_t, 16> block, size_t count) {
  const auto texels = codecs::decodeBlock(abi::formatOf(format), reinterpret_cast<const std::byte*>(block.data()));
  return {texels.begin(), texels.begin() + count};
}

/// Fields, as a value and its width, from the lowest bit up.
std::array<uint8_t, 16> blockOf(std::initializer_list<std::pair<unsigned, unsigned>> fields) {
  __uint128_t bits = 0;
  unsigned used = 0;
  for (const auto& [value, width] : fields) {
    bits |= __uint128_t{value} << used;
    used += width;
  }
  return std::bit_cast<std::array<uint8_t, 16>>(bits);
}

TEST_CASE("BC1 has four colours, or three and transparent black, which BC2 and BC3 never have") {
  CHECK(decode(VK_FORMAT_BC1_RGBA_UNORM_BLOCK, {0x00, 0xF8, 0x1F, 0x00, 0xE4}, 4) ==
        Texels{0xFF0000FF, 0xFFFF0000, 0xFF5500AA, 0xFFAA0055});
  CHECK(decode(VK_FORMAT_BC1_RGBA_UNORM_BLOCK, {0x00, 0x00, 0x00, 0x80, 0xE4}, 4) ==
        Texels{0xFF000000, 0xFF000084, 0xFF000042, 0});
  CHECK(decode(VK_FORMAT_BC2_UNORM_BLOCK, {0xF0, 0x21, 0, 0, 0, 0, 0, 0, 0x00, 0x00, 0x00, 0xF8, 0xE4}, 4) ==
        Texels{0x00000000, 0xFF0000FF, 0x11000055, 0x220000AA});
  CHECK(decode(VK_FORMAT_BC3_UNORM_BLOCK, {70, 0, 0xD1, 0x01}, 4) == Texels{0, 60U << 24, 10U << 24, 70U << 24});
}

TEST_CASE("BC4 and BC5 step in sevenths, or in fifths with both limits") {
  CHECK(decode(VK_FORMAT_BC5_UNORM_BLOCK, {7, 0, 0xD1, 0x01, 0, 0, 0, 0, 0, 5, 0xF2, 0x03}, 4) ==
        Texels{257U << 16, 6 * 257, 257 | 0xFFFFU << 16, 7 * 257 | 5U * 257 << 16});
  CHECK(decode(VK_FORMAT_BC4_SNORM_BLOCK, {0x80, 0, 0xF0, 0x01}, 3) == Texels{0x8001, 0x8001, 0x7FFF});
}

TEST_CASE("BC7 interpolates in 64ths, rotates channels and follows its partition") {
  // Mode 6: from (1, 1, 1, 255) to (254, 0, 0, 0), with weights of 0, 64 and 34.
  CHECK(decode(VK_FORMAT_BC7_UNORM_BLOCK,
               blockOf({{64, 7}, {0, 7}, {127, 7}, {0, 28}, {127, 7}, {0, 7}, {1, 2}, {0, 3}, {15, 4}, {8, 4}}),
               3) == Texels{0xFF010101, 0x000000FE, 0x78000087});
  // Mode 5, with red and alpha swapped.
  CHECK(decode(VK_FORMAT_BC7_UNORM_BLOCK, blockOf({{32, 6}, {1, 2}, {127, 7}, {0, 35}, {9, 8}}), 1) ==
        Texels{0xFF000009});
  // Mode 3 and partition 0, whose second subset is the right half.
  CHECK(decode(VK_FORMAT_BC7_UNORM_BLOCK, blockOf({{8, 4}, {0, 6}, {1, 14}, {2, 14}}), 4) ==
        Texels{0xFF000002, 0xFF000002, 0xFF000004, 0xFF000004});
  CHECK(decode(VK_FORMAT_BC7_UNORM_BLOCK, {0, 0xFF, 0xFF}, 1) == Texels{0});
}

TEST_CASE("BC6H reaches the largest finite half, of either sign") {
  // Mode 3 has two whole ends of ten bits.
  CHECK(decode(VK_FORMAT_BC6H_UFLOAT_BLOCK, blockOf({{3, 5}, {1023, 30}, {1023U << 10, 30}, {0, 3}, {15, 4}}), 2) ==
        Texels{0x7BFF, 0x7BFF0000});
  CHECK(decode(VK_FORMAT_BC6H_SFLOAT_BLOCK, blockOf({{3, 5}, {511, 10}, {513, 10}}), 1) == Texels{0xFBFF7BFF});
  // Mode 7 adds a delta of -1 to an end of zero, which wraps.
  CHECK(decode(VK_FORMAT_BC6H_UFLOAT_BLOCK, blockOf({{7, 5}, {0, 30}, {511, 30}, {0, 3}, {15, 4}}), 2) ==
        Texels{0, 0x7BFF});
}

TEST_CASE("ETC2 brightens the base colour of each half, and EAC scales its modifiers") {
  // Individual mode: grey 0x88 with table 0 on the left, red 0x11 with table 7 on the right. Texel (1, 0) has index 3.
  CHECK(decode(VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, {0x81, 0x80, 0x80, 0x1C, 0, 0x10, 0, 0x10}, 3) ==
        Texels{0xFF8A8A8A, 0xFF808080, 0xFF2F2F40});
  // With punchthrough, index 0 is the base colour and index 2 is transparent.
  CHECK(decode(VK_FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK, {0x80, 0, 0, 0, 0, 0x10, 0, 0}, 2) == Texels{0xFF000084, 0});
  // Base 100, multiplier 2 and table 0; texel (0, 0) has index 7 and the others index 0.
  CHECK(decode(VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK, {100, 0x20, 0xE0}, 2) == Texels{0x80020202, 0x5E020202});
  CHECK(decode(VK_FORMAT_EAC_R11_UNORM_BLOCK, {255, 0xF0, 0xE0}, 1) == Texels{0xFFFF});
  CHECK(decode(VK_FORMAT_EAC_R11_SNORM_BLOCK, {0x80, 0x10}, 1) == Texels{0x8001});
}

TEST_CASE("a compressed image samples as its decoded texels do, even after its blocks change") {
  std::mt19937 random(3);
  std::vector<float> coordinates(200);
  for (const VkFormat number : {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK, VK_FORMAT_BC6H_SFLOAT_BLOCK,
                                VK_FORMAT_EAC_R11G11_SNORM_BLOCK}) {
    TestImage blocks({number, {13, 10}, 3, 2});
    const abi::Format& format = blocks.format();
    CAPTURE(format.name);
    const TestImage plain({format.decodedFormat, {13, 10}, 3, 2});
    const auto column = [&] {
      std::ranges::generate(coordinates, [&] { return static_cast<float>(random() % 2000) / 1000; });
      return floats(coordinates);
    };
    const auto linear = abi::Filter::Linear;
    ImageCall call{
        {.arrayed = true},
        {{{}, abi::describeSampler({.state = {linear, linear, linear}, .maxLod = 9})}},
        {{ir::ImageOperand::Coordinate, {column(), column(), column()}}, {ir::ImageOperand::Lod, {column()}}}};
    for (int round = 0; round < 2; ++round) {
      blocks.randomize(random);
      for (uint32_t i = 0; i < 13 * 10 * 2 * 3; ++i) {
        const uint32_t x = i % 13, y = i / 13 % 10, layer = i / 130 % 2, level = i / 260;
        if (x >= 13U >> level || y >= 10U >> level) continue;
        const uint64_t texel = codecs::decodeBlock(format, blocks.at(x / 4, y / 4, layer, level))[y % 4 * 4 + x % 4];
        std::memcpy(plain.at(x, y, layer, level), &texel, plain.format().bytes);
      }
      call.records[0].view = blocks.describe();
      std::vector<Column> sampled = run(call, Path::General);
      call.records[0].view = plain.describe();
      std::vector<Column> expected = run(call, Path::General);
      if (format.channels[3].bits == 0) expected[3].assign(coordinates.size(), floats({1})[0]);
      CHECK(sampled == expected);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
