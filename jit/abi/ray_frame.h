// The frame of a ray-tracing shader: all that one of its invocations keeps while it waits for another shader.
//
// Frames lie in blocks of 64 invocations, and a block is a list of rows. The rows of FrameRow come first, then the
// incoming payload, the shader's own payloads, and the values and arrays that it needs after a call.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/abi/rays.h"

namespace lanewise::abi {

/// Of a group's handle, at the start of its record in a shader binding table.
inline constexpr uint32_t kGroupHandleBytes = 32;
inline constexpr uint32_t kMaxLaunchInvocations = 1 << 30;
inline constexpr uint32_t kMaxFrameRows = 1 << 20;

// clang-format off
enum FrameRow : uint8_t {
  kFrameSite,     ///< Where the invocation waits: at a site, which count from 1, at kEntrySite or at kEndSite.
  kFrameVerdict,  ///< The Verdict of an any-hit shader, or that of the hit which an intersection shader has reported.
  kFrameCaller,   ///< For the runtime: which invocation has called it, or kNoCaller.
  kFrameRecord,   ///< The offset of its shader record's data in RayArguments::records.
  kFrameLaunchId,
  kIncomingRay = kFrameLaunchId + 3,
  kIncomingHit = kIncomingRay + uint8_t{kRayRows},
  kFrameInputRows = kIncomingHit + uint8_t{kHitRows},

  kOutgoingRecord = kFrameInputRows,  ///< The offset into the hit records, or the index of a callable one.
  kOutgoingStride,
  kOutgoingMiss,
  kOutgoingRay,
  kOutgoingHit = kOutgoingRay + uint8_t{kRayRows},  ///< The candidate of a traced ray, or the hit to be reported.
  kCommittedHit = kOutgoingHit + uint8_t{kHitRows},  ///< Only the runtime uses this and the next.
  kReportedHit = kCommittedHit + uint8_t{kHitRows},
  kIncomingPayload = kReportedHit + uint8_t{kHitRows},
};
// clang-format on

inline constexpr uint32_t kEntrySite = 0;
inline constexpr uint32_t kEndSite = UINT32_MAX;
inline constexpr uint32_t kNoCaller = UINT32_MAX;

enum class Verdict : uint32_t { Accept, Ignore, Terminate };

/// What an invocation waits for. It is the `imm` of a `suspend`.
struct Suspension {
  /// At a join it waits only for the other invocations.
  enum Kind : uint32_t { Trace, Call, Report, Join };
  uint32_t payload = 0;  ///< Its first row.
  uint32_t payloadRows : 30 = 0;
  Kind kind : 2 = Trace;
};

/// The kernel of a site is called as `entry(scratch, &arguments, blocks, count)`. Of the first `count`
/// invocations, it runs those that wait at its site, until each has come to another.
struct RayArguments {
  const Bindings* bindings = nullptr;
  const std::byte* records = nullptr;  ///< The shader binding table that holds the shader's records.
  uint32_t recordBytes = 0;
  std::array<uint32_t, 3> launchSize{};
  uint64_t structure = 0;  ///< For a shader of a hit, the top level that all its invocations have hit.
};

}  // namespace lanewise::abi
