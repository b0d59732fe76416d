// Turns the rows of indices that a mesh shader has written into a meshlet's list of primitives.
#pragma once

#include "runtime/raster/geometry/meshlet.h"
#include "runtime/raster/simd/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

template <uint32_t kCorners>
void listPrimitives(std::span<const MeshPrimitives> meshes, uint32_t idStep, Meshlet& meshlet) {
  std::array<std::array<uint32_t, kMaxChunkPrimitives + kListOverrun>, kCorners> kept;
  uint32_t count = 0;
  for (const MeshPrimitives& mesh : meshes) {
    Int ids = laneIndex() * Int(idStep) + Int(mesh.firstId);
    for (uint32_t first = 0; first < mesh.size; first += kLanes, ids += Int(idStep * kLanes)) {
      Int dropped = Int(mesh.size - first - 1) - laneIndex();  // Negative where it holds.
      if (mesh.culled) dropped |= maskOf(load(mesh.culled + first) != 0);
      std::array<Int, kCorners> indices;
      for (uint32_t corner = 0; corner < kCorners; ++corner) {
        indices[corner] = load(mesh.indices[corner] + first);
        dropped |= indices[corner] | (Int(mesh.vertexCount - 1) - indices[corner]);
      }
      const uint32_t valid = signsOf(~dropped);
      for (uint32_t corner = 0; corner < kCorners; ++corner)
        storeCompressed(&kept[corner][count], indices[corner] + Int(mesh.firstVertex), valid);
      count += storeCompressed(&meshlet.ids[count], ids, valid);
    }
  }
  // Each lane writes four words. Those past its own primitive are the next ones', so the order does not matter.
  for (size_t first = 0; first < count; first += kLanes) {
    const auto word = [&](size_t i) { return asFloat(load(&kept[i % kCorners][first + i / kCorners])); };
    storeRows(&meshlet.corners[first * kCorners], kCorners * sizeof(uint32_t), {word(0), word(1), word(2), word(3)});
  }
  for (uint32_t i = 0; i < 3 * kListOverrun; i += kLanes) store(&meshlet.corners[count * kCorners + i], Int(0));
  meshlet.primitiveCount = count;
}

}  // namespace lanewise::raster::LANEWISE_SIMD
