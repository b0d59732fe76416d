// Takes rays that go their own ways through their trees, each from front to back.
//
// A ray tests all the children of a node with one vector. Walking one ray to its end would wait for each node to be
// loaded, and mispredict most branches. So the rays take turns instead. A round has three loops, none of which has a
// branch that depends on the rays, and whose iterations are independent, so that the CPU overlaps them:
//
//   1. Each ray at a node tests its children, and pushes those that it meets on its own stack, the nearest on top.
//   2. Each ray at a leaf tests its primitives.
//   3. Each ray pops the next child that is not behind its hit.
//
// A tree may be damaged. So each index is checked, and the walk ends once it has seen more nodes than there are.
#pragma once

#include "runtime/rays/simd/boxes.h"
#include "runtime/rays/tree.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// A walk through an intact tree never has more children on its stack.
inline constexpr uint32_t kMaxWaitingChildren = abi::kMaxTreeDepth * (abi::kNodeChildren - 1) + abi::kNodeChildren;

/// The child that each ray has come to, and its key.
struct Positions {
  abi::Child childOf(uint32_t ray) const { return {children[ray]}; }

  Words children;
  Words keys;
};

class Swarm {
 public:
  /// For one ray, before it runs.
  static constexpr uint32_t kMostAdded = 24;

  Swarm(const Rays& rays, const Intervals& intervals) : rays_(rays), intervals_(intervals) {}

  /// The tree must last until the swarm has run.
  void startAtRoot(uint32_t ray, const Tree& tree) {
    admit(ray, tree);
    atRoot_ |= only(ray);
  }
  /// The ray goes through the subtree of this child, before those that were added earlier.
  void add(uint32_t ray, const Tree& tree, uint32_t parent, int32_t key) {
    if ((members_ & only(ray)) == 0) admit(ray, tree);
    stacks_[ray].keys[heights_[ray]] = key;
    stacks_[ray].parents[heights_[ray]++] = parent;
  }

  /// Calls `leaves.visitEach(rays, positions)`, which may shorten the intervals. With `Leaves::kWantsMany`, rays wait
  /// at their leaves until none is left at a node. Gives the rays that found their tree damaged.
  template <typename Leaves>
  RaySet run(Leaves& leaves) {
    RaySet atNodes = atRoot_;
    RaySet atLeaves = 0;
    for (RaySet moved = members_ & ~atRoot_; (moved | atNodes) != 0;) {
      forEachBit(moved, [&](uint32_t ray) { pop(ray); });
      sortOut(moved, atNodes, atLeaves);
      if (isLarge_) prefetch(atNodes, atLeaves & moved);

      budget_ -= std::popcount(atNodes);
      if (budget_ < 0) [[unlikely]] {
        damaged_ |= members_;
        break;
      }
      forEachBit(atNodes, [&](uint32_t ray) { open(ray); });
      moved = std::exchange(atNodes, 0);
      if (atLeaves == 0 || (Leaves::kWantsMany && moved != 0)) continue;
      leaves.visitEach(atLeaves, at_);
      moved |= std::exchange(atLeaves, 0);
    }
    members_ = atRoot_ = 0;
    budget_ = 0;
    return damaged_;
  }

 private:
  /// A tree with fewer nodes stays in a core's cache.
  static constexpr uint32_t kManyNodes = 1000;
  /// Below the first child of a stack, so that a whole vector of keys can be read from its top down.
  static constexpr uint32_t kFloor = abi::kNodeChildren;
  static constexpr uint32_t kStackSize = kFloor + kMostAdded + kMaxWaitingChildren + abi::kNodeChildren;

  struct Stack {
    std::array<int32_t, kStackSize> keys;
    std::array<uint32_t, kStackSize> parents;
  };

  void admit(uint32_t ray, const Tree& tree) {
    members_ |= only(ray);
    budget_ += tree.nodeCount;
    isLarge_ |= tree.nodeCount > kManyNodes;
    trees_[ray] = &tree;
    nodes_[ray] = tree.nodes;
    nodeCounts_[ray] = tree.nodeCount;
    primitiveCounts_[ray] = tree.primitiveCount;
    heights_[ray] = kFloor;
    at_.children[ray] = 0;
    for (uint32_t i = 0; i < kFloor; ++i) stacks_[ray].keys[i] = stacks_[ray].parents[i] = 0;
  }

  [[gnu::always_inline]] void open(uint32_t ray) {
    Stack& stack = stacks_[ray];
    const uint32_t height = heights_[ray];
    const uint32_t node = at_.childOf(ray).first();
    const uint32_t count = Slabs(rays_, ray)
                               .sortChildren(nodes_[ray][node], Float(intervals_.lower[ray]),
                                             Float(intervals_.upper[ray]), &stack.keys[height]);
    for (uint32_t i = 0; i < abi::kNodeChildren; i += kLanes)
      store(&stack.parents[height + i], Int(static_cast<int32_t>(node)));
    heights_[ray] = height + count;
  }

  /// If all the keys that it looks at are too far, it takes the last of them, which does no harm. From an empty stack
  /// it takes a part of the floor.
  [[gnu::always_inline]] void pop(uint32_t ray) {
    const Stack& stack = stacks_[ray];
    const uint32_t first = heights_[ray] - kLanes;
    const uint32_t tooFar = bitsOf(load(&stack.keys[first]) > keyLimitOf(Float(intervals_.upper[ray])));
    const uint32_t height = first + std::bit_width((tooFar ^ kWholeVector) | 1) - 1;
    const int32_t key = stack.keys[height];
    at_.children[ray] = nodes_[ray][stack.parents[height]].children[slotOf(key)].bits;
    at_.keys[ray] = key;
    heights_[ray] = height;
  }

  /// Adds each of the rays that has popped a valid child to one of the sets.
  [[gnu::always_inline]] void sortOut(RaySet rays, RaySet& atNodes, RaySet& atLeaves) {
    forEachVector(rays, [&](uint32_t first, uint32_t lanes) {
      const Int child = at_.children.vector(first);
      const Int count = child & Int(abi::kMaxLeafPrimitives);
      const Int start = child >> abi::Child::kCountBits & Int(abi::kMaxPrimitives);
      const Int height = heights_.vector(first);
      lanes &= bitsOf(height > Int(kFloor - 1));
      const uint32_t isNode = bitsOf(count == Int(0));
      const uint32_t nodes =
          lanes & isNode &
          bitsOf((start < nodeCounts_.vector(first)) & (height < Int(kStackSize - abi::kNodeChildren)));
      const uint32_t leaves = lanes & ~isNode & ~bitsOf(start + count > primitiveCounts_.vector(first));
      atNodes |= RaySet{nodes} << first;
      atLeaves |= RaySet{leaves} << first;
      damaged_ |= RaySet{lanes ^ nodes ^ leaves} << first;
    });
  }

  void prefetch(RaySet atNodes, RaySet atLeaves) const {
    const auto lines = [](const void* first) {
      for (size_t offset = 0; offset < sizeof(abi::Node); offset += 64)
        __builtin_prefetch(static_cast<const char*>(first) + offset);
    };
    forEachBit(atNodes, [&](uint32_t ray) { lines(nodes_[ray] + at_.childOf(ray).first()); });
    forEachBit(atLeaves, [&](uint32_t ray) { lines(trees_[ray]->wordsOf(at_.childOf(ray))); });
  }

  const Rays& rays_;
  const Intervals& intervals_;
  RaySet members_ = 0;
  RaySet atRoot_ = 0;
  RaySet damaged_ = 0;
  int64_t budget_ = 0;
  bool isLarge_ = false;
  std::array<const Tree*, abi::kRowLanes> trees_;
  std::array<const abi::Node*, abi::kRowLanes> nodes_;
  Words nodeCounts_;
  Words primitiveCounts_;
  Words heights_;
  Positions at_;
  std::array<Stack, abi::kRowLanes> stacks_;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
