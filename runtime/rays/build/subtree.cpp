#include "runtime/rays/build/subtree.h"

namespace lanewise::rays {
namespace {

constexpr uint32_t kSlots = abi::kNodeChildren;
/// A node takes room in the caches however seldom it is visited. That costs as much as the area of so many items.
constexpr float kCostOfMemory = 3;

/// A node of the binary tree. Its first half follows it.
struct Fork {
  std::array<float, kSlots> costs;    ///< The least, in at most 1, 2, ... slots.
  std::array<uint8_t, kSlots> taken;  ///< How many of those the first half gets, or 0 if the fork is best kept whole.
  uint8_t takenInside;                ///< The same, of the slots in its own node.
  uint32_t second;                    ///< 0 if it is not split.
  uint32_t first;
  uint32_t count;
};

class Subtree {
 public:
  Subtree(const Range& all, const LeafRule& rule, PrimitiveName* names)
      : rule_(rule),
        names_(names),
        unit_(1 / std::max(all.box.area(), std::numeric_limits<double>::min())),
        costOfMemory_(kCostOfMemory / static_cast<float>(std::max(all.count, 1U))) {
    forks_.reserve(2 * all.count / rule.unsplit + 1);
  }

  uint32_t split(const Range& range, uint32_t levels) {
    const auto index = static_cast<uint32_t>(forks_.size());
    forks_.emplace_back();
    const auto area = static_cast<float>(range.box.area() * unit_);
    const float asLeaf = area * (rule_.leafCost + rule_.primitiveCost * static_cast<float>(range.count));
    Fork fork{.first = range.first, .count = range.count};
    fork.costs.fill(asLeaf);
    if (range.count <= rule_.unsplit) {
      range.putNames(names_);
    } else {
      const bool isEven = range.count == 2 || range.count > uint64_t{1} << (levels - 1);
      const std::array<Range, 2> halves = isEven ? splitInHalf(range) : splitByArea(range, {});
      split(halves[0], levels - 1);
      fork.second = split(halves[1], levels - 1);
      share(fork, forks_[index + 1], forks_[fork.second]);
      fork.takenInside = fork.taken.back();
      const float whole = range.count <= rule_.most ? asLeaf : area + costOfMemory_ + fork.costs.back();
      for (uint32_t i = 0; i < kSlots; ++i) {
        const bool isWhole = i == 0 || whole <= fork.costs[i];
        fork.costs[i] = isWhole ? whole : fork.costs[i];
        fork.taken[i] = isWhole ? 0 : fork.taken[i];
      }
    }
    forks_[index] = fork;
    return index;
  }

  /// Gives the number of the new node.
  uint32_t makeNode(uint32_t index) {
    Slots slots;
    forks_[index].second != 0 ? fill(slots, index, forks_[index].takenInside, kSlots) : slots.add(index);
    // The bound on a structure's size counts on this: a node is full unless it has only leaves.
    for (uint32_t slot = 0; slot < slots.count; ++slot) {
      for (uint32_t& fork = slots.forks[slot]; slots.count < kSlots && forks_[fork].count > rule_.most; ++fork)
        slots.add(forks_[fork].second);
    }
    const auto node = static_cast<uint32_t>(nodes.size());
    nodes.emplace_back();
    for (uint32_t slot = 0; slot < slots.count; ++slot) {
      const Fork& fork = forks_[slots.forks[slot]];
      const abi::Child child = fork.count <= rule_.most ? abi::Child::of(fork.first, fork.count)
                                                        : abi::Child::of(makeNode(slots.forks[slot]), 0);
      nodes[node][slot] = child;
    }
    return node;
  }

  std::vector<Children> nodes;

 private:
  struct Slots {
    void add(uint32_t fork) { forks[count++] = fork; }
    std::array<uint32_t, kSlots> forks;
    uint32_t count = 0;
  };

  /// Finds the best way to share each number of slots between the halves.
  static void share(Fork& fork, const Fork& first, const Fork& second) {
#pragma GCC unroll 8
    for (uint32_t slots = 2; slots <= kSlots; ++slots) {
      float cheapest = first.costs[0] + second.costs[slots - 2];
      uint32_t best = 1;
#pragma GCC unroll 8
      for (uint32_t taken = 2; taken < slots; ++taken) {
        const float cost = first.costs[taken - 1] + second.costs[slots - taken - 1];
        best = cost < cheapest ? taken : best;
        cheapest = std::min(cheapest, cost);
      }
      fork.costs[slots - 1] = cheapest;
      fork.taken[slots - 1] = best;
    }
  }

  /// Puts a fork into at most `room` slots, of which its first half gets `taken`.
  void fill(Slots& slots, uint32_t index, uint32_t taken, uint32_t room) const {
    if (taken == 0) return slots.add(index);
    const uint32_t second = forks_[index].second;
    fill(slots, index + 1, forks_[index + 1].taken[taken - 1], taken);
    fill(slots, second, forks_[second].taken[room - taken - 1], room - taken);
  }

  LeafRule rule_;
  PrimitiveName* names_;
  double unit_;
  float costOfMemory_;
  std::vector<Fork> forks_;
};

}  // namespace

std::vector<Children> makeSubtree(const Range& range, uint32_t levels, const LeafRule& rule, PrimitiveName* names) {
  Subtree subtree(range, rule, names);
  subtree.makeNode(subtree.split(range, levels));
  return std::move(subtree.nodes);
}

}  // namespace lanewise::rays
