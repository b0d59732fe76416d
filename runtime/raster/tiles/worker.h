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
  const DrawList& drawList;
  const Bins& bins;
  SegmentEnd end;
};

/// The rows of a tile that one worker draws. They are whole rows of blocks.
struct TileRows {
  uint32_t bin;
  AttachmentSet owedClears;
  uint8_t top = 0;
  uint8_t bottom = abi::kTileSide - 1;
};

class TileWorker {
 public:
  explicit TileWorker(const Routines& routines) : routines_(routines), tile_(routines) {}

  void render(const Segment& segment, const TileRows& rows, exec::Worker& worker);

 private:
  void draw(const Segment& segment, const TilePlace& place, exec::Worker& worker);
  void drawNode(const Segment& segment, const BinNode& node);
  void rasterizeWaiting();
  void countSamples(const Fragments& fragments);
  void setState(const Segment& segment, const FragmentState& state);
  void reportSamples();
  /// Leaves in memory what the segment's end asks of an attachment. One that is held is in the tile.
  void finish(const Segment& segment, uint32_t attachment, bool isHeld, bool owesClear);

  const Routines& routines_;
  Tile tile_;
  TileRows rows_{};
  FragmentQueue queue_;
  std::vector<const BinNode*> nodes_;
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
