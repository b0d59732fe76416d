// Where a chunk's primitives go when the last stage has shaded them: to the queries, to transform feedback, and to
// set-up.
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/raster/draw_list.h"
#include "runtime/raster/geometry/feedback.h"
#include "runtime/raster/geometry/meshlet.h"
#include "runtime/raster/geometry/overflow.h"

namespace lanewise::raster {

/// Slots that one worker runs.
///
/// Stages can make more of one slot than the arena holds. The chunk then bins what fits, and is run again in the next
/// segment for the rest. So are the chunks after it. A chunk that has an Overflow makes room with that instead.
struct Chunk {
  std::span<const Command> commands;  ///< Of its portion.
  uint64_t firstSlot = 0;
  uint64_t endSlot = 0;         ///< At most kMaxChunkPrimitives further on.
  uint64_t meshletsDrawn = 0;   ///< In earlier segments.
  bool isRepeated = false;      ///< If so, it has been counted and captured.
  ChunkOrder* order = nullptr;  ///< Set if its portion captures, and it is not repeated.
  Overflow* overflow = nullptr;
};

struct ChunkOutcome {
  std::optional<uint64_t> meshletsBinned;  ///< Set if the arena cut the chunk short.
  Stipple stipple;
};

struct PrimitiveList {
  std::span<const uint32_t> ids;  ///< One for each primitive.
  const uint32_t* corners;        ///< Numbers of vertices.
  uint32_t cornerCount;
};

/// Memory for the records between two stages.
class StageRecords {
 public:
  /// Asking for more than before discards the contents.
  std::byte* room(size_t bytes) {
    if (bytes >= memory_.size()) memory_ = exec::HostMemory(2 * bytes + 1);
    return memory_.data();
  }

 private:
  exec::HostMemory memory_;
};

class Outlet {
 public:
  Outlet(Bins& bins, const Routines& routines)
      : meshlet(bins), bins_(bins), routines_(routines), varyings_(bins.arena()) {}

  void beginSegment();
  void beginChunk(const Chunk& chunk, exec::Worker& worker);
  ChunkOutcome endChunk();

  void sendClear(const Command& command);
  void beginDraw(const Command& command);
  const Command& command() const { return *command_; }
  const GeometryState& state() const { return *command_->geometry; }
  /// Whether nothing that the rest of the chunk makes would be used.
  bool isClosed() const { return meshletsBinned_ && chunk_.isRepeated; }

  /// Whether what is sent from now on would be neither binned nor counted.
  bool hasNoUse() const {
    const Queries& queries = state().queries;
    return meshletsBinned_ && (chunk_.isRepeated || !(queries.statistics || queries.meshPrimitives));
  }
  /// Passes over up to `most` runs of `length` meshlets that earlier segments have drawn, and gives their number.
  uint32_t skipDrawn(uint32_t most, uint32_t length);
  /// The most primitives that may be sent at once.
  uint32_t mostPrimitives() const { return std::min(kMaxChunkPrimitives, mostPrimitivesOver(bins_.grid())); }

  abi::StageArguments arguments(std::byte* records) {
    return {command_->bindings, &meshlet.vertices, records, command_->view.value_or(0)};
  }
  void run(const compiler::Kernel& kernel, const void* arguments, uint32_t first = 0, uint32_t second = 0) const {
    kernel.run(worker_->scratch(kernel.scratchBytes), arguments, first, second);
  }
  void count(Statistic statistic, uint64_t amount) const {
    if (state().queries.statistics && !chunk_.isRepeated) addTo(state().queries.statistics[statistic], amount);
  }

  /// Starts a new set of vertices in the meshlet, and gives room for their records.
  std::byte* beginVertices(uint32_t most) { return beginRecords(most * state().recordBytes); }
  /// Sends primitives of those vertices: the meshlet's own list, or another.
  void send(uint32_t stream, uint32_t cornerCount);
  void send(uint32_t stream, const PrimitiveList& primitives);
  void endVertices() { endRecords(meshlet.vertexCount * state().recordBytes); }

  /// The same three for a mesh shader, whose primitives have records too.
  std::byte* beginRecords(uint32_t mostBytes);
  void sendMeshes(uint32_t cornerCount);
  void endRecords(uint32_t bytes);

  Meshlet meshlet;

 private:
  /// Numbers the chunk's next meshlet, and says whether this segment bins it.
  bool admitMeshlet();
  /// With an Overflow, comes before each use of the arena. The records are those of the meshlet's vertices.
  void makeRoom(bool keepsRecords);
  /// For what may wait for an earlier chunk.
  template <typename Work>
  void whilePaused(const Work& work);
  bool isRasterized() const { return !state().raster.discard && state().shader->writes(ir::BuiltIn::Position); }
  void clip(uint32_t cornerCount);
  void setUp(uint32_t cornerCount);

  Bins& bins_;
  const Routines& routines_;
  ArenaCursor varyings_;
  FeedbackWriter feedback_;
  const Command* command_ = nullptr;
  exec::Worker* worker_ = nullptr;
  Chunk chunk_;
  uint64_t meshlets_ = 0;
  std::optional<uint64_t> meshletsBinned_;  ///< Set when the chunk is cut short.
};

}  // namespace lanewise::raster
