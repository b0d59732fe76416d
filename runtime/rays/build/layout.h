// Where the parts of a structure lie, and how large one can become.
#pragma once

#include "runtime/rays/build/input.h"

namespace lanewise::rays {

/// How many primitives go into a leaf. Triangles are tested a vector at a time, but boxes and instances one by one.
struct LeafRule {
  uint32_t most;     ///< More than these need a node.
  uint32_t unsplit;  ///< So many always stay together.
  /// Of a visit to a leaf, and of each primitive in it. A visit to a node costs 1.
  float leafCost;
  float primitiveCost;
};

constexpr LeafRule leafRuleOf(abi::StructureKind kind) {
  if (kind == abi::StructureKind::Triangles) return {abi::kMaxLeafPrimitives, 4, 1, 0.1F};
  return {2, 1, 0, 2};
}

constexpr uint32_t rowsOf(abi::StructureKind kind) {
  return kind == abi::StructureKind::Triangles ? abi::kTriangleRows : abi::kBoxRows;
}

/// The header of a structure with these counts and no bounds. Its parts follow each other without a gap.
abi::StructureHeader layOut(abi::StructureKind kind, uint32_t nodes, uint32_t primitives, uint32_t instances);

/// Nothing unless the bytes start with a whole structure, as far as its header can tell.
std::optional<abi::StructureHeader> headerOf(ConstBytes bytes);

/// No structure of so many primitives, or of fewer, takes more.
uint64_t mostBytes(abi::StructureKind kind, uint64_t primitives);

}  // namespace lanewise::rays
