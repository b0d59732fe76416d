// Plain loops over words: lists of indices, and the planes of a tile.
#pragma once

#include "runtime/raster/simd/routines.h"
#include "runtime/raster/simd/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

inline void count(uint32_t first, uint32_t step, uint32_t size, uint32_t* target) {
  Int words = laneIndex() * Int(step) + Int(first);
  for (uint32_t i = 0; i < size; i += kLanes, words += Int(step * kLanes)) store(target + i, words);
}

inline void add(const uint32_t* source, uint32_t size, uint32_t amount, uint32_t* target) {
  for (uint32_t i = 0; i < size; i += kLanes) store(target + i, load(source + i) + Int(amount));
}

inline Extremes extremes(const uint32_t* words, uint32_t size) {
  Extremes found{words[0], words[0]};
  const auto include = [&](uint32_t low, uint32_t high) {
    found = {std::min(found.least, low), std::max(found.greatest, high)};
  };
  if (size < kLanes) {
    for (uint32_t i = 1; i < size; ++i) include(words[i], words[i]);
    return found;
  }
  UInt least = UInt::load_unaligned(words + size - kLanes);
  UInt greatest = least;
  for (uint32_t i = 0; i + kLanes < size; i += kLanes) {
    least = min(least, UInt::load_unaligned(words + i));
    greatest = max(greatest, UInt::load_unaligned(words + i));
  }
  for (uint32_t lane = 0; lane < kLanes; ++lane) include(least.get(lane), greatest.get(lane));
  return found;
}

inline void interleave(const uint32_t* rows, uint32_t rowStride, uint32_t words, uint32_t size, std::byte* records) {
  for (size_t word = 0; word < words; word += 4) {
    for (size_t i = 0; i < size; i += kLanes) {
      const auto row = [&](size_t within) { return asFloat(load(rows + (word + within) * rowStride + i)); };
      storeRows(records + (i * words + word) * 4, size_t{words} * 4, {row(0), row(1), row(2), row(3)});
    }
  }
}

/// Between a row of quads and its two rows of words. Two neighbouring quads are four words of each.
template <bool kStores>
[[gnu::always_inline]] inline void moveQuadRow(uint32_t* quads, void* upperRow, void* lowerRow) {
  auto* upper = static_cast<float*>(upperRow);
  auto* lower = static_cast<float*>(lowerRow);
  for (uint32_t x = 0; x < abi::kTileSide; x += kLanes) {
    auto* inTile = reinterpret_cast<float*>(quads + 2 * x);
    if constexpr (kStores) {
      const Float even = loadRowPair(inTile, inTile + 8);
      const Float odd = loadRowPair(inTile + 4, inTile + 12);
      firstPairs(even, odd).store_unaligned(upper + x);
      lastPairs(even, odd).store_unaligned(lower + x);
    } else {
      const Float above = Float::load_unaligned(upper + x);
      const Float below = Float::load_unaligned(lower + x);
      storeRowPair(inTile, inTile + 8, firstPairs(above, below));
      storeRowPair(inTile + 4, inTile + 12, lastPairs(above, below));
    }
  }
}

/// A texel is `kWords` of `Word`. Unless that is one whole word, the rows pass through a buffer, by loops that the
/// compiler vectorizes.
template <bool kStores, typename Word, uint32_t kWords>
void moveQuadRows(uint32_t* quads, uint32_t wordStride, std::byte* texels, size_t rowPitch, uint32_t rows) {
  using Buffer = uint32_t[kWords][abi::kTileSide];  // NOLINT(modernize-avoid-c-arrays): for the vectorizer.
  const auto convert = [](Buffer& buffer, std::byte* row) {
    auto* __restrict words = reinterpret_cast<Word*>(row);
    for (size_t x = 0; x < abi::kTileSide; ++x) {
#pragma GCC unroll 4
      for (size_t word = 0; word < kWords; ++word) {
        if (kStores) words[x * kWords + word] = buffer[word][x];
        if (!kStores) buffer[word][x] = words[x * kWords + word];
      }
    }
  };
  for (uint32_t row = 0; row < rows; ++row, texels += 2 * rowPitch, quads += 2 * abi::kTileSide) {
    if constexpr (sizeof(Word) * kWords == 4) {
      moveQuadRow<kStores>(quads, texels, texels + rowPitch);
    } else {
      Buffer upper;
      Buffer lower;
      if (!kStores) convert(upper, texels), convert(lower, texels + rowPitch);
      for (uint32_t word = 0; word < kWords; ++word)
        moveQuadRow<kStores>(quads + word * wordStride, upper[word], lower[word]);
      if (kStores) convert(upper, texels), convert(lower, texels + rowPitch);
    }
  }
}

/// It finishes one row before it starts the next, so that each cache line is written at one go.
inline void streamQuadRows(uint32_t* quads, uint32_t, std::byte* texels, size_t rowPitch, uint32_t rows) {
  const auto streamRow = [&](uint32_t y, auto pick) {
    const auto* inTile = reinterpret_cast<const float*>(quads + abi::wordInPlane(0, y));
    for (uint32_t x = 0; x < abi::kTileSide; x += kLanes, inTile += 2 * kLanes) {
      const Float even = loadRowPair(inTile, inTile + 8);
      const Float odd = loadRowPair(inTile + 4, inTile + 12);
      stream(reinterpret_cast<float*>(texels) + x, pick(even, odd));
    }
    texels += rowPitch;
  };
  for (uint32_t y = 0; y < 2 * rows; y += 2) {
    streamRow(y, [](Float even, Float odd) { return firstPairs(even, odd); });
    streamRow(y, [](Float even, Float odd) { return lastPairs(even, odd); });
  }
}

inline void averageBytes(uint32_t* plane, uint32_t count, uint32_t planes) {
  const UInt evenBytes(0x00FF00FF);
  const int shift = __builtin_ctz(planes);
  for (uint32_t i = 0; i < count; i += kLanes) {
    UInt even(planes / 2 * 0x00010001);
    UInt odd = even;
    for (uint32_t sample = 0; sample < planes; ++sample) {
      const UInt words = UInt::load_unaligned(plane + sample * abi::kPlaneWords + i);
      even += words & evenBytes;
      odd += words >> 8 & evenBytes;
    }
    ((even >> shift & evenBytes) | (odd >> shift & evenBytes) << 8).store_unaligned(plane + i);
  }
}

}  // namespace lanewise::raster::LANEWISE_SIMD
