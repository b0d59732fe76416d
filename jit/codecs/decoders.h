// What the block decoders share.
#pragma once

#include "jit/codecs/blocks.h"

namespace lanewise::codecs {

/// A block as a little-endian number.
using BlockBits = __uint128_t;
using Rgba8 = std::array<int, 4>;

constexpr int bitsAt(uint64_t word, unsigned first, unsigned count) {
  return static_cast<int>(word >> first & ((uint64_t{1} << count) - 1));
}
constexpr int signExtended(int value, unsigned bits) { return value << (32 - bits) >> (32 - bits); }
/// Fills a byte by repeating a value of four bits or more.
constexpr int widened(int value, unsigned bits) { return value << (8 - bits) | value >> (2 * bits - 8); }
constexpr uint64_t packed(const Rgba8& color) {
  return static_cast<uint32_t>(color[0] | color[1] << 8 | color[2] << 16 | color[3] << 24);
}
/// The 16-bit unorm or snorm nearest to a fraction.
constexpr uint64_t normalized16(int numerator, int denominator, bool isSigned) {
  const int64_t scaled = int64_t{numerator} * (isSigned ? 32767 : 65535);
  return static_cast<uint16_t>((scaled + (scaled < 0 ? -denominator : denominator) / 2) / denominator);
}

/// BC2 and BC3 never use the mode of three colours and transparent black.
DecodedBlock decodeBc1(uint64_t bits, bool hasThreeColorMode);
/// One channel of 16 bits.
DecodedBlock decodeBc4(uint64_t bits, bool isSigned);
DecodedBlock decodeBc6h(BlockBits bits, bool isSigned);
DecodedBlock decodeBc7(BlockBits bits);

// These take a block as a big-endian number.
DecodedBlock decodeEtc2(uint64_t bits, bool punchthrough);
/// One channel of 8 bits.
DecodedBlock decodeEacAlpha(uint64_t bits);
/// One channel of 16 bits.
DecodedBlock decodeEac11(uint64_t bits, bool isSigned);

}  // namespace lanewise::codecs
