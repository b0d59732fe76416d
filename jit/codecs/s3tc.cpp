// The two halves that BC1 to BC5 are made of: a block of colours and a block of one channel.
#include <algorithm>

#include "jit/codecs/decoders.h"

namespace lanewise::codecs {
namespace {

Rgba8 fromRgb565(int color) {
  return {widened(bitsAt(color, 11, 5), 5), widened(bitsAt(color, 5, 6), 6), widened(bitsAt(color, 0, 5), 5), 255};
}

template <int kFirstParts, int kSecondParts>
uint64_t between(Rgba8 first, const Rgba8& second) {
  constexpr int kParts = kFirstParts + kSecondParts;
  for (unsigned i = 0; i < 3; ++i) first[i] = (first[i] * kFirstParts + second[i] * kSecondParts + kParts / 2) / kParts;
  return packed(first);
}

/// Fills a palette with the two ends and then the values between them.
template <int kSteps>
void spread(std::array<uint64_t, 8>& palette, int first, int second, bool isSigned) {
  for (int i = 0; i <= kSteps; ++i) {
    const int parts = i == 0 ? 0 : i == 1 ? kSteps : i - 1;
    const int sum = first * (kSteps - parts) + second * parts;
    palette[i] = isSigned ? normalized16(sum, kSteps * 127, true) : normalized16(sum, kSteps * 255, false);
  }
}

}  // namespace

DecodedBlock decodeBc1(uint64_t bits, bool hasThreeColorMode) {
  const Rgba8 first = fromRgb565(bitsAt(bits, 0, 16));
  const Rgba8 second = fromRgb565(bitsAt(bits, 16, 16));
  const bool threeColors = hasThreeColorMode && bitsAt(bits, 0, 16) <= bitsAt(bits, 16, 16);
  const std::array<uint64_t, 4> palette{packed(first), packed(second),
                                        threeColors ? between<1, 1>(first, second) : between<2, 1>(first, second),
                                        threeColors ? 0 : between<1, 2>(first, second)};
  DecodedBlock texels;
  for (unsigned i = 0; i < texels.size(); ++i) texels[i] = palette[bitsAt(bits, 32 + 2 * i, 2)];
  return texels;
}

DecodedBlock decodeBc4(uint64_t bits, bool isSigned) {
  const auto end = [&](unsigned at) { return isSigned ? signExtended(bitsAt(bits, at, 8), 8) : bitsAt(bits, at, 8); };
  const int first = std::max(end(0), -127);
  const int second = std::max(end(8), -127);
  std::array<uint64_t, 8> palette{};
  if (end(0) > end(8)) {
    spread<7>(palette, first, second, isSigned);
  } else {
    spread<5>(palette, first, second, isSigned);
    palette[6] = normalized16(isSigned ? -1 : 0, 1, isSigned);
    palette[7] = normalized16(1, 1, isSigned);
  }
  DecodedBlock texels;
  for (unsigned i = 0; i < texels.size(); ++i) texels[i] = palette[bitsAt(bits, 16 + 3 * i, 3)];
  return texels;
}

}  // namespace lanewise::codecs
