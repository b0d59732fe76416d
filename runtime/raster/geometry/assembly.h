// Primitive assembly, for any part of a draw, so that workers can share one draw.
#pragma once

#include <vector>

#include "runtime/exec/workers.h"
#include "runtime/raster/draw_state.h"

namespace lanewise::raster {

/// Of each primitive that assembly gives the rasterizer.
uint32_t cornersOf(Topology topology);

/// An instance of a draw is a row of slots, each of which yields at most one primitive: with primitive restart a slot
/// is an index, and otherwise it is a primitive.
class Assembly {
 public:
  Assembly() = default;
  /// Primitives are kept whole for a shader that takes them, and are otherwise for the rasterizer.
  /// The workers help to scan the indices for restarts.
  Assembly(exec::Workers& workers, const Draw& draw, const InputState& input, bool lastVertexProvokes, bool keepsWhole);

  const Draw& draw() const { return draw_; }
  uint32_t slots() const { return slots_; }
  /// Of each primitive.
  uint32_t corners() const { return corners_; }
  /// The indices of an instance, less those that restart.
  uint32_t vertices() const { return vertices_; }

  struct Primitives {
    uint32_t firstId = 0;
    uint32_t count = 0;
  };
  /// Writes the indices, without the draw's vertex offset. A triangle for the rasterizer starts with its provoking
  /// vertex. A whole primitive has its adjacent vertices, and the specification's order.
  Primitives assemble(uint32_t firstSlot, uint32_t endSlot, uint32_t* indices) const;

 private:
  /// What a walk through the indices must know to start in the middle.
  struct Checkpoint {
    uint32_t stripStart = 0;
    uint32_t primitives = 0;
  };
  static constexpr uint32_t kCheckpointSpacing = 256;
  /// What the positions from one checkpoint to the next hold, whatever came before them.
  struct Interval {
    uint32_t restarts = 0;
    uint32_t firstRestart = 0;  ///< Or the end.
    Checkpoint rest;            ///< Of a walk that begins after it.
  };

  void placeCheckpoints(exec::Workers& workers);
  Interval scan(uint32_t position, uint32_t end) const;
  uint32_t primitivesIn(uint32_t vertices) const;
  /// Positions count indices from the draw's first.
  uint32_t indexAt(uint32_t position) const;
  void copyIndices(uint32_t position, uint32_t count, uint32_t* target) const;
  /// Gives `end` if there is none.
  uint32_t findRestart(uint32_t position, uint32_t end) const;
  /// For each strip, calls `visit(first, count)` with those of its primitives that the positions complete.
  template <typename Visit>
  void walkOver(uint32_t position, uint32_t end, Checkpoint& walk, const Visit& visit) const;
  /// Writes the indices of some primitives of the strip that starts at a position.
  void pick(uint32_t stripStart, uint32_t first, uint32_t count, uint32_t* indices) const;
  void pickWhole(uint32_t stripStart, uint32_t primitive, uint32_t* indices) const;

  Draw draw_;
  Topology topology_ = Topology::PointList;
  bool lastVertexProvokes_ = false;
  bool keepsWhole_ = false;
  bool restarts_ = false;
  uint8_t corners_ = 1;
  uint8_t first_ = 1;  ///< The vertices that the first primitive takes,
  uint8_t step_ = 1;   ///< and those that each further one adds.
  uint32_t slots_ = 0;
  uint32_t vertices_ = 0;
  uint32_t readable_ = 0;                ///< The positions that are within the index buffer.
  std::vector<Checkpoint> checkpoints_;  ///< Empty unless some index restarts.
};

}  // namespace lanewise::raster
