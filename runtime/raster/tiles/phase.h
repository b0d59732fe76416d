// The tile phase of a segment: lists the tiles that have something to do, and starts a task that draws them.
#pragma once

#include <memory>

#include "runtime/raster/tiles/worker.h"

namespace lanewise::raster {

class TilePhase {
 public:
  TilePhase(exec::Workers& workers, const Routines& routines)
      : workers_(workers), routines_(routines), own_(workers.count()) {}

  void beginPass(const Framebuffer& framebuffer) { owedClears_.assign(framebuffer.grid.size(), framebuffer.cleared); }
  /// The task follows all earlier ones.
  exec::Ticket start(const Segment& segment);
  /// Draws within a job, on its worker alone. No other tiles may be under way.
  void drawHere(const Segment& segment, exec::Worker& worker);

 private:
  void draw(const Segment& segment, const TileRows& rows, exec::Worker& worker);
  /// Lists the tiles, and gives the number that have primitives.
  uint32_t listTiles(const Segment& segment, std::vector<TileRows>& tiles);

  exec::Workers& workers_;
  const Routines& routines_;
  std::vector<std::unique_ptr<TileWorker>> own_;  ///< By worker.
  std::vector<AttachmentSet> owedClears_;         ///< For each tile, once the tasks so far have finished.
};

}  // namespace lanewise::raster
