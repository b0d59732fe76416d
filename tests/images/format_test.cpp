#include <cmath>
#include <numeric>

#include "jit/stages/texel.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using ir::ImageAction;
using ir::ImageOperand;

uint32_t pack(VkFormat format, std::array<float, 4> color) {
  return stages::packTexel(abi::formatOf(format), std::bit_cast<std::array<uint32_t, 4>>(color))[0];
}

double toleranceOf(const abi::Format& format) { return format.numeric == abi::Numeric::Srgb ? 0x1p-14 : 0x1p-23; }

TEST_CASE("packed formats hold their channels where the specification's tables put them") {
  CHECK(pack(VK_FORMAT_R5G6B5_UNORM_PACK16, {1, 0, 0, 0}) == 0xF800);
  CHECK(pack(VK_FORMAT_B5G5R5A1_UNORM_PACK16, {1, 0, 0, 1}) == 0x003F);
  CHECK(pack(VK_FORMAT_A1R5G5B5_UNORM_PACK16, {0, 1, 0, 1}) == 0x83E0);
  CHECK(pack(VK_FORMAT_A4B4G4R4_UNORM_PACK16, {1, 0, 0.2F, 0}) == 0x030F);
  CHECK(pack(VK_FORMAT_A2R10G10B10_UNORM_PACK32, {1, 0, 0, 0}) == 0x3FF00000);
  CHECK(pack(VK_FORMAT_B8G8R8A8_UNORM, {1, 0, 0.2F, 0}) == 0x00FF0033);
  CHECK(pack(VK_FORMAT_B10G11R11_UFLOAT_PACK32, {1, 0, 2, 0}) == (15U << 6 | 16U << 27));
  CHECK(pack(VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {1, 0.5F, 0, 0}) == (16U << 27 | 128U << 9 | 256U));
  CHECK(pack(VK_FORMAT_X8_D24_UNORM_PACK32, {1, 0, 0, 0}) == 0x00FFFFFF);
  CHECK(pack(VK_FORMAT_R10X6G10X6_UNORM_2PACK16, {0, 1, 0, 0}) == 0xFFC00000);
}

TEST_CASE("values outside a format's range are clamped, and NaN becomes zero unless the format has it") {
  CHECK(pack(VK_FORMAT_R8G8B8A8_UNORM, {2, -1, NAN, 0.5F}) == 0x800000FF);
  CHECK(pack(VK_FORMAT_R8G8B8A8_SNORM, {2, -2, NAN, -0.25F}) == 0xE000817F);
  CHECK(pack(VK_FORMAT_R8G8B8A8_SRGB, {0.5F, 7, NAN, 0.5F}) == 0x8000FFBC);
  CHECK(pack(VK_FORMAT_B10G11R11_UFLOAT_PACK32, {1e9F, -3, INFINITY, 0}) == (0x7BFU | 0x3E0U << 22));
  CHECK(pack(VK_FORMAT_B10G11R11_UFLOAT_PACK32, {NAN, 0, 0, 0}) > 0x7C0);
  CHECK(pack(VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {1e9F, -1, NAN, 0}) == (31U << 27 | 511U));
  CHECK(pack(VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {1.999F, 0, 0, 0}) == (17U << 27 | 256U));
  CHECK(stages::packTexel(abi::formatOf(VK_FORMAT_R8G8_SINT), {300, static_cast<uint32_t>(-300)})[0] == 0x807F);
  CHECK(stages::packTexel(abi::formatOf(VK_FORMAT_R8G8_UINT), {300, 7})[0] == 0x07FF);
}

TEST_CASE("every uncompressed format decodes to the specification's values, and round-trips") {
  constexpr uint32_t kTexels = 256;
  std::mt19937 random(1);
  Column xs(kTexels);
  std::iota(xs.begin(), xs.end(), 0);
  for (const abi::Format& format : plainFormats()) {
    CAPTURE(format.name);
    TestImage source({format.number, {kTexels}});
    TestImage target({format.number, {kTexels}});
    // The first byte takes every value, and floats get infinities and NaNs too.
    for (uint32_t x = 0; x < kTexels; ++x) {
      for (unsigned i = 0; i < format.bytes; ++i) source.at(x, 0)[i] = static_cast<std::byte>(i == 0 ? x : random());
    }
    ImageCall call{{.action = ImageAction::Read, .dim = ir::ImageDim::D1, .texelType = stages::valueTypeOf(format)},
                   {{source.describe()}},
                   {{ImageOperand::Coordinate, {xs}}}};
    const std::vector<Column> texels = run(call, Path::Inlined, 8);
    call.op.action = ImageAction::Write;
    call.records = {{target.describe()}};
    call.operands[ImageOperand::Texel] = texels;
    run(call, Path::Inlined, 8);

    unsigned wrong = 0;
    unsigned changed = 0;
    for (uint32_t x = 0; x < kTexels; ++x) {
      const Color expected = source.color(x, 0);
      const Color stored = target.color(x, 0);
      for (unsigned i = 0; i < 4; ++i) {
        const double value = valueOf(texels[i][x], format);
        const auto same = [&](double other) {
          return std::isnan(expected[i]) ? std::isnan(other) : other == expected[i];
        };
        const bool isExact = format.isInteger() || format.isFloat() || std::abs(expected[i]) == 1;
        const bool close = !isExact && std::abs(value - expected[i]) <= toleranceOf(format) * std::abs(expected[i]);
        wrong += same(value) || close ? 0 : 1;
        changed += same(stored[i]) ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
    CHECK(changed == 0);
  }
}

TEST_CASE("the sRGB curve of filters is exact at both ends and within a fiftieth of a step between them") {
  const abi::Format& format = abi::formatOf(VK_FORMAT_R8_SRGB);
  const auto exact = [&](unsigned code) {
    const auto byte = static_cast<std::byte>(code);
    return decodeByTheBook(format, &byte)[0];
  };
  ir::Function function;
  ir::Builder b(function);
  for (unsigned code = 0; code < 256; ++code) {
    const ir::Inst* red = stages::decodeTexel(b, format, {b.i32(code)}, stages::Precision::ForFiltering)[0];
    const double allowed = code % 255 == 0 ? 0 : std::min((exact(code + 1) - exact(code)) / 50, 0x1p-13);
    CHECK(std::abs(std::bit_cast<float>(static_cast<uint32_t>(red->imm)) - exact(code)) <= allowed);
  }
}

TEST_CASE("no two texels of an image share a byte, and all lie inside it") {
  for (const abi::ImageShape& shape : {abi::ImageShape{VK_FORMAT_D24_UNORM_S8_UINT, {7, 5}, 3, 2},
                                       abi::ImageShape{VK_FORMAT_D32_SFLOAT_S8_UINT, {3, 3}, 1, 2, 4},
                                       abi::ImageShape{VK_FORMAT_R8G8B8_UNORM, {9, 4, 5}, 4},
                                       abi::ImageShape{VK_FORMAT_BC7_UNORM_BLOCK, {257, 6}, 9, 2}}) {
    const abi::Format& format = abi::formatOf(shape.format);
    CAPTURE(format.name);
    std::vector<int> uses(abi::sizeOf(shape) - (format.isCompressed() ? 0 : abi::kImageOverrun));
    const auto claim = [&](abi::Aspect aspect, uint32_t level) {
      const abi::LevelLayout layout = abi::layoutOf(shape, aspect, level);
      const abi::Extent extent = shape.extentOf(level);
      const uint32_t rows = format.blocksIn(extent.height);
      const uint32_t slices = extent.depth * shape.layers;
      for (uint32_t row = 0; row < rows * slices * shape.samples; ++row) {
        for (uint32_t x = 0; x < format.blocksIn(extent.width); ++x) {
          const uint64_t start = layout.offsetOf(x, row % rows, row / rows % slices, row / rows / slices);
          for (uint32_t i = 0; i < layout.texelBytes(); ++i) ++uses.at(start + i);
        }
      }
    };
    for (uint32_t level = 0; level < shape.levels; ++level) {
      claim(format.isColor() ? abi::Aspect::Color : abi::Aspect::Depth, level);
      if (format.hasStencil()) claim(abi::Aspect::Stencil, level);
    }
    CHECK(std::ranges::max(uses) == 1);
  }
}

TEST_CASE("formats that the driver lacks have no features") {
  for (const VkFormat format : {VK_FORMAT_UNDEFINED, VK_FORMAT_ASTC_4x4_UNORM_BLOCK, VK_FORMAT_G8B8G8R8_422_UNORM}) {
    CHECK(abi::imageFeaturesOf(abi::formatOf(format)) == 0);
    CHECK(abi::bufferFeaturesOf(abi::formatOf(format)) == 0);
  }
}

}  // namespace
}  // namespace lanewise::test
