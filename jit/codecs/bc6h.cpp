// BC6H: three half floats for each texel, in fourteen modes that scatter the bits of their ends over the block.
#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "jit/codecs/bptc.h"

namespace lanewise::codecs {
namespace {

/// Bits of one channel of one end, in the order in which the block holds them.
struct Field {
  uint8_t channel = 0;
  uint8_t end = 0;
  uint8_t firstBit = 0;
  uint8_t lastBit = 0;
};

/// Written as text: "g2:03" is bits 0 to 3 of the green of end 2, and "r0:a" is bit 10 of the red of end 0.
struct Fields {
  consteval Fields(const char* description) {
    const auto digit = [](char c) { return static_cast<uint8_t>(std::string_view("0123456789abcdef").find(c)); };
    for (std::string_view text = description; !text.empty();) {
      const std::string_view word = text.substr(0, text.find(' '));
      const auto channel = static_cast<uint8_t>(std::string_view("rgb").find(word[0]));
      list[count++] = {channel, digit(word[1]), digit(word[3]), digit(word.back())};
      text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
  }

  std::array<Field, 24> list{};
  unsigned count = 0;
};

struct Mode {
  int number;  ///< The block's first two bits, or its first five if those are 2 or more.
  unsigned endBits;
  std::array<unsigned, 3> deltaBits;  ///< Zero if every end is stored whole.
  Fields fields;

  unsigned subsets() const { return number % 4 == 3 ? 1 : 2; }
};

constexpr Mode kModes[] = {
    {0,
     10,
     {5, 5, 5},
     "g2:4 b2:4 b3:4 r0:09 g0:09 b0:09 r1:04 g3:4 g2:03 g1:04 b3:0 g3:03 b1:04 b3:1 b2:03 r2:04 b3:2 r3:04 b3:3"},
    {1,
     7,
     {6, 6, 6},
     "g2:5 g3:4 g3:5 r0:06 b3:0 b3:1 b2:4 g0:06 b2:5 b3:2 g2:4 b0:06 b3:3 b3:5 b3:4 r1:05 g2:03 g1:05 "
     "g3:03 b1:05 b2:03 r2:05 r3:05"},
    {2,
     11,
     {5, 4, 4},
     "r0:09 g0:09 b0:09 r1:04 r0:a g2:03 g1:03 g0:a b3:0 g3:03 b1:03 b0:a b3:1 b2:03 r2:04 b3:2 r3:04 b3:3"},
    {6,
     11,
     {4, 5, 4},
     "r0:09 g0:09 b0:09 r1:03 r0:a g3:4 g2:03 g1:04 g0:a g3:03 b1:03 b0:a b3:1 b2:03 r2:03 b3:0 b3:2 "
     "r3:03 g2:4 b3:3"},
    {10,
     11,
     {4, 4, 5},
     "r0:09 g0:09 b0:09 r1:03 r0:a b2:4 g2:03 g1:03 g0:a b3:0 g3:03 b1:04 b0:a b2:03 r2:03 b3:1 b3:2 "
     "r3:03 b3:4 b3:3"},
    {14,
     9,
     {5, 5, 5},
     "r0:08 b2:4 g0:08 g2:4 b0:08 b3:4 r1:04 g3:4 g2:03 g1:04 b3:0 g3:03 b1:04 b3:1 b2:03 r2:04 b3:2 r3:04 b3:3"},
    {18,
     8,
     {6, 5, 5},
     "r0:07 g3:4 b2:4 g0:07 b3:2 g2:4 b0:07 b3:3 b3:4 r1:05 g2:03 g1:04 b3:0 g3:03 b1:04 b3:1 b2:03 r2:05 r3:05"},
    {22,
     8,
     {5, 6, 5},
     "r0:07 b3:0 b2:4 g0:07 g2:5 g2:4 b0:07 g3:5 b3:4 r1:04 g3:4 g2:03 g1:05 g3:03 b1:04 b3:1 b2:03 r2:04 "
     "b3:2 r3:04 b3:3"},
    {26,
     8,
     {5, 5, 6},
     "r0:07 b3:1 b2:4 g0:07 b2:5 g2:4 b0:07 b3:5 b3:4 r1:04 g3:4 g2:03 g1:04 b3:0 g3:03 b1:05 b2:03 r2:04 "
     "b3:2 r3:04 b3:3"},
    {30,
     6,
     {0, 0, 0},
     "r0:05 g3:4 b3:0 b3:1 b2:4 g0:05 g2:5 b2:5 b3:2 g2:4 b0:05 g3:5 b3:3 b3:5 b3:4 r1:05 g2:03 g1:05 "
     "g3:03 b1:05 b2:03 r2:05 r3:05"},
    {3, 10, {0, 0, 0}, "r0:09 g0:09 b0:09 r1:09 g1:09 b1:09"},
    {7, 11, {9, 9, 9}, "r0:09 g0:09 b0:09 r1:08 r0:a g1:08 g0:a b1:08 b0:a"},
    {11, 12, {8, 8, 8}, "r0:09 g0:09 b0:09 r1:07 r0:ba g1:07 g0:ba b1:07 b0:ba"},
    {15, 16, {4, 4, 4}, "r0:09 g0:09 b0:09 r1:03 r0:fa g1:03 g0:fa b1:03 b0:fa"},
};

using Ends = std::array<std::array<int, 3>, 4>;

Ends readEnds(BitReader& reader, const Fields& fields) {
  Ends ends{};
  for (const Field& field : std::span(fields.list).first(fields.count)) {
    int& value = ends[field.end][field.channel];
    if (field.firstBit <= field.lastBit) {
      value |= reader.take(field.lastBit - field.firstBit + 1) << field.firstBit;
    } else {
      for (int bit = field.firstBit; bit >= field.lastBit; --bit) value |= reader.take(1) << bit;
    }
  }
  return ends;
}

/// Spreads an end over the range of 16 bits.
int unquantize(int stored, unsigned bits, bool isSigned) {
  const int value = isSigned ? signExtended(stored, bits) : stored;
  if (bits == 16 || value == 0) return value;
  const int magnitude = std::abs(value);
  const int largest = isSigned ? 0x7FFF : 0xFFFF;
  const int spread = magnitude >= largest >> (16 - bits) ? largest : ((magnitude << 15) + 0x4000) >> (bits - 1);
  return value < 0 ? -spread : spread;
}

/// Scales by 31/32, so that the largest value is the largest finite half.
uint64_t toHalf(int value, bool isSigned) {
  return isSigned ? std::abs(value) * 31 >> 5 | (value < 0 ? 0x8000 : 0) : value * 31 >> 6;
}

}  // namespace

DecodedBlock decodeBc6h(BlockBits bits, bool isSigned) {
  BitReader reader(bits);
  int number = reader.take(2);
  if (number >= 2) number |= reader.take(3) << 2;
  const Mode* mode = std::ranges::find(kModes, number, &Mode::number);
  if (mode == std::end(kModes)) return {};

  Ends ends = readEnds(reader, mode->fields);
  for (unsigned channel = 0; channel < 3; ++channel) {
    const int base = ends[0][channel];
    for (unsigned end = 0; end < ends.size(); ++end) {
      int& value = ends[end][channel];
      const unsigned deltaBits = end == 0 ? 0 : mode->deltaBits[channel];
      if (deltaBits != 0) value = bitsAt(base + signExtended(value, deltaBits), 0, mode->endBits);
      value = unquantize(value, mode->endBits, isSigned);
    }
  }

  const Partition partition(mode->subsets(), reader.take(mode->subsets() == 2 ? 5 : 0));
  const std::array<int, 16> weights = partition.readWeights(reader, mode->subsets() == 2 ? 3 : 4);
  DecodedBlock texels{};
  for (unsigned i = 0; i < texels.size(); ++i) {
    const unsigned end = partition.subsetOf(i) * 2;
    for (unsigned channel = 0; channel < 3; ++channel) {
      texels[i] |= toHalf(interpolate(ends[end][channel], ends[end + 1][channel], weights[i]), isSigned)
                   << 16 * channel;
    }
  }
  return texels;
}

}  // namespace lanewise::codecs
