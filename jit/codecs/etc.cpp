// ETC2 and EAC. Their blocks number texels down the columns.
#include <algorithm>

#include "jit/codecs/decoders.h"

namespace lanewise::codecs {
namespace {

constexpr int kSmallModifiers[8] = {2, 5, 9, 13, 18, 24, 33, 47};
constexpr int kLargeModifiers[8] = {8, 17, 29, 42, 60, 80, 106, 183};
constexpr int kDistances[8] = {3, 6, 11, 16, 23, 32, 41, 64};
/// The negative half of each table. Entry i + 4 is one less than the opposite of entry i.
constexpr int kEacModifiers[16][4] = {{-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13},
                                      {-3, -6, -8, -12}, {-3, -7, -9, -11},  {-4, -7, -8, -11}, {-3, -5, -8, -11},
                                      {-2, -6, -8, -10}, {-2, -5, -8, -10},  {-2, -4, -8, -10}, {-2, -5, -7, -10},
                                      {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9}};

using Palette = std::array<uint64_t, 4>;

template <typename TexelAt>
DecodedBlock fill(const TexelAt& texelAt) {
  DecodedBlock texels;
  for (int i = 0; i < 16; ++i) texels[i] = texelAt(i % 4, i / 4);
  return texels;
}

Rgba8 colorOf(int red, int green, int blue, unsigned bits) {
  return {widened(red, bits), widened(green, bits), widened(blue, bits), 255};
}

uint64_t brightened(Rgba8 color, int amount) {
  for (unsigned i = 0; i < 3; ++i) color[i] = std::clamp(color[i] + amount, 0, 255);
  return packed(color);
}

class ColorBlock {
 public:
  /// With punchthrough alpha, the bit that would choose the individual mode says whether the block is opaque.
  ColorBlock(uint64_t bits, bool punchthrough)
      : bits_(bits), individual_(!punchthrough && at(33, 1) == 0), opaque_(!punchthrough || at(33, 1) != 0) {}

  DecodedBlock decode() const {
    if (individual_) {
      return halves(colorOf(at(60, 4), at(52, 4), at(44, 4), 4), colorOf(at(56, 4), at(48, 4), at(40, 4), 4));
    }
    // The modes that ETC2 adds hide in sums that overflow.
    const auto sum = [&](unsigned first) { return at(first + 3, 5) + signExtended(at(first, 3), 3); };
    const auto overflows = [&](unsigned first) { return sum(first) < 0 || sum(first) > 31; };
    if (overflows(56)) return modeT();
    if (overflows(48)) return modeH();
    if (overflows(40)) return planar();
    return halves(colorOf(at(59, 5), at(51, 5), at(43, 5), 5), colorOf(sum(56), sum(48), sum(40), 5));
  }

 private:
  int at(unsigned first, unsigned count) const { return bitsAt(bits_, first, count); }

  uint64_t pick(const Palette& palette, int x, int y) const {
    const int index = at(16 + x * 4 + y, 1) * 2 + at(x * 4 + y, 1);
    return !opaque_ && index == 2 ? 0 : palette[index];
  }
  DecodedBlock paint(const Palette& palette) const {
    return fill([&](int x, int y) { return pick(palette, x, y); });
  }

  DecodedBlock halves(const Rgba8& first, const Rgba8& second) const {
    const auto paletteOf = [&](const Rgba8& base, int table) {
      const int small = opaque_ ? kSmallModifiers[table] : 0;
      const int large = kLargeModifiers[table];
      return Palette{brightened(base, small), brightened(base, large), brightened(base, -small),
                     brightened(base, -large)};
    };
    const Palette palettes[] = {paletteOf(first, at(37, 3)), paletteOf(second, at(34, 3))};
    return fill([&](int x, int y) { return pick(palettes[(at(32, 1) != 0 ? y : x) / 2], x, y); });
  }

  DecodedBlock modeT() const {
    const Rgba8 first = colorOf(at(59, 2) << 2 | at(56, 2), at(52, 4), at(48, 4), 4);
    const Rgba8 second = colorOf(at(44, 4), at(40, 4), at(36, 4), 4);
    const int distance = kDistances[at(34, 2) << 1 | at(32, 1)];
    return paint({packed(first), brightened(second, distance), packed(second), brightened(second, -distance)});
  }

  DecodedBlock modeH() const {
    const Rgba8 first = colorOf(at(59, 4), at(56, 3) << 1 | at(52, 1), at(51, 1) << 3 | at(47, 3), 4);
    const Rgba8 second = colorOf(at(43, 4), at(39, 4), at(35, 4), 4);
    const int distance = kDistances[at(34, 1) << 2 | at(32, 1) << 1 | (first >= second ? 1 : 0)];
    return paint({brightened(first, distance), brightened(first, -distance), brightened(second, distance),
                  brightened(second, -distance)});
  }

  DecodedBlock planar() const {
    const auto color = [](int red, int green, int blue) {
      return Rgba8{widened(red, 6), widened(green, 7), widened(blue, 6), 255};
    };
    const Rgba8 origin = color(at(57, 6), at(56, 1) << 6 | at(49, 6), at(48, 1) << 5 | at(43, 2) << 3 | at(39, 3));
    const Rgba8 right = color(at(34, 5) << 1 | at(32, 1), at(25, 7), at(19, 6));
    const Rgba8 below = color(at(13, 6), at(6, 7), at(0, 6));
    return fill([&](int x, int y) {
      Rgba8 texel = origin;
      for (unsigned i = 0; i < 3; ++i) texel[i] += (x * (right[i] - origin[i]) + y * (below[i] - origin[i]) + 2) >> 2;
      return brightened(texel, 0);
    });
  }

  uint64_t bits_;
  bool individual_;
  bool opaque_;
};

int eacModifier(uint64_t bits, int x, int y) {
  const int index = bitsAt(bits, 45 - 3 * (x * 4 + y), 3);
  const int negative = kEacModifiers[bitsAt(bits, 48, 4)][index % 4];
  return index < 4 ? negative : -negative - 1;
}

}  // namespace

DecodedBlock decodeEtc2(uint64_t bits, bool punchthrough) { return ColorBlock(bits, punchthrough).decode(); }

DecodedBlock decodeEacAlpha(uint64_t bits) {
  return fill([&](int x, int y) {
    return std::clamp(bitsAt(bits, 56, 8) + eacModifier(bits, x, y) * bitsAt(bits, 52, 4), 0, 255);
  });
}

DecodedBlock decodeEac11(uint64_t bits, bool isSigned) {
  const int base = isSigned ? std::max(signExtended(bitsAt(bits, 56, 8), 8), -127) * 8 : bitsAt(bits, 56, 8) * 8 + 4;
  const int multiplier = std::max(bitsAt(bits, 52, 4) * 8, 1);
  return fill([&](int x, int y) {
    const int value = base + eacModifier(bits, x, y) * multiplier;
    return isSigned ? normalized16(std::clamp(value, -1023, 1023), 1023, true)
                    : normalized16(std::clamp(value, 0, 2047), 2047, false);
  });
}

}  // namespace lanewise::codecs
