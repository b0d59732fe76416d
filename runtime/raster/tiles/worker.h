// One worker's part of the tile phase: loads a tile, draws its bin, and stores it.
#pragma once

#include "runtime/raster/tiles/fragment_queue.h"
#include "runtime/raster/tiles/tile.h"

namespace lanewise::raster {

/// Why a segment ends, which decides what memory must hold after it.
enum class SegmentEnd : uint8_t {
  Full,     ///< What was drawn. A tile that nothing has touched may still owe its clear.
  Barrier,  ///< Everything.
  Pass,     ///< The attachments that are stored, and the resolves.
};

struct Segment {
  const Framebuffer& framebuffer;
  const Batch& batch;
  Bins& bins;
  std::span<AttachmentSet> owedClears;  ///< For each tile.
  SegmentEnd end;
};

class TileWorker {
 public:
  explicit TileWorker(const Routines& routines) : routines_(routines), tile_(routines) {}

  void render(const Segment& segment, uint32_t bin, exec::Worker& worker);

 private:
  void draw(const Segment& segment, const TilePlace& place, exec::Worker& worker);
  void drawRun(const Segment& segment, const BinRun& run);
  void rasterizeWaiting();
  void countSamples(const Fragments& fragments);
  void setState(const FragmentState& state);
  void reportSamples();
  /// Leaves in memory what the segment's end asks of an attachment. One that is held is in the tile.
  void finish(const Segment& segment, uint32_t attachment, bool isHeld, bool owesClear);

  const Routines& routines_;
  Tile tile_;
  FragmentQueue queue_;
  std::vector<const BinRun*> runs_;
  const FragmentState* state_ = nullptr;
  RasterTarget target_{};
  std::array<Rasterize, 2> rasterize_{};  ///< For triangles, and for parallelograms.
  /// Primitives of one state and one shape, which are rasterized together.
  std::array<BinEntry, kRasterizedAtOnce> waiting_;
  uint32_t waitingCount_ = 0;
  bool areParallelograms_ = false;
  uint64_t samplesPassed_ = 0;
};

}  // namespace lanewise::raster
