// What other code relies on, whatever the order of texels is.
#include <cstring>

#include "runtime/exec/transfer.h"
#include "runtime/exec/workers.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

constexpr abi::Aspect kColor = abi::Aspect::Color;

TEST_CASE("regions cover a rectangle once, and agree with the offsets of its texels") {
  for (const bool isLinear : {false, true}) {
    const abi::LevelLayout layout =
        abi::layoutOf({VK_FORMAT_R8G8B8_UNORM, {70, 41}, 2, 3, 4, false, isLinear}, kColor, 1);
    const abi::TexelRect rect{3, 5, 30, 14};
    std::vector<int> uses(size_t{rect.columns} * rect.rows);
    layout.forEachRegion(rect, 2, 3, [&](const abi::ImageRegion& region) {
      for (uint32_t y = 0; y < region.rows; ++y) {
        for (uint32_t x = 0; x < region.columns; ++x) {
          REQUIRE(region.offsetOfRow(y) + uint64_t{x} * 3 == layout.offsetOf(region.x + x, region.y + y, 2, 3));
          ++uses.at((region.y + y - rect.y) * rect.columns + region.x + x - rect.x);
        }
      }
    });
    CHECK(uses == std::vector(uses.size(), 1));
  }
}

TEST_CASE("a linear image is laid out as the application is told") {
  const abi::ImageShape shape{
      .format = VK_FORMAT_R16_UINT, .extent = {37, 21}, .levels = 2, .layers = 3, .isLinear = true};
  const abi::LinearLayout told = abi::linearLayoutOf(shape, kColor, 1);
  CHECK(abi::layoutOf(shape, kColor, 1).offsetOf(17, 9, 2) ==
        told.offset + 2 * told.slicePitch + uint64_t{9} * told.rowPitch + 34);
}

TEST_CASE("a level of blocks seen as texels has each texel where its block is") {
  const TestImage blocks({VK_FORMAT_BC1_RGB_UNORM_BLOCK, {90, 50}, 3, 2, 1, true});
  const abi::Image texels = abi::blocksAsTexels(blocks.image(), 1, VK_FORMAT_R32G32_UINT);
  CHECK(texels.shape.extent == abi::Extent{12, 7});
  CHECK(texels.memory + abi::layoutOf(texels.shape, kColor, 0).offsetOf(11, 6, 1) == blocks.at(11, 6, 1, 1));
}

TEST_CASE("a box is copied between images of either tiling, across jobs and slices") {
  exec::Workers workers(2);
  std::mt19937 random(1);
  for (unsigned tilings = 0; tilings < 4; ++tilings) {
    TestImage source({VK_FORMAT_R32G32B32A32_UINT, {150, 90}, 1, 3, 1, false, tilings % 2 != 0});
    const TestImage target({VK_FORMAT_R32G32B32A32_UINT, {141, 95}, 1, 2, 1, false, tilings / 2 != 0});
    source.randomize(random);
    exec::copyImage(workers, {{source.image(), kColor, 0, 1}, {5, 2}, {135, 83}, 2}, {target.image()}, {2, 7});
    workers.finish();
    const std::array<std::byte, 16> zeros{};
    unsigned wrong = 0;
    for (uint32_t row = 0; row < 2 * 95; ++row) {
      for (uint32_t x = 0, y = row % 95, layer = row / 95; x < 141; ++x) {
        const std::byte* expected = x - 2 < 135 && y - 7 < 83 ? source.at(x + 3, y - 5, layer + 1) : zeros.data();
        if (std::memcmp(target.at(x, y, layer), expected, zeros.size()) != 0) ++wrong;
      }
    }
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace lanewise::test
