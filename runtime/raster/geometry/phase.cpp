#include "runtime/raster/geometry/phase.h"

#include <mutex>

#include "jit/abi/align.h"
#include "runtime/raster/geometry/worker.h"

namespace lanewise::raster {
namespace {

/// Small enough to share a short batch out. It does not depend on the number of workers, so neither do the statistics.
uint32_t chunkSlotsFor(uint64_t slots, const TileGrid& grid) {
  const uint64_t wanted = std::clamp<uint64_t>(std::bit_floor(slots / 64), 128, kMaxChunkPrimitives);
  return std::min<uint64_t>(wanted, mostPrimitivesOver(grid));
}

/// Hands one segment's chunks out, in order, to any number of workers.
class Chunks {
 public:
  Chunks(const Batch& batch, Progress& progress, const TileGrid& grid)
      : progress_(progress),
        slots_(batch.slots()),
        chunkSlots_(chunkSlotsFor(slots_, grid)),
        captures_(batch.captures),
        next_(progress.slot) {}

  /// To the end of the batch, which the segment may not reach.
  uint64_t count() const { return abi::divideUp(slots_ - progress_.slot, chunkSlots_); }

  std::optional<Chunk> take() {
    const uint64_t first = next_.fetch_add(chunkSlots_, std::memory_order_relaxed);
    if (first >= slots_) return std::nullopt;
    const bool isRepeated = first < progress_.countedSlots;
    return Chunk{.firstSlot = first,
                 .endSlot = std::min(first + chunkSlots_, slots_),
                 .piecesDrawn = first == progress_.slot ? progress_.piecesDrawn : 0,
                 .isRepeated = isRepeated,
                 .turn = captures_ && !isRepeated ? &progress_.turn : nullptr};
  }

  void cutShort(const Chunk& chunk, uint64_t piecesBinned) {
    const std::lock_guard lock(mutex_);
    if (!firstCut_ || chunk.firstSlot < firstCut_->slot) firstCut_ = Cut{chunk.firstSlot, piecesBinned};
  }

  /// Moves the progress on, once the workers are done. What was binned after a cut cannot be drawn yet.
  void finish(Bins& bins) {
    const uint64_t end = std::min(next_.load(), slots_);
    progress_.countedSlots = std::max(progress_.countedSlots, end);
    progress_.slot = firstCut_ ? firstCut_->slot : end;
    progress_.piecesDrawn = firstCut_ ? firstCut_->piecesBinned : 0;
    if (firstCut_) bins.dropAfter(firstCut_->slot);
  }

 private:
  struct Cut {
    uint64_t slot;
    uint64_t piecesBinned;
  };

  Progress& progress_;
  uint64_t slots_;
  uint32_t chunkSlots_;
  bool captures_;
  std::atomic<uint64_t> next_;
  std::mutex mutex_;
  std::optional<Cut> firstCut_;
};

}  // namespace

GeometryPhase::GeometryPhase(exec::Workers& workers, Bins& bins, const Routines& routines)
    : workers_(workers), bins_(bins), routines_(routines), own_(workers.count()) {}

GeometryPhase::~GeometryPhase() = default;

void GeometryPhase::run(const Batch& batch, Progress& progress) {
  bins_.arena().reset();
  Chunks chunks(batch, progress, bins_.grid());
  const uint32_t jobs = std::min<uint64_t>(chunks.count(), batch.stipplesStrips ? 1 : workers_.count());
  workers_.forEach(jobs, [&](uint32_t, exec::Worker& worker) {
    try {
      std::unique_ptr<GeometryWorker>& own = own_[worker.index()];
      if (!own) own = std::make_unique<GeometryWorker>(bins_, routines_);
      own->beginSegment();
      while (!bins_.arena().isFull()) {
        const std::optional<Chunk> chunk = chunks.take();
        if (!chunk) break;
        if (const auto piecesBinned = own->runChunk(batch, *chunk, worker)) chunks.cutShort(*chunk, *piecesBinned);
      }
    } catch (...) {
      progress.turn.abandon();  // Later chunks may be waiting for this one.
      throw;
    }
  });
  chunks.finish(bins_);
}

}  // namespace lanewise::raster
