// Transform feedback. Where a chunk's primitives go depends on all the chunks before it, so a worker holds them back,
// claims room in its turn, and copies them while the next chunk claims.
#pragma once

#include <atomic>
#include <span>

#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {

/// The first slot of the chunk that may claim room.
class ChunkOrder {
 public:
  /// False if an earlier chunk has failed.
  bool await(uint64_t slot) const;
  void pass(uint64_t from, uint64_t to);
  void abandon();

 private:
  static constexpr uint64_t kAbandoned = ~uint64_t{0};
  std::atomic<uint64_t> slot_ = 0;
};

class FeedbackWriter {
 public:
  void beginChunk(ChunkOrder& order, uint64_t firstSlot);
  /// `corners` are numbers of records, `cornerCount` for each primitive, in the rasterizer's order.
  void add(const GeometryState& state, uint32_t stream, const std::byte* records, std::span<const uint32_t> corners,
           uint32_t cornerCount);
  void endChunk(uint64_t endSlot);

 private:
  struct Held {
    const GeometryState* state;
    uint32_t stream;
    uint32_t cornerCount;
    uint32_t primitives;
    size_t start;  ///< In `records_`.
    std::array<std::byte*, ir::kMaxFeedbackBuffers> targets{};
  };

  void claim();
  void write();

  ChunkOrder* order_ = nullptr;
  uint64_t firstSlot_ = 0;
  std::vector<Held> held_;
  std::vector<std::byte> records_;  ///< One for each corner.
};

}  // namespace lanewise::raster
