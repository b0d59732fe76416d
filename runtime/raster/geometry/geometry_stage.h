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

  /// Neither argument is part of the outlet's piece.
  void run(const PrimitiveList& primitives, const std::byte* records);

 private:
  struct Stream {
    std::vector<uint32_t> corners;
    std::vector<uint32_t> ids;
    std::array<uint32_t, 2> recent{};  ///< The places of the last two vertices, the later one second.
  };

  /// Reads the vertices of one invocation, which are `width` places apart.
  void assemble(uint32_t firstPlace, uint32_t count, uint32_t width, uint32_t id);

  Outlet& outlet_;
  abi::EmittedVertices emitted_;
  std::array<Stream, kMaxStreams> streams_;
};

}  // namespace lanewise::raster
