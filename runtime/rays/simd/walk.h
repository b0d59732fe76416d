// Takes rays through one tree, to each leaf that they meet.
//
// Rays that point the same way go together, as a packet. One test of their frustum finds the children of a node that
// any of them may meet, and then each vector of rays is tested against those. Where a packet has thinned out, its rays
// go on alone, each with one test for all the children of a node. Both ways go from front to back.
//
// The tree may be damaged. So each index is checked, and a walk ends once it has seen more nodes than there are.
#pragma once

#include "runtime/rays/simd/boxes.h"
#include "runtime/rays/tree.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// `Leaves` has `visit(leaf, rays, entries)` and `visitAlone(leaf, ray, entry)`. They may shorten the intervals.
template <typename Leaves>
class Walk {
 public:
  Walk(const Tree& tree, const Rays& rays, const Intervals& intervals, Leaves& leaves)
      : tree_(tree), rays_(rays), intervals_(intervals), leaves_(leaves) {}

  /// Gives the rays that found the tree damaged.
  RaySet run(RaySet set) {
    while (set != 0) {
      const RaySet packet = isWorthAPacket(set) ? rays_.alike(set, firstOf(set)) : set;
      isWorthAPacket(packet) ? together(packet) : forEachBit(packet, [&](uint32_t ray) { alone(ray, kRoot); });
      set &= ~packet;
    }
    return damaged_;
  }

 private:
  static constexpr abi::Child kRoot{0};
  static constexpr uint32_t kStackSize = abi::kMaxTreeDepth * (abi::kNodeChildren - 1) + abi::kNodeChildren;

  /// Sorts as its distance does, but for those behind the origin.
  struct Entry {
    int64_t bits;
    static Entry of(float distance, uint32_t child) {
      return {static_cast<int64_t>(uint64_t{wordOf(distance)} << 32 | child)};
    }
    float distance() const { return floatOf(bits >> 32); }
    uint32_t child() const { return bits; }
  };

  static bool isWorthAPacket(RaySet set) { return std::popcount(set) > static_cast<int>(2 * countVectors(set) + 2); }

  bool isValidLeaf(abi::Child leaf) const { return leaf.first() + leaf.count() <= tree_.primitiveCount; }

  /// Puts an entry among those from `first` to `end`, of which the nearest is last.
  [[gnu::always_inline]] static void insert(Entry* first, Entry* end, Entry entry) {
    for (; end != first && end[-1].bits < entry.bits; --end) *end = end[-1];
    *end = entry;
  }

  void alone(uint32_t ray, abi::Child start) {
    const Slabs<false> slabs(rays_, only(ray));
    const Float lower(intervals_.lower[ray]);
    const abi::Node* const nodes = tree_.nodes;
    const uint32_t nodeCount = tree_.nodeCount;
    std::array<Entry, kStackSize> stack;
    alignas(32) std::array<float, abi::kNodeChildren> entries;
    Entry* top = stack.data();
    Entry next = Entry::of(0, start.bits);
    for (uint32_t budget = nodeCount;;) {
      const float upper = intervals_.upper[ray];
      const abi::Child child{next.child()};
      if (child.count() == 0) {
        if (child.first() >= nodeCount || budget-- == 0 || top > &stack[kStackSize - abi::kNodeChildren]) break;
        const abi::Node& node = nodes[child.first()];
        if (uint32_t met = slabs.test(node, lower, Float(upper), entries.data()); met != 0) {
          const auto entryOf = [&](uint32_t slot) { return Entry::of(entries[slot], node.children[slot].bits); };
          next = entryOf(firstOf(met));
          for (Entry* const first = top; (met &= met - 1) != 0; ++top) {
            const Entry other = entryOf(firstOf(met));
            insert(first, top, {std::max(next.bits, other.bits)});
            next.bits = std::min(next.bits, other.bits);
          }
          continue;
        }
      } else {
        if (!isValidLeaf(child)) break;
        leaves_.visitAlone(child, ray, next.distance());
      }
      const float limit = intervals_.upper[ray] * kLater;
      do {
        if (top == stack.data() || limit < 0) return;
        next = *--top;
      } while (next.distance() > limit);
    }
    damaged_ |= only(ray);
  }

  void together(RaySet packet) {
    struct Waiting {
      const abi::Node* parent;
      uint32_t slot;
      float entry;
      RaySet rays;
    };
    const Slabs<true> frustum(rays_, packet);
    const Float lower(rangeOf(intervals_.lower, packet).least);
    float upper = rangeOf(intervals_.upper, packet).most;
    std::array<Waiting, kStackSize> stack;
    Floats entries;
    Waiting* top = stack.data();
    abi::Child child = kRoot;
    RaySet rays = packet;
    for (uint32_t budget = tree_.nodeCount;;) {
      if (child.count() != 0) {
        if (!isValidLeaf(child)) break;
        if (leaves_.visit(child, rays, entries)) upper = rangeOf(intervals_.upper, packet).most;
      } else if (!isWorthAPacket(rays)) {
        forEachBit(rays, [&](uint32_t ray) { alone(ray, child); });
      } else {
        if (child.first() >= tree_.nodeCount || budget-- == 0 || top > &stack[kStackSize - abi::kNodeChildren]) break;
        const abi::Node& node = tree_.nodes[child.first()];
        std::array<Entry, abi::kNodeChildren> sorted;
        Entry* end = sorted.data();
        forEachBit(frustum.test(node, lower, Float(upper), entries.data()),
                   [&](uint32_t slot) { insert(sorted.data(), end++, Entry::of(entries[slot], slot)); });
        for (const Entry* entry = sorted.data(); entry != end; ++entry)
          *top++ = {&node, entry->child(), entry->distance(), rays};
      }
      for (rays = 0; rays == 0;) {
        if (top == stack.data()) return;
        const Waiting& next = *--top;
        if (next.entry > upper * kLater) continue;
        rays = meetBox(rays_, intervals_, next.rays, &next.parent->planes[0][next.slot], abi::kNodeChildren, entries);
        child = next.parent->children[next.slot];
      }
    }
    damaged_ |= packet;
  }

  const Tree& tree_;
  const Rays& rays_;
  const Intervals& intervals_;
  Leaves& leaves_;
  RaySet damaged_ = 0;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
