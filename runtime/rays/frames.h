// The frames of the invocations of one shader, in blocks of 64, as jit/abi/ray_frame.h lays them out.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "jit/abi/align.h"
#include "jit/abi/ray_frame.h"

namespace lanewise::rays {

/// Names an invocation by where its word of the first row is, in words from the start of the frames.
using Place = uint32_t;
/// They are always in ascending order.
using Places = std::vector<Place>;

class Frames {
 public:
  Frames(std::byte* memory, uint32_t rows, uint32_t invocations)
      : words_(reinterpret_cast<uint32_t*>(memory)), rows_(rows), count_(invocations) {}

  /// For frames of that many rows.
  static uint32_t mostBlocksOf(uint32_t rows) {
    constexpr uint32_t kLargeRows = (16 << 20) / sizeof(abi::Row);
    return std::max(kLargeRows / rows, 1U);
  }

  uint32_t count() const { return count_; }
  uint32_t rows() const { return rows_; }
  uint32_t blocks() const { return abi::divideUp(count_, abi::kRowLanes); }
  Place placeOf(uint32_t index) const {
    return index / abi::kRowLanes * rows_ * abi::kRowLanes + index % abi::kRowLanes;
  }

  /// A place is an index into it.
  uint32_t* row(uint32_t index) const { return words_ + size_t{index} * abi::kRowLanes; }
  abi::Row* block(uint32_t index) const { return blockOf(placeOf(index * abi::kRowLanes)); }
  abi::Row* blockOf(Place place) const { return reinterpret_cast<abi::Row*>(words_ + place - place % abi::kRowLanes); }

  /// Copies some rows of one invocation.
  void copy(Place place, uint32_t to, uint32_t from, uint32_t count) const {
    for (uint32_t i = 0; i < count; ++i) row(to + i)[place] = row(from + i)[place];
  }

  struct Census {
    uint32_t nextSite;  ///< The first after some site, going round, at which any invocation waits, or abi::kEndSite.
    uint32_t waiting;   ///< At any site.
  };
  Census takeCensus(uint32_t lastSite) const;
  Places waitingAt(uint32_t site) const;

  /// Drops the invocations that have ended, and moves the others together. Only the given rows move with them.
  void compact(std::span<const uint32_t> movedRows);

 private:
  uint32_t* words_;
  uint32_t rows_;
  uint32_t count_;
};

}  // namespace lanewise::rays
