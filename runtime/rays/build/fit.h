// Writes the coordinates of a tree whose shape is decided: those of each leaf's primitives, and then the boxes from the
// bottom up. That is the last step of a build, and all of an update.
//
// The structure is in the application's memory, so each number in it is read once, and checked.
#pragma once

#include <memory>
#include <utility>

#include "runtime/rays/build/hierarchy.h"
#include "runtime/rays/build/primitives.h"

namespace lanewise::rays {

/// A Reader gives the primitive at an index of one geometry.
template <typename Reader>
class Fitter {
 public:
  Fitter(const Build& build, const abi::StructureHeader& header, std::span<const Reader> readers,
         const Context& context)
      : build_(build), header_(header), readers_(readers), context_(context) {}

  /// `childrenOf(node)` and `nameOf(leaf, slot)` give the shape. They may read the structure itself.
  template <typename ChildrenOf, typename NameOf>
  void run(Loops loops, const ChildrenOf& childrenOf, const NameOf& nameOf) {
    const auto boxes = std::make_unique_for_overwrite<Box[]>(header_.nodeCount);
    std::vector<std::vector<uint32_t>> unfinished(abi::divideUp(header_.nodeCount, kNodesPerJob));
    // A node follows its parent, and most follow it closely. So a job that goes backwards finishes most of its nodes.
    loops.forChunks(header_.nodeCount, kNodesPerJob, [&](uint32_t chunk, uint32_t first, uint32_t end) {
      std::array<bool, kNodesPerJob> isFinished;
      std::vector<uint32_t> waiting;
      for (uint32_t index = end; index-- > first;) {
        abi::Node node{.children = childrenOf(index)};
        Box all = Box::empty();
        bool waits = false;
        for (uint32_t slot = 0; slot < abi::kNodeChildren; ++slot) {
          abi::Child& child = node.children[slot];
          if (!isValid(child, index)) child = {};
          const bool isLater = isNode(child) && (child.first() >= end || !isFinished[child.first() - first]);
          const Box box = child.count() != 0          ? fitLeaf(child, nameOf)
                          : isNode(child) && !isLater ? boxes[child.first()]
                                                      : Box::empty();
          put(node, slot, box);
          all.add(box);
          waits |= isLater;
        }
        write(nodeAt(index), node);
        boxes[index] = all;
        isFinished[index - first] = !waits;
        if (waits) waiting.push_back(index);
      }
      unfinished[chunk] = std::move(waiting);
    });
    for (size_t chunk = unfinished.size(); chunk-- > 0;) {
      for (const uint32_t index : unfinished[chunk]) finish(index, boxes.get());
    }
    abi::StructureHeader header = header_;
    header.bounds = boxes[0].bounds();
    write(build_.target.data(), header);
    std::memset(&build_.target[header.bytes - abi::kLeafSlack], 0, abi::kLeafSlack);
  }

  /// For a structure that has its shape already.
  void refit(Loops loops) {
    run(
        loops, [&](uint32_t node) { return read<Children>(nodeAt(node) + offsetof(abi::Node, children)); },
        [&](abi::Child leaf, uint32_t slot) {
          return PrimitiveName{read<uint32_t>(wordOf(leaf, abi::kLeafGeometry, slot)) & ~abi::kOpaqueGeometry,
                               read<uint32_t>(wordOf(leaf, abi::kLeafPrimitive, slot))};
        });
  }

 private:
  using Shape = decltype(std::declval<Reader>()[0]);
  static constexpr bool kHasTriangles = std::is_same_v<Shape, Triangle>;
  static constexpr size_t kRows = kHasTriangles ? abi::kTriangleRows : abi::kBoxRows;
  static constexpr uint32_t kNodesPerJob = 128;

  static bool isNode(abi::Child child) { return child.count() == 0 && child.bits != 0; }

  static void put(abi::Node& node, uint32_t slot, const Box& box) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      node.planes[axis][slot] = box.lower[axis];
      node.planes[axis + 3][slot] = box.upper[axis];
    }
  }

  bool isValid(abi::Child child, uint32_t parent) const {
    const bool isInside = isNode(child) ? child.first() > parent && child.first() < header_.nodeCount
                                        : child.first() + child.count() <= header_.primitiveCount;
    if (!isInside) context_.report(Fault::Source);
    return isInside;
  }

  std::byte* nodeAt(uint32_t index) const { return build_.target.data() + header_.nodes + index * sizeof(abi::Node); }
  std::byte* wordOf(abi::Child leaf, size_t row, uint32_t slot) const {
    return build_.target.data() + header_.leaves + (leaf.first() * kRows + row * leaf.count() + slot) * 4;
  }

  void finish(uint32_t index, Box* boxes) const {
    auto node = read<abi::Node>(nodeAt(index));
    for (uint32_t slot = 0; slot < abi::kNodeChildren; ++slot) {
      const abi::Child child = node.children[slot];
      if (!isNode(child) || !isValid(child, index)) continue;
      put(node, slot, boxes[child.first()]);
      boxes[index].add(boxes[child.first()]);
    }
    write(nodeAt(index), node);
  }

  template <typename NameOf>
  [[gnu::always_inline]] Box fitLeaf(abi::Child leaf, const NameOf& nameOf) const {
    Box all = Box::empty();
    std::byte* const start = wordOf(leaf, 0, 0);
    const size_t rowBytes = leaf.count() * sizeof(uint32_t);
    for (uint32_t slot = 0; slot < leaf.count(); ++slot) {
      const PrimitiveName name = nameOf(leaf, slot);
      const bool exists = name.geometry < readers_.size() && name.index < build_.geometries[name.geometry].count;
      if (!exists) context_.report(Fault::Source);
      const Shape shape = exists ? readers_[name.geometry][name.index] : Shape{};
      const bool isOpaque = exists && build_.geometries[name.geometry].isOpaque;

      std::byte* word = start + slot * sizeof(uint32_t);
      const auto append = [&](auto value) { write(std::exchange(word, word + rowBytes), value); };
      const auto appendPoint = [&](Float4 point) { append(point[0]), append(point[1]), append(point[2]); };
      append(name.index);
      append(name.geometry | (isOpaque ? abi::kOpaqueGeometry : 0));
      if constexpr (kHasTriangles) {
        // Rounding could let a ray hit a triangle that is a line along an axis. Other degenerate ones have no area.
        const Int4 isFlat = shape.box.lower == shape.box.upper;
        const bool isVisible = shape.presence == Presence::Visible && isFlat[0] + isFlat[1] + isFlat[2] > -2;
        for (const Float4& point : shape.points) appendPoint(isVisible ? point : splat(kNoPoint));
        if (isVisible) all.add(shape.box);
      } else {
        const bool isVisible = shape.presence == Presence::Visible;
        const Box box = isVisible ? Box::of(abi::padded(shape.box.bounds())) : Box{splat(kInfinity), splat(kInfinity)};
        appendPoint(box.lower);
        appendPoint(box.upper);
        if (isVisible) all.add(box);
      }
    }
    // The padding of a box is no less than that of any box in it.
    return kHasTriangles && all.isProper() ? Box::of(abi::padded(all.bounds())) : all;
  }

  static constexpr float kNoPoint = std::numeric_limits<float>::quiet_NaN();

  const Build& build_;
  const abi::StructureHeader header_;
  std::span<const Reader> readers_;
  const Context& context_;
};

}  // namespace lanewise::rays
