// Where the parts of a structure lie, and how large one can become.
#pragma once

#include "runtime/rays/build/input.h"

namespace lanewise::rays {

/// How many primitives go into a leaf. Triangles are tested a vector at a time, but boxes and instances one by one.
struct LeafRule {
  uint32_t most;     ///< More than these need a node.
  uint32_t unsplit;  ///< More than these are split while their node has a free slot. It is a power of two.
};

constexpr LeafRule leafRuleOf(abi::StructureKind kind) {
  return kind == abi::StructureKind::Triangles ? LeafRule{abi::kMaxLeafPrimitives, 4} : LeafRule{2, 1};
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
