// One worker's part of the geometry phase: assembles, shades, sets up and bins a chunk of slots.
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/raster/batch.h"
#include "runtime/raster/simd/routines.h"

namespace lanewise::raster {

class GeometryWorker {
 public:
  GeometryWorker(Bins& bins, const Routines& routines)
      : bins_(bins), routines_(routines), piece_(bins), varyings_(bins.arena()) {}

  void beginSegment();
  /// The slots are at most kMaxChunkPrimitives.
  void runChunk(const Batch& batch, uint64_t firstSlot, uint64_t endSlot, exec::Worker& worker);

 private:
  /// The same slots of one or more instances.
  struct Range {
    uint32_t firstSlot;
    uint32_t endSlot;
    uint32_t firstInstance;
    uint32_t instances;
  };

  void binClear(const Batch& batch, const Command& command);
  void assemble(const Command& command, const Range& range);
  uint32_t listVertices(uint32_t indexCount, bool allowsUnused);
  uint32_t listDistinctVertices(uint32_t indexCount);
  void shade(const Batch& batch, const Command& command, exec::Worker& worker);
  void setUp(const Command& command);
  void count(const Command& command, const Range& range) const;

  Bins& bins_;
  const Routines& routines_;
  Piece piece_;
  ArenaCursor varyings_;
  std::array<uint16_t, 4096> recent_{};  ///< By a hash of an index, the place where it may already be listed.
};

}  // namespace lanewise::raster
