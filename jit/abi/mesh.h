// How the kernels of task and mesh shaders are called, and the limits of those stages.
#pragma once

#include "jit/abi/bindings.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxMeshVertices = 1024;
inline constexpr uint32_t kMaxMeshPrimitives = 1024;
inline constexpr uint32_t kMaxPayloadBytes = 65536;

/// The workgroups that a draw or a task launches, along each axis.
using MeshGrid = std::array<uint32_t, 3>;
inline constexpr MeshGrid kMaxMeshGrid{1 << 20, 65535, 65535};
inline constexpr uint32_t kMaxMeshGroups = 1 << 22;

/// The number of a grid's workgroups, or 0 if it is beyond the limits.
constexpr uint32_t groupsIn(const MeshGrid& grid) {
  const bool fits = grid[0] <= kMaxMeshGrid[0] && grid[1] <= kMaxMeshGrid[1] && grid[2] <= kMaxMeshGrid[2];
  const uint64_t groups = fits ? uint64_t{grid[0]} * grid[1] * grid[2] : 0;
  return groups <= kMaxMeshGroups ? static_cast<uint32_t>(groups) : 0;
}

/// The workgroups of one call, which may come from several grids. Each list has room to pad the last batch.
struct alignas(64) GroupList {
  static constexpr uint32_t kCapacity = 256;
  using Words = std::array<uint32_t, kCapacity + 64>;

  std::array<Words, 3> ids;
  std::array<Words, 3> grids;
  Words payloads;               ///< Offsets from MeshArguments::payloads.
  std::array<Words, 3> counts;  ///< The kernel writes these. See ir::kCountSlot.
};

/// Both kernels are called as `entry(scratch, &arguments, count)`, and run that many of the listed workgroups.
struct MeshArguments {
  const Bindings* bindings = nullptr;
  GroupList* groups = nullptr;
  std::byte* payloads = nullptr;
  uint32_t* outputs = nullptr;  ///< Of a mesh shader, laid out by the stages::MeshRows.
  uint32_t viewIndex = 0;
  uint32_t drawIndex = 0;
};

}  // namespace lanewise::abi
