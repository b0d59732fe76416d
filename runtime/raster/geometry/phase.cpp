#include "runtime/raster/geometry/phase.h"

#include <mutex>

#include "runtime/raster/geometry/worker.h"

namespace lanewise::raster {
namespace {

/// Small enough to share a short batch out. It does not depend on the number of workers, so neither do the statistics.
uint32_t chunkSlotsFor(uint64_t slots, const TileGrid& grid) {
  const uint64_t wanted = std::clamp<uint64_t>(std::bit_floor(slots / 64), 128, kMaxChunkPrimitives);
  return std::min<uint64_t>(wanted, mostPrimitivesOver(grid));
}

}  // namespace

GeometryPhase::GeometryPhase(exec::Workers& workers, Bins& bins, const Routines& routines)
    : workers_(workers), bins_(bins), routines_(routines), own_(workers.count()) {}

GeometryPhase::~GeometryPhase() = default;

void GeometryPhase::run(const Batch& batch, Progress& progress) {
  const uint64_t slots = batch.slots();
  const uint32_t chunkSlots = chunkSlotsFor(slots, bins_.grid());
  std::atomic<uint64_t> next = progress.slot;
  std::mutex mutex;
  std::optional<std::pair<uint64_t, uint64_t>> cut;  // The first chunk that was cut short, and its pieces binned.

  const auto takeChunks = [&](exec::Worker& worker) {
    std::unique_ptr<GeometryWorker>& own = own_[worker.index()];
    if (!own) own = std::make_unique<GeometryWorker>(bins_, routines_);
    own->beginSegment();
    while (!bins_.arena().isFull()) {
      const uint64_t first = next.fetch_add(chunkSlots, std::memory_order_relaxed);
      if (first >= slots) return;
      const bool isRepeated = first < progress.countedSlots;
      const Chunk chunk{first, std::min(first + chunkSlots, slots), first == progress.slot ? progress.piecesDrawn : 0,
                        isRepeated, batch.captures && !isRepeated ? &progress.turn : nullptr};
      const std::optional<uint64_t> pieces = own->runChunk(batch, chunk, worker);
      if (!pieces) continue;
      const std::lock_guard lock(mutex);
      if (!cut || first < cut->first) cut = {first, *pieces};
    }
  };
  bins_.arena().reset();
  const uint64_t chunks = (slots - progress.slot + chunkSlots - 1) / chunkSlots;
  workers_.forEach(std::min<uint64_t>(chunks, batch.stipplesStrips ? 1 : workers_.count()),
                   [&](uint32_t, exec::Worker& worker) {
                     try {
                       takeChunks(worker);
                     } catch (...) {
                       progress.turn.abandon();
                       throw;
                     }
                   });

  const uint64_t end = std::min(next.load(), slots);
  progress.countedSlots = std::max(progress.countedSlots, end);
  std::tie(progress.slot, progress.piecesDrawn) = cut.value_or(std::pair(end, 0));
  if (cut) bins_.dropAfter(cut->first);
}

}  // namespace lanewise::raster
