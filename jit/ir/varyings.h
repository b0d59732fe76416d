// The slots of all that can travel from one graphics stage to the next: 32-bit words, numbered in one series.
#pragma once

#include <optional>

#include "jit/ir/shader.h"

namespace lanewise::ir {

/// Slots below this are `location * 4 + component`.
inline constexpr uint32_t kSlotCount = 128;
inline constexpr uint32_t kClipDistanceSlot = kSlotCount;
inline constexpr uint32_t kCullDistanceSlot = kClipDistanceSlot + 8;
inline constexpr uint32_t kPositionSlot = kCullDistanceSlot + 8;
inline constexpr uint32_t kPointSizeSlot = kPositionSlot + 4;
inline constexpr uint32_t kLayerSlot = kPointSizeSlot + 1;
inline constexpr uint32_t kViewportSlot = kLayerSlot + 1;
inline constexpr uint32_t kPrimitiveIdSlot = kViewportSlot + 1;
inline constexpr uint32_t kCullPrimitiveSlot = kPrimitiveIdSlot + 1;
inline constexpr uint32_t kCornerSlot = kCullPrimitiveSlot + 1;
/// Of a workgroup: the size of the grid that a task shader launches, or a mesh's numbers of vertices and primitives.
inline constexpr uint32_t kCountSlot = kCornerSlot + 3;
/// From here on a slot belongs to a patch or to a mesh's primitive, and not to one of its vertices.
inline constexpr uint32_t kOuterLevelSlot = kCountSlot + 3;
inline constexpr uint32_t kInnerLevelSlot = kOuterLevelSlot + 4;
inline constexpr uint32_t kFirstPatchSlot = kInnerLevelSlot + 2;
inline constexpr uint32_t kVaryingCount = kFirstPatchSlot + kSlotCount;

constexpr bool isPatchSlot(uint32_t slot) { return slot >= kOuterLevelSlot; }
constexpr bool isCountSlot(uint32_t slot) { return slot >= kCountSlot && slot < kOuterLevelSlot; }
/// Whether a mesh shader has the output for each primitive, and not for each vertex.
constexpr bool isPrimitiveSlot(uint32_t slot) { return slot >= kLayerSlot && !isCountSlot(slot); }

/// Absent for a built-in that does not travel.
constexpr std::optional<uint32_t> slotOf(BuiltInSlot slot) {
  switch (slot.builtIn) {
    case BuiltIn::ClipDistance: return kClipDistanceSlot + slot.component;
    case BuiltIn::CullDistance: return kCullDistanceSlot + slot.component;
    case BuiltIn::Position: return kPositionSlot + slot.component;
    case BuiltIn::PointSize: return kPointSizeSlot;
    case BuiltIn::Layer: return kLayerSlot;
    case BuiltIn::ViewportIndex: return kViewportSlot;
    case BuiltIn::PrimitiveId: return kPrimitiveIdSlot;
    case BuiltIn::CullPrimitive: return kCullPrimitiveSlot;
    case BuiltIn::PrimitiveIndices: return kCornerSlot + slot.component;
    case BuiltIn::TessLevelOuter: return kOuterLevelSlot + slot.component;
    case BuiltIn::TessLevelInner: return kInnerLevelSlot + slot.component;
    default: return std::nullopt;
  }
}

}  // namespace lanewise::ir
