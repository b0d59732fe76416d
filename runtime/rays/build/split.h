// Splits a set of primitives in two, where the surface area heuristic expects rays to have the least work.
//
// Model. A ray meets a box with a chance in proportion to its area, and then has work in proportion to the primitives
// in it. So a split costs `area(left) * count(left) + area(right) * count(right)`. The centres of the primitives are
// sorted into a few bins along each axis, and each border between two bins is a candidate.
//
// A split keeps the order within each half, and adds up no floats. So it is the same in one piece as in chunks.
#pragma once

#include "runtime/rays/build/box.h"
#include "runtime/rays/build/loops.h"

namespace lanewise::rays {

struct PrimitiveName {
  uint32_t geometry;
  uint32_t index;
};

/// The box of a primitive, with its name in the spare lanes.
struct Item : Box {
  /// Makes a normal float of any number below it. Some CPUs are slow to add the others.
  static constexpr uint32_t kMark = abi::kMaxPrimitives + 1;

  static Item of(Box box, PrimitiveName name) {
    box.lower[3] = std::bit_cast<float>(name.geometry | kMark);
    box.upper[3] = std::bit_cast<float>(name.index | kMark);
    return {box};
  }
  PrimitiveName name() const { return {numberIn(lower[3]), numberIn(upper[3])}; }

 private:
  static uint32_t numberIn(float lane) { return std::bit_cast<uint32_t>(lane) & ~kMark; }
};

/// Items in a row. They move to and fro between two arrays, in which they have the same places.
struct Range {
  /// Into their places in an array of all.
  void putNames(PrimitiveName* names) const {
    for (uint32_t i = 0; i < count; ++i) names[first + i] = items[i].name();
  }

  Box box;
  Box centres;
  Item* items;  ///< The first of them.
  Item* spare;  ///< The same place in the other array.
  uint32_t first;
  uint32_t count;
};

/// Both need two items or more, and give two ranges that are not empty.
std::array<Range, 2> splitByArea(const Range& range, Loops loops);
std::array<Range, 2> splitInHalf(const Range& range);

}  // namespace lanewise::rays
