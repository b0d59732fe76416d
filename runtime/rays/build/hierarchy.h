// Decides which primitives share a leaf, and which leaves and nodes share a node.
//
// Model. A node of a large range starts with all of it as one child, and splits its largest child until it has eight.
// Near the greatest depth the splits are in halves, which bounds the depth for any input. A small range is a subtree.
//
// The tree grows in generations. A job of a generation makes one node of a large range, or the whole subtree of a small
// one, and the nodes are numbered after each generation in the order of its ranges. So the numbers depend on no thread,
// and a node's number is larger than its parent's.
#pragma once

#include "runtime/rays/build/subtree.h"

namespace lanewise::rays {

/// Gives the nodes. `names` gets the primitives in the order of the leaves.
std::vector<Children> makeHierarchy(const Range& all, const LeafRule& rule, PrimitiveName* names, Loops loops);

}  // namespace lanewise::rays
