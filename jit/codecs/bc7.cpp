// BC7: four bytes for each texel, in eight modes that trade subsets against precision.
#include <bit>

#include "jit/codecs/bptc.h"

namespace lanewise::codecs {
namespace {

/// Whether the ends have one more, lowest, bit that their channels share, and how many ends share it.
enum class LowBit : uint8_t { None, PerEnd, PerSubset };

struct Mode {
  unsigned subsets, partitionBits, rotationBits, selectorBits, colorBits, alphaBits;
  LowBit lowBit;
  unsigned indexBits, secondIndexBits;
};

constexpr Mode kModes[] = {
    {3, 4, 0, 0, 4, 0, LowBit::PerEnd, 3, 0}, {2, 6, 0, 0, 6, 0, LowBit::PerSubset, 3, 0},
    {3, 6, 0, 0, 5, 0, LowBit::None, 2, 0},   {2, 6, 0, 0, 7, 0, LowBit::PerEnd, 2, 0},
    {1, 0, 2, 1, 5, 6, LowBit::None, 2, 3},   {1, 0, 2, 0, 7, 8, LowBit::None, 2, 2},
    {1, 0, 0, 0, 7, 7, LowBit::PerEnd, 4, 0}, {2, 6, 0, 0, 5, 5, LowBit::PerEnd, 2, 0},
};

std::array<Rgba8, 6> readEnds(BitReader& reader, const Mode& mode) {
  const std::array bits{mode.colorBits, mode.colorBits, mode.colorBits, mode.alphaBits};
  std::array<Rgba8, 6> ends{};
  for (unsigned channel = 0; channel < 4; ++channel) {
    for (unsigned end = 0; end < mode.subsets * 2; ++end) ends[end][channel] = reader.take(bits[channel]);
  }
  const unsigned lowBits = mode.lowBit == LowBit::None ? 0 : 1;
  int low = 0;
  for (unsigned end = 0; end < mode.subsets * 2; ++end) {
    if (mode.lowBit == LowBit::PerEnd || end % 2 == 0) low = reader.take(lowBits);
    for (unsigned channel = 0; channel < 4; ++channel) {
      int& value = ends[end][channel];
      value = bits[channel] == 0 ? 255 : widened(value << lowBits | low, bits[channel] + lowBits);
    }
  }
  return ends;
}

}  // namespace

DecodedBlock decodeBc7(BlockBits bits) {
  const unsigned number = std::countr_zero(static_cast<uint8_t>(bits));
  if (number >= std::size(kModes)) return {};
  const Mode& mode = kModes[number];
  BitReader reader(bits >> (number + 1));
  const Partition partition(mode.subsets, reader.take(mode.partitionBits));
  const int rotation = reader.take(mode.rotationBits);
  const bool indicesSwapped = reader.take(mode.selectorBits) != 0;
  const std::array<Rgba8, 6> ends = readEnds(reader, mode);
  auto colorWeights = partition.readWeights(reader, mode.indexBits);
  auto alphaWeights = mode.secondIndexBits != 0 ? partition.readWeights(reader, mode.secondIndexBits) : colorWeights;
  if (indicesSwapped) std::swap(colorWeights, alphaWeights);

  DecodedBlock texels;
  for (unsigned i = 0; i < texels.size(); ++i) {
    const unsigned end = partition.subsetOf(i) * 2;
    Rgba8 color;
    for (unsigned channel = 0; channel < 4; ++channel) {
      const int weight = channel == 3 ? alphaWeights[i] : colorWeights[i];
      color[channel] = interpolate(ends[end][channel], ends[end + 1][channel], weight);
    }
    if (rotation != 0) std::swap(color[3], color[rotation - 1]);
    texels[i] = packed(color);
  }
  return texels;
}

}  // namespace lanewise::codecs
