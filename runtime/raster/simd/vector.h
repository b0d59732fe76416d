// The vectors of the instruction set that the including file is built for, and how rows of words move.
// Everything in this folder's headers is in a namespace of that instruction set, so no two builds share a symbol.
#pragma once

#include <utility>

#include "target/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

// What each family defines, on its own vectors.
// NOLINTBEGIN(misc-unused-using-decls)
using target::LANEWISE_SIMD::asFloat;
using target::LANEWISE_SIMD::asInt;
using target::LANEWISE_SIMD::atLeast;
using target::LANEWISE_SIMD::atMost;
using target::LANEWISE_SIMD::bySign;
using target::LANEWISE_SIMD::firstPairs;
using target::LANEWISE_SIMD::Float;
using target::LANEWISE_SIMD::Int;
using target::LANEWISE_SIMD::kLanes;
using target::LANEWISE_SIMD::lastPairs;
using target::LANEWISE_SIMD::load;
using target::LANEWISE_SIMD::loadRowPair;
using target::LANEWISE_SIMD::maskOf;
using target::LANEWISE_SIMD::roundToInt;
using target::LANEWISE_SIMD::Rows;
using target::LANEWISE_SIMD::signsByQuad;
using target::LANEWISE_SIMD::signsOf;
using target::LANEWISE_SIMD::store;
using target::LANEWISE_SIMD::storeCompressed;
using target::LANEWISE_SIMD::storeRowPair;
using target::LANEWISE_SIMD::stream;
using target::LANEWISE_SIMD::transposed;
using target::LANEWISE_SIMD::UInt;
// NOLINTEND(misc-unused-using-decls)

/// A cell is the quads that one vector holds, side by side.
inline constexpr int32_t kCellWidth = kLanes / 2;

struct Points {
  Int x;
  Int y;
};

template <typename OfLane>
[[gnu::always_inline]] inline Int byLane(const OfLane& ofLane) {
  return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
    return Int{static_cast<int32_t>(ofLane(kLane))...};
  }(std::make_index_sequence<kLanes>());
}
inline Int laneIndex() {
  return byLane([](uint32_t lane) { return lane; });
}

/// Reads 16 bytes at `addressOf(lane)` for each lane, which is several times faster than four gathers.
template <typename AddressOf>
[[gnu::always_inline]] inline Rows loadRows(const AddressOf& addressOf) {
  const auto at = [&](uint32_t lane) { return reinterpret_cast<const float*>(addressOf(lane % kLanes)); };
  return transposed(
      {loadRowPair(at(0), at(4)), loadRowPair(at(1), at(5)), loadRowPair(at(2), at(6)), loadRowPair(at(3), at(7))});
}

/// Writes 16 bytes of each of the lanes' consecutive records.
[[gnu::always_inline]] inline void storeRows(void* first, size_t stride, const Rows& words) {
  const auto at = [&](uint32_t lane) {
    return reinterpret_cast<float*>(static_cast<std::byte*>(first) + lane % kLanes * stride);
  };
  const Rows rows = transposed(words);
  for (uint32_t lane = 0; lane < 4; ++lane) storeRowPair(at(lane), at(lane + 4), rows[lane]);
}

}  // namespace lanewise::raster::LANEWISE_SIMD
