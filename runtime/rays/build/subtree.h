// Makes all the nodes under a small range.
//
// Model. Splits first make a binary tree. A node of eight can stand for any top of that tree, and a leaf for any small
// subtree. A ray visits each with a chance in proportion to its area, so the best choice is found from the bottom up:
// for each subtree, the least cost of putting it into at most 1, 2, ... 8 slots of the node above it (Ylitie, Karras
// and Laine, 2017). Taking the largest child apart until a node is full would leave many nodes of only two leaves.
#pragma once

#include <vector>

#include "runtime/rays/build/layout.h"
#include "runtime/rays/build/split.h"

namespace lanewise::rays {

/// A slot without a child holds 0.
using Children = std::array<abi::Child, abi::kNodeChildren>;

/// So many items stay in a core's cache.
inline constexpr uint32_t kSubtreeItems = 4096;
/// A subtree needs no more levels of nodes.
inline constexpr uint32_t kSubtreeLevels = std::bit_width(kSubtreeItems);

/// Gives at most `levels` levels of nodes, numbered from 0. `names` gets the primitives in the order of the leaves.
std::vector<Children> makeSubtree(const Range& range, uint32_t levels, const LeafRule& rule, PrimitiveName* names);

}  // namespace lanewise::rays
