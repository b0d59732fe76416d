// How the tessellation and geometry kernels are called. Each runs whole batches, so what it writes has room for one
// batch more.
#pragma once

#include "jit/abi/graphics.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxPatchVertices = 32;
inline constexpr uint32_t kMaxTessellationLevel = 64;
inline constexpr uint32_t kMaxGeometryInvocations = 32;
inline constexpr uint32_t kMaxGeometryVertices = 256;

/// A patch's record starts with these.
struct TessellationLevels {
  std::array<float, 4> outer;
  std::array<float, 2> inner;
  bool operator==(const TessellationLevels&) const = default;
};

/// The points that an evaluation kernel shades. The padding names a real patch.
struct alignas(64) DomainPoints {
  std::array<float, kMaxShadedVertices> u;
  std::array<float, kMaxShadedVertices> v;
  std::array<uint32_t, kMaxShadedVertices> patches;
};

/// Vertex n of the invocation in lane l is at the place `firstPlace + n * width + l`, so lanes that emit in step write
/// whole vectors.
struct alignas(64) EmittedVertices {
  static constexpr uint32_t kStreamBits = 2;
  /// By place: the stream, and above it the number of vertices before this one in its strip.
  std::array<uint32_t, kMaxShadedVertices> tags;
  std::array<uint32_t, 64> counts;  ///< By lane.
};

/// The kernels are called as `entry(scratch, &arguments, ...)` with:
///
///   control     nothing more. `stage.varyings` gets a record for each patch.
///   evaluation  `firstPlace, endPlace`. `inputs` are the patches' records.
///   geometry    `firstInvocation, firstPlace`, for one batch.
struct PrimitiveArguments {
  StageArguments stage;
  const std::byte* inputs = nullptr;  ///< The records of the stage before.
  const uint32_t* corners = nullptr;  ///< Numbers of records, `cornerCount` for each primitive.
  const uint32_t* ids = nullptr;
  uint32_t cornerCount = 0;
  uint32_t primitiveCount = 0;
  const DomainPoints* points = nullptr;
  EmittedVertices* emitted = nullptr;
};

}  // namespace lanewise::abi
