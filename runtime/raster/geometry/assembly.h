// Primitive assembly, for any part of a draw, so that workers can share one draw.
#pragma once

#include <vector>

#include "runtime/raster/draw_state.h"

namespace lanewise::raster {

/// An instance of a draw is a row of slots, each of which yields at most one primitive: with primitive restart a slot
/// is an index, and otherwise it is a primitive.
class Assembly {
 public:
  Assembly() = default;
  Assembly(const Draw& draw, Topology topology, bool primitiveRestart, bool lastVertexProvokes);

  const Draw& draw() const { return draw_; }
  uint32_t slots() const { return slots_; }
  /// 1, 2 or 3 for each primitive.
  uint32_t corners() const;
  /// The indices of an instance, less those that restart.
  uint32_t vertices() const { return vertices_; }

  struct Primitives {
    uint32_t firstId = 0;
    uint32_t count = 0;
  };
  /// Writes the indices, without the draw's vertex offset. A triangle starts with its provoking vertex.
  Primitives assemble(uint32_t firstSlot, uint32_t endSlot, uint32_t* indices) const;

 private:
  /// What a walk through the indices must know to start in the middle.
  struct Checkpoint {
    uint32_t stripStart = 0;
    uint32_t primitives = 0;
  };
  static constexpr uint32_t kCheckpointSpacing = 256;

  uint32_t indexAt(uint32_t position) const;
  bool copyIndices(uint32_t position, uint32_t count, uint32_t* indices) const;
  void pick(uint32_t stripStart, uint32_t primitive, uint32_t* indices) const;
  /// Steps over one index, and gives the place in its strip of the primitive that it completes.
  std::optional<uint32_t> step(uint32_t position, Checkpoint& walk) const;

  Draw draw_;
  Topology topology_ = Topology::PointList;
  bool lastVertexProvokes_ = false;
  uint32_t slots_ = 0;
  uint32_t vertices_ = 0;
  std::vector<Checkpoint> checkpoints_;  ///< Empty without primitive restart.
};

}  // namespace lanewise::raster
