#include "runtime/rays/build/hierarchy.h"

namespace lanewise::rays {
namespace {

/// So many levels that each divide by eight take any count down to that of a subtree.
constexpr uint32_t kEvenLevels = 6;
static_assert(abi::kMaxPrimitives < uint64_t{kSubtreeItems} << 3 * kEvenLevels);
constexpr uint32_t kEvenDepth = abi::kMaxTreeDepth - kSubtreeLevels - kEvenLevels;

/// A range that needs a node, and the slot that will name it.
struct Sprout {
  Range range;
  uint32_t depth;
  uint32_t parent;
  uint32_t slot;
};

/// What one job makes. Its nodes are numbered from 0.
struct Piece {
  std::vector<Children> nodes;
  std::vector<Sprout> sprouts;
};

/// For a range of more than eight times what a leaf takes. So some part always needs a node until there are eight.
std::array<Range, abi::kNodeChildren> divide(const Range& range, bool isEven, const LeafRule& rule, Loops loops) {
  const auto sizeOf = [&](const Range& part) -> double {
    return part.count <= rule.most ? -1 : isEven ? part.count : part.box.area();
  };
  std::array<Range, abi::kNodeChildren> parts{range};
  for (size_t count = 1; count < parts.size(); ++count) {
    Range& largest = *std::ranges::max_element(parts.begin(), parts.begin() + count, {}, sizeOf);
    const std::array<Range, 2> halves = isEven ? splitInHalf(largest) : splitByArea(largest, loops);
    largest = halves[0];
    parts[count] = halves[1];
  }
  return parts;
}

Piece grow(const Sprout& sprout, const LeafRule& rule, PrimitiveName* names, Loops loops) {
  if (sprout.range.count <= kSubtreeItems)
    return {makeSubtree(sprout.range, abi::kMaxTreeDepth - sprout.depth, rule, names)};
  Piece piece{std::vector<Children>(1)};
  const std::array parts = divide(sprout.range, sprout.depth >= kEvenDepth, rule, loops);
  for (uint32_t slot = 0; slot < parts.size(); ++slot) {
    const Range& part = parts[slot];
    if (part.count > rule.most) {
      piece.sprouts.push_back({part, sprout.depth + 1, 0, slot});
    } else {
      part.putNames(names);
      piece.nodes[0][slot] = abi::Child::of(part.first, part.count);
    }
  }
  return piece;
}

std::vector<Piece> growGeneration(const std::vector<Sprout>& generation, const LeafRule& rule, PrimitiveName* names,
                                  Loops loops) {
  std::vector<Piece> pieces(generation.size());
  const auto growOne = [&](uint32_t i, Loops inner) { pieces[i] = grow(generation[i], rule, names, inner); };
  uint64_t total = 0;
  for (const Sprout& sprout : generation) total += sprout.range.count;
  std::vector<uint32_t> jobs;
  for (uint32_t i = 0; i < generation.size(); ++i) {
    const uint32_t count = generation[i].range.count;
    count > kSubtreeItems&& loops.isLargeShare(count, total) ? growOne(i, loops) : jobs.push_back(i);
  }
  std::ranges::sort(jobs, std::greater(), [&](uint32_t i) { return generation[i].range.count; });
  loops.forEach(jobs.size(), [&](uint32_t job) { growOne(jobs[job], Loops()); });
  return pieces;
}

}  // namespace

std::vector<Children> makeHierarchy(const Range& all, const LeafRule& rule, PrimitiveName* names, Loops loops) {
  std::vector<Children> nodes;
  for (std::vector<Sprout> generation{{all, 0, 0, 0}}; !generation.empty();) {
    std::vector<Piece> pieces = growGeneration(generation, rule, names, loops);
    std::vector<Sprout> next;
    for (size_t i = 0; i < generation.size(); ++i) {
      const auto first = static_cast<uint32_t>(nodes.size());
      if (first != 0) nodes[generation[i].parent][generation[i].slot] = abi::Child::of(first, 0);
      for (Children& children : pieces[i].nodes) {
        for (abi::Child& child : children)
          child.bits += child.bits != 0 && child.count() == 0 ? abi::Child::of(first, 0).bits : 0;
      }
      nodes.insert(nodes.end(), pieces[i].nodes.begin(), pieces[i].nodes.end());
      for (const Sprout& sprout : pieces[i].sprouts) next.emplace_back(sprout).parent += first;
    }
    generation = std::move(next);
  }
  return nodes;
}

}  // namespace lanewise::rays
