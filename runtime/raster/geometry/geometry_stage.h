// Runs a geometry shader over a list of primitives, and makes primitives of the strips that it emits.
#pragma once

#include "jit/abi/primitive_stages.h"
#include "runtime/raster/geometry/outlet.h"

namespace lanewise::raster {

/// Vertices are gathered up to about this many before they go on, which keeps them in the cache.
inline constexpr uint32_t kGatheredVertices = 2048;

class GeometryStage {
 public:
  explicit GeometryStage(Outlet& outlet) : outlet_(outlet) {}

  /// Neither argument is part of the outlet's meshlet.
  void run(const PrimitiveList& primitives, const std::byte* records);

 private:
  /// Each vertex completes at most one primitive.
  struct Stream {
    std::array<uint32_t, 3 * abi::kMaxMeshletVertices> corners;
    std::array<uint32_t, abi::kMaxMeshletVertices> ids;
    uint32_t count = 0;
    std::array<uint32_t, 2> recent{};  ///< The places of the last two vertices, the later one second.
  };

  /// Reads what the invocations of one batch have emitted, and gives the number of places that they took.
  template <uint32_t kCorners>
  uint32_t assemble(const PrimitiveList& inputs, uint32_t firstInvocation, uint32_t firstPlace, uint32_t width);

  Outlet& outlet_;
  abi::EmittedVertices emitted_;
  std::array<Stream, kMaxStreams> streams_;
};

}  // namespace lanewise::raster
