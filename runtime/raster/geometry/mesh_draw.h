// How a draw of meshes lies in a draw list's slots.
#pragma once

#include <algorithm>
#include <bit>

#include "jit/abi/mesh.h"
#include "jit/stages/graphics/linkage.h"

namespace lanewise::raster {

/// Each workgroup of the draw's grid takes about as many slots as it may make primitives, so that chunks stay alike in
/// work. For a task that is a guess: one mesh for each of its invocations.
struct MeshDraw {
  MeshDraw() = default;
  MeshDraw(const stages::MeshLinkage& linkage, const abi::MeshGrid& given, uint32_t index)
      : grid(given), groups(abi::groupsIn(given)), drawIndex(index) {
    constexpr uint32_t kMostSlots = 2048;
    // A few tasks may launch any number of meshes, so they get the slots of several chunks.
    constexpr uint32_t kLeastSlotsOfTasks = 4096;
    uint32_t weight = std::max({linkage.vertices.length / 2, linkage.primitives.length, linkage.invocations / 2, 1U});
    if (linkage.task)
      weight =
          std::max(std::min(weight * linkage.taskInvocations, kMostSlots), kLeastSlotsOfTasks / std::max(groups, 1U));
    shift = std::bit_width(weight - 1);
  }

  uint64_t slots() const { return uint64_t{groups} << shift; }
  /// The first workgroup whose slots start at or after this one.
  uint32_t groupFrom(uint64_t slot) const { return (slot + (1U << shift) - 1) >> shift; }

  abi::MeshGrid grid{};
  uint32_t groups = 0;
  uint32_t drawIndex = 0;
  uint32_t shift = 0;  ///< A workgroup takes two to this power of slots.
};

}  // namespace lanewise::raster
