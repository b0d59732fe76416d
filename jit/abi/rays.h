// How generated code asks for the hits of its rays. Rays and hits are rows of words, with a word for each lane.
//
// A search keeps no state. It gives each ray its *next* hit: the first, by distance and then by instance, geometry and
// primitive, after the hit that the rows already hold. So candidates come from front to back, each of them once, and
// no result depends on the order in which the tree was walked, or on which rays were searched together.
#pragma once

#include <array>
#include <cstdint>

#include "jit/abi/address_table.h"

namespace lanewise::abi {

inline constexpr uint32_t kRowLanes = 64;
using Row = std::array<uint32_t, kRowLanes>;

inline constexpr uint32_t kMaxAttributeBytes = 32;
/// A hit's attributes take a row for each scalar, which may be a byte.
inline constexpr uint32_t kMaxAttributeRows = kMaxAttributeBytes;

// clang-format off
enum RayRow : uint8_t {
  kRayOrigin,
  kRayDirection = kRayOrigin + 3,
  kRayMin = kRayDirection + 3,
  kRayMax,
  kRayFlags,
  kRayCullMask,
  kRayStructure,  ///< The two halves of a device address.
  kRayRows = kRayStructure + 2
};

enum HitRow : uint8_t {
  kHitFacts,     ///< HitFacts. It is 0 where there is no hit, and the other rows are then as they were.
  kHitDistance,
  kHitInstance,
  kHitGeometry,
  kHitPrimitive,
  kHitLeaf,      ///< The Child that holds the primitive.
  kHitAttributes,  ///< A search gives the first two, which are a triangle's barycentric coordinates.
  kFoundRows = kHitAttributes + 2,
  kHitKind = kHitAttributes + kMaxAttributeRows,  ///< What an intersection shader has reported.
  kHitRows
};
// clang-format on

enum HitFacts : uint32_t {
  kIsTriangle = 1,
  kIsBox = 2,
  kIsOpaque = 4,
  kIsBackFacing = 8,
};
inline constexpr unsigned kLeafSlotShift = 4;  ///< Three more bits give the primitive's place in its leaf.
inline constexpr unsigned kRecordShift = 8;    ///< The others are the instance's offset into the hit records.

/// SPIR-V's RayFlags.
enum RayFlags : uint32_t {
  kForceOpaque = 1,
  kForceNonOpaque = 2,
  kTerminateOnFirstHit = 4,
  kSkipClosestHit = 8,
  kCullBackFacing = 0x10,
  kCullFrontFacing = 0x20,
  kCullOpaque = 0x40,
  kCullNonOpaque = 0x80,
  kSkipTriangles = 0x100,
  kSkipBoxes = 0x200,
};

/// `rows` are the RayRows and then the HitRows. `addedFlags` count as flags of every ray. The caller promises not to
/// look at which hit a ray has if its flags include all of `blindFlags`, so any opaque triangle will do for it.
/// Gives the lanes whose rays met something that is no intact structure. They see nothing there.
using FindHits = uint64_t (*)(const AddressPages* addresses, Row* rows, uint64_t lanes, uint64_t addedFlags,
                              uint64_t blindFlags);
/// What checking mode says of those lanes.
inline constexpr const char* kDamagedStructure =
    "invalid acceleration structure: a ray meets one that is not built, or has been freed or overwritten";
/// As `blindFlags`, for a caller that always looks.
inline constexpr uint64_t kNeverBlind = uint64_t{1} << 32;

}  // namespace lanewise::abi
