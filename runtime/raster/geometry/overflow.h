// Lets chunks that must not run again make more than the arena holds.
//
// Model. Once the arena is tight, a chunk that needs more of it waits until all earlier chunks have ended. What the
// arena holds at that time stays, since later chunks have output in it. The chunk whose turn it is goes on in a spare
// part behind that. Each time the spare is used up, its worker draws the tiles up to that chunk, and takes it anew.
//
// Example. Chunks 1 and 3 are large, and 2 has ended when the arena gets tight:
//
//   in the arena   0  1a  2  3a | spare
//   drawn          0  1a  1b,  1c,  1d  2  3a  3b,  and at the end of the segment 3c
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "runtime/exec/workers.h"
#include "runtime/raster/geometry/stipple.h"

namespace lanewise::raster {

/// Serves one segment. Chunks are named by their first slots.
class Overflow {
 public:
  /// Draws and forgets what is binned up to a chunk, of which the stipple so far is given.
  using DrawUpTo = std::function<void(uint64_t chunk, Stipple stipple, exec::Worker& worker)>;

  Overflow(Arena& arena, DrawUpTo draw) : arena_(arena), draw_(std::move(draw)) {}

  /// Gives what `take` does: the next chunk, if there is one. No later chunk can have its turn in between.
  template <typename Take>
  auto beginChunk(const Take& take) {
    const std::lock_guard lock(mutex_);
    const auto chunk = take();
    if (chunk) running_.insert(chunk->firstSlot);
    return chunk;
  }
  void endChunk(uint64_t chunk);
  /// Makes the chunks that wait throw the same.
  void fail(const std::exception_ptr& failure);

  /// A chunk that may wait for an earlier one in another way does so between these, and leaves the arena alone.
  void pause();
  void resume();

  /// Comes before each use of the arena, and may wait. If it gives true, `drain` must follow.
  bool needsDrain(uint64_t chunk) { return arena_.isTight() && awaitTurn(chunk); }
  /// Frees the spare, but for what lies before `keptEnd`.
  void drain(uint64_t chunk, Stipple stipple, uint32_t keptEnd, exec::Worker& worker);

 private:
  /// Gives whether the spare is used up.
  bool awaitTurn(uint64_t chunk);

  Arena& arena_;
  DrawUpTo draw_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<uint64_t> running_;
  size_t paused_ = 0;  ///< Of those.
  size_t spare_ = 0;   ///< Where it starts, or 0 before the first turn.
  std::exception_ptr failure_;
};

}  // namespace lanewise::raster
