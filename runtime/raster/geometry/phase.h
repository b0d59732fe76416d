// The geometry phase of a segment: all workers take chunks of the draw list, in order, until the arena is full.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/raster/geometry/outlet.h"

namespace lanewise::raster {

class GeometryWorker;

/// How far the segments of a draw list have come.
struct Progress {
  uint64_t slot = 0;           ///< The chunks before it are drawn.
  uint64_t meshletsDrawn = 0;  ///< Of the chunk that starts there.
  uint64_t countedSlots = 0;   ///< The chunks before it have been run.
  ChunkOrder order;
  StripEnd strip;
};

/// Serves one segment at a time, and has its arena and its bins.
class GeometryPhase {
 public:
  using DrawTiles = std::function<void(const Bins& bins, exec::Worker& worker)>;

  GeometryPhase(exec::Workers& workers, const Routines& routines);
  ~GeometryPhase();

  const Bins& bins() const { return bins_; }

  /// Empties the arena, for the part of a draw list that the progress has come to.
  void begin(const Framebuffer& framebuffer, Progress& progress);
  /// Has this segment finish every chunk that it begins. To make room, a worker may then call `drawTiles`.
  void neverCut(DrawTiles drawTiles);
  /// Lets the workers go on to the end of these portions, once they have finished up to `after`.
  void extendTo(std::span<const Portion> portions, exec::Ticket after);
  /// Waits until that is binned or the arena is full, and moves the progress on.
  void finish();

 private:
  struct Cut {
    uint64_t slot;
    uint64_t meshletsBinned;
  };

  std::optional<Chunk> takeChunk(std::span<const Portion> portions);
  void runChunks(std::span<const Portion> portions, exec::Worker& worker);
  void note(uint64_t chunk, ChunkOutcome outcome);
  /// Gives the lines of the chunks up to this one their places in the pattern.
  void followStipples(uint64_t chunk);

  exec::Workers& workers_;
  const Routines& routines_;
  Arena arena_;
  Bins bins_{arena_};
  std::vector<std::unique_ptr<GeometryWorker>> own_;  ///< By worker.
  Progress* progress_ = nullptr;
  std::vector<exec::Ticket> tasks_;
  std::optional<Overflow> overflow_;
  alignas(exec::kCacheLineBytes) std::atomic<uint64_t> nextSlot_ = 0;
  std::mutex mutex_;  ///< For the next two.
  std::optional<Cut> firstCut_;
  std::map<uint64_t, Stipple> stipples_;  ///< By the first slot of their chunk.
};

}  // namespace lanewise::raster
