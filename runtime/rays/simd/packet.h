// Takes rays that point the same way through a tree together, from front to back.
//
// One test of their frustum finds the children of a node that any of them may meet, and then each vector of rays is
// tested against those. A subtree that only a few of them enter is left to the swarm, and so are rays that are unlike
// the others.
//
// The tree may be damaged. So each index is checked, and a walk ends once it has seen more nodes than there are.
#pragma once

#include "runtime/rays/simd/swarm.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// `Leaves::visit(leaf, rays, entries)` tells whether it may have shortened their intervals.
template <typename Leaves>
class Packets {
 public:
  Packets(const Tree& tree, const Rays& rays, const Intervals& intervals, Leaves& leaves)
      : tree_(tree), rays_(rays), intervals_(intervals), leaves_(leaves), swarm_(rays, intervals) {}

  /// Gives the rays that found the tree damaged.
  RaySet run(RaySet set) {
    while (set != 0) {
      const RaySet packet = isWorthAPacket(set) ? rays_.alike(set, firstOf(set)) : set;
      isWorthAPacket(packet) ? walk(packet) : forEachBit(packet, [&](uint32_t ray) { swarm_.startAtRoot(ray, tree_); });
      set &= ~packet;
    }
    runSwarm();
    return damaged_;
  }

 private:
  static bool isWorthAPacket(RaySet set) { return std::popcount(set) > static_cast<int>(2 * countVectors(set) + 2); }

  struct Waiting {
    int32_t key;  ///< Of the frustum.
    uint32_t parent;
    RaySet rays;
  };

  void walk(RaySet packet) {
    const Slabs frustum(rays_, packet);
    const Float lower(rangeOf(intervals_.lower, packet).least);
    float upper = rangeOf(intervals_.upper, packet).most;
    std::array<Waiting, kMaxWaitingChildren> stack;
    Floats entries;
    Waiting* top = stack.data();
    abi::Child child{0};
    Waiting next{.rays = packet};
    for (uint32_t budget = tree_.nodeCount;;) {
      if (!tree_.holds(child)) break;
      if (child.count() != 0) {
        if (leaves_.visit(child, next.rays, entries)) upper = rangeOf(intervals_.upper, packet).most;
      } else if (!isWorthAPacket(next.rays)) {
        if (leftCount_ == left_.size()) runSwarm();
        left_[leftCount_++] = next;
      } else {
        if (budget-- == 0 || top > &stack[stack.size() - abi::kNodeChildren]) break;
        std::array<int32_t, abi::kNodeChildren> keys;
        const uint32_t count = frustum.sortChildren(tree_.nodes[child.first()], lower, Float(upper), keys.data());
        for (uint32_t i = 0; i < count; ++i) *top++ = {keys[i], child.first(), next.rays};
      }
      do {
        if (top == stack.data()) return;
        next = *--top;
        const abi::Node& parent = tree_.nodes[next.parent];
        child = parent.children[slotOf(next.key)];
        next.rays = next.key > keyLimitOf(upper)
                        ? 0
                        : meetBox(rays_, intervals_, next.rays, &parent.planes[0][slotOf(next.key)], abi::kNodeChildren,
                                  entries);
      } while (next.rays == 0);
    }
    damaged_ |= packet;
  }

  void runSwarm() {
    while (leftCount_ != 0) {
      const Waiting& left = left_[--leftCount_];
      forEachBit(left.rays, [&](uint32_t ray) { swarm_.add(ray, tree_, left.parent, left.key); });
    }
    damaged_ |= swarm_.run(leaves_);
  }

  const Tree& tree_;
  const Rays& rays_;
  const Intervals& intervals_;
  Leaves& leaves_;
  std::array<Waiting, Swarm::kMostAdded> left_;  ///< For the swarm, from front to back.
  uint32_t leftCount_ = 0;
  RaySet damaged_ = 0;
  Swarm swarm_;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
