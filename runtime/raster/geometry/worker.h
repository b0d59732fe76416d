// One worker's part of the geometry phase: assembles a chunk of slots, shades its vertices, and passes the primitives
// through the stages that the draw has.
#pragma once

#include "runtime/raster/geometry/mesh_stage.h"
#include "runtime/raster/geometry/tessellation_stage.h"

namespace lanewise::raster {

class GeometryWorker {
 public:
  GeometryWorker(Bins& bins, const Routines& routines) : routines_(routines), outlet_(bins, routines) {
    beginSegment();
  }

  void beginSegment() { outlet_.beginSegment(); }
  ChunkOutcome runChunk(const Chunk& chunk, exec::Worker& worker, TaskTimer& timer);

 private:
  static constexpr int kHashBits = 12;

  /// The same slots of one or more instances.
  struct Range {
    uint32_t firstSlot;
    uint32_t endSlot;
    uint32_t firstInstance;
    uint32_t instances;
  };

  /// The slots count from the command's first.
  void runDraw(const Command& command, uint64_t firstSlot, uint64_t endSlot, const TaskTimer& timer);
  void runRange(const Command& command, const Range& range);
  void assemble(const Command& command, const Range& range);
  uint32_t listVertices(uint32_t indexCount, bool allowsUnused);
  uint32_t listDistinctVertices(uint32_t indexCount);
  /// Gives the records.
  const std::byte* shade(const Command& command);
  void amplify(const Command& command, const std::byte* records);

  const Routines& routines_;
  Outlet outlet_;
  Meshlet& meshlet_ = outlet_.meshlet;
  /// By a hash of an index, the place where it may already be listed.
  std::array<uint16_t, 1 << kHashBits> recent_{};

  /// Large, so it is made when a draw first needs it.
  struct Amplifiers {
    explicit Amplifiers(Outlet& outlet) : geometry(outlet), tessellation(outlet, geometry) {}

    GeometryStage geometry;
    TessellationStage tessellation;
    /// Their input, since they need the meshlet for their output.
    std::vector<uint32_t> corners;
    std::vector<uint32_t> ids;
  };
  std::unique_ptr<Amplifiers> amplifiers_;
  std::unique_ptr<MeshStage> meshes_;  ///< Likewise.
  StageRecords records_;
};

}  // namespace lanewise::raster
