// Chooses the loads that bring a chunk's bytes into registers, where each lane's place in its window is known.
//
// Model. The chunk is cut into slices of equal length. The bytes that a slice needs are covered by pieces, each at most
// as large as the slice's part of a register. Register i holds piece i of every slice, so a shuffle never has to move a
// byte out of its slice. Long slices take few loads. Short ones allow the shuffles that stay within 16 bytes, which are
// the only ones that most CPUs have for bytes.
//
// No piece reaches outside the window, whose bounds have been tested.
//
// Example. Blocks of 18 bytes hold a 16-bit scale and four words, and each of eight lanes reads one word:
//
//   lanes at      2  6 10 14 | 20 24 28 32
//   slices of 4   one piece each, at 2 and at 20: two loads, an insertion and no shuffle
//   slices of 8   two pieces of 32 bytes, at 2 and at 4: two loads, and a shuffle of 16-bit elements across both
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "target/target.h"

namespace lanewise::backend {

/// What one lane of a chunk reads, in bytes from the start of its window.
struct LanePlace {
  int64_t position;
  int64_t windowBytes;
};

/// What the lanes of a chunk read.
struct ChunkReads {
  std::span<const LanePlace> lanes;
  unsigned run;                       ///< The lanes that share a window.
  std::span<const uint32_t> columns;  ///< The distance of each result from its lane's position, ascending.
  bool windowIsAligned;               ///< Its ends are at multiples of any piece's size.
  unsigned columnBytes;               ///< 1, 2, 4 or 8.
};

struct WindowPlan {
  unsigned slice = 0;
  unsigned sliceBytes = 0;  ///< Its part of a register: a word for each lane, or more if the results are wider.
  unsigned unit = 4;        ///< The bytes that the shuffles move as one.
  unsigned pieceBytes = 0;
  std::vector<std::vector<int64_t>> pieces;  ///< Where each starts, by slice.
  double cost = 0;                           ///< Roughly in vector instructions.

  /// The piece that holds a lane's unit at that position.
  unsigned pieceOf(unsigned lane, int64_t position) const;
  size_t registers() const;
};

/// The cheapest plan, or none if a load for each lane is cheaper.
std::optional<WindowPlan> planWindow(const ChunkReads& reads, const target::Target& target);

}  // namespace lanewise::backend
