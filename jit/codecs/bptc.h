// What BC6H and BC7 share: the partitions of a block, and interpolation between a subset's two ends.
#pragma once

#include "jit/codecs/decoders.h"

namespace lanewise::codecs {

/// Reads a block's fields from its lowest bit up.
class BitReader {
 public:
  explicit BitReader(BlockBits bits) : bits_(bits) {}

  int take(unsigned count) {
    const int value = bitsAt(static_cast<uint64_t>(bits_), 0, count);
    bits_ >>= count;
    return value;
  }

 private:
  BlockBits bits_;
};

class Partition {
 public:
  Partition(unsigned subsets, unsigned number);

  unsigned subsetOf(unsigned texel) const { return subsets_ >> 2 * texel & 3; }
  /// Each texel's weight, in 64ths. One texel of each subset, its anchor, has an index that is one bit shorter.
  std::array<int, 16> readWeights(BitReader& reader, unsigned indexBits) const;

 private:
  uint32_t subsets_ = 0;
  uint32_t anchors_ = 1;
};

constexpr int interpolate(int first, int second, int weight) {
  return (first * (64 - weight) + second * weight + 32) >> 6;
}

}  // namespace lanewise::codecs
