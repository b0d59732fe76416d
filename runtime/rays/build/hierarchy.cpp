#include "runtime/rays/build/hierarchy.h"

namespace lanewise::rays {
namespace {

/// One job makes the whole subtree of so many primitives, which then stay in its cache.
constexpr uint32_t kSubtreeItems = 4096;
/// From this depth on, each level divides by eight, and the remaining ones are enough for any count.
constexpr uint32_t kEvenDepth = abi::kMaxTreeDepth - 10;
static_assert(abi::kMaxPrimitives < 1U << 3 * (abi::kMaxTreeDepth - kEvenDepth));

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

double areaOf(const Box& box) {
  const Float4 extent = box.extent();
  const double x = extent[0];
  const double y = extent[1];
  const double z = extent[2];
  return x * (y + z) + y * z;
}

class Grower {
 public:
  Grower(LeafRule rule, PrimitiveName* names, Loops loops, Piece& piece)
      : rule_(rule), names_(names), loops_(loops), piece_(piece) {}

  /// Gives the number of the new node.
  uint32_t grow(const Range& range, uint32_t depth) {
    std::array<Range, abi::kNodeChildren> parts;
    const uint32_t count = divide(range, depth >= kEvenDepth, parts);
    const auto node = static_cast<uint32_t>(piece_.nodes.size());
    piece_.nodes.emplace_back();
    for (uint32_t slot = 0; slot < count; ++slot) {
      const Range& part = parts[slot];
      abi::Child child{};
      if (part.count <= rule_.most) {
        for (uint32_t i = 0; i < part.count; ++i) names_[part.first + i] = part.items[i].name();
        child = abi::Child::of(part.first, part.count);
      } else if (range.count <= kSubtreeItems) {
        child = abi::Child::of(grow(part, depth + 1), 0);
      } else {
        piece_.sprouts.push_back({part, depth + 1, node, slot});
      }
      piece_.nodes[node][slot] = child;
    }
    return node;
  }

 private:
  /// How much a part gains from a split. Any that would need a node comes before all that would not.
  double urgencyOf(const Range& part, bool isEven) const {
    if (part.count <= rule_.unsplit) return -std::numeric_limits<double>::infinity();
    const double size = isEven ? part.count : areaOf(part.box);
    return part.count > rule_.most ? size : -1 / (size + std::numeric_limits<double>::min());
  }

  uint32_t divide(const Range& range, bool isEven, std::array<Range, abi::kNodeChildren>& parts) const {
    std::array<double, abi::kNodeChildren> urgencies{};
    parts[0] = range;
    uint32_t count = 1;
    for (; count < parts.size(); ++count) {
      const size_t next = std::max_element(urgencies.begin(), urgencies.begin() + count) - urgencies.begin();
      if (parts[next].count <= rule_.unsplit) break;
      const std::array<Range, 2> halves = isEven || parts[next].count == 2
                                              ? splitInHalf(parts[next])
                                              : splitByArea(parts[next], std::countr_zero(rule_.unsplit), loops_);
      parts[next] = halves[0];
      parts[count] = halves[1];
      urgencies[next] = urgencyOf(halves[0], isEven);
      urgencies[count] = urgencyOf(halves[1], isEven);
    }
    return count;
  }

  LeafRule rule_;
  PrimitiveName* names_;
  Loops loops_;
  Piece& piece_;
};

std::vector<Piece> growWave(const std::vector<Sprout>& wave, LeafRule rule, PrimitiveName* names, Loops loops) {
  std::vector<Piece> pieces(wave.size());
  const auto grow = [&](uint32_t i, Loops inner) {
    Piece piece;  // Those in the list share cache lines.
    Grower(rule, names, inner, piece).grow(wave[i].range, wave[i].depth);
    pieces[i] = std::move(piece);
  };
  uint64_t total = 0;
  for (const Sprout& sprout : wave) total += sprout.range.count;
  std::vector<uint32_t> jobs;
  for (uint32_t i = 0; i < wave.size(); ++i) {
    const uint32_t count = wave[i].range.count;
    count > kSubtreeItems&& loops.isLargeShare(count, total) ? grow(i, loops) : jobs.push_back(i);
  }
  std::ranges::sort(jobs, std::greater(), [&](uint32_t i) { return wave[i].range.count; });
  loops.forEach(jobs.size(), [&](uint32_t job) { grow(jobs[job], Loops()); });
  return pieces;
}

}  // namespace

std::vector<Children> makeHierarchy(const Range& all, LeafRule rule, PrimitiveName* names, Loops loops) {
  std::vector<Children> nodes;
  for (std::vector<Sprout> wave{{all, 0, 0, 0}}; !wave.empty();) {
    std::vector<Piece> pieces = growWave(wave, rule, names, loops);
    std::vector<Sprout> next;
    for (size_t i = 0; i < wave.size(); ++i) {
      const auto first = static_cast<uint32_t>(nodes.size());
      if (first != 0) nodes[wave[i].parent][wave[i].slot] = abi::Child::of(first, 0);
      for (Children& children : pieces[i].nodes) {
        for (abi::Child& child : children)
          child.bits += child.bits != 0 && child.count() == 0 ? abi::Child::of(first, 0).bits : 0;
      }
      nodes.insert(nodes.end(), pieces[i].nodes.begin(), pieces[i].nodes.end());
      for (const Sprout& sprout : pieces[i].sprouts) next.emplace_back(sprout).parent += first;
    }
    wave = std::move(next);
  }
  return nodes;
}

}  // namespace lanewise::rays
