// Decides which primitives share a leaf, and which leaves and nodes share a node.
//
// Model. A node starts with all its primitives as one child, and splits its largest child until it has eight. Those
// that are too many for a leaf become nodes in turn. So a node is full unless it has only leaves, which bounds their
// number. Near the greatest depth, the splits are in halves, which bounds that.
//
// The tree grows in waves. A job of a wave makes one node of a large range, or the whole subtree of a small one, and
// the nodes are numbered after each wave in the order of its ranges. So the numbers depend on no thread, and a node's
// number is larger than its parent's.
#pragma once

#include <vector>

#include "runtime/rays/build/layout.h"
#include "runtime/rays/build/split.h"

namespace lanewise::rays {

/// A slot without a child holds 0.
using Children = std::array<abi::Child, abi::kNodeChildren>;

/// Gives the nodes. `names` gets the primitives in the order of the leaves.
std::vector<Children> makeHierarchy(const Range& all, LeafRule rule, PrimitiveName* names, Loops loops);

}  // namespace lanewise::rays
