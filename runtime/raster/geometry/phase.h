// The geometry phase of a segment: all workers take chunks of the batch, in order, until the arena is full.
#pragma once

#include <memory>

#include "runtime/raster/geometry/outlet.h"

namespace lanewise::raster {

class GeometryWorker;

/// How far the segments of a batch have come.
struct Progress {
  uint64_t slot = 0;          ///< The chunks before it are drawn.
  uint64_t piecesDrawn = 0;   ///< Of the chunk that starts there.
  uint64_t countedSlots = 0;  ///< The chunks before it have been run.
  Turn turn;
};

class GeometryPhase {
 public:
  GeometryPhase(exec::Workers& workers, Bins& bins, const Routines& routines);
  ~GeometryPhase();

  /// Empties the arena and bins the next part of the batch.
  void run(const Batch& batch, Progress& progress);

 private:
  exec::Workers& workers_;
  Bins& bins_;
  const Routines& routines_;
  std::vector<std::unique_ptr<GeometryWorker>> own_;  ///< By worker.
};

}  // namespace lanewise::raster
