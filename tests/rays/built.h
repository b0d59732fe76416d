// Builds structures without Vulkan, and checks all that jit/abi/acceleration_structure.h says of their bytes.
#pragma once

#include <set>

#include "runtime/rays/build/builder.h"

namespace lanewise::test {

using Point = std::array<float, 3>;
using Corners = std::array<Point, 3>;
using Memory = std::vector<std::byte>;
/// Pairs of a geometry and a primitive.
using Names = std::multiset<std::pair<uint32_t, uint32_t>>;

rays::Geometry geometryOf(const std::vector<Corners>& triangles);
rays::Geometry geometryOf(const std::vector<abi::Bounds>& boxes);

struct Building {
  /// Builds into as many bytes as the size query gives, which start as `fill`, and cuts off those that stay unused.
  Memory build(abi::StructureKind kind, const std::vector<rays::Geometry>& geometries, unsigned threads = 1,
               std::byte fill = {}) const;
  void run(const rays::Build& build, unsigned threads = 1) const;

  exec::DeviceAddresses addresses;
  rays::Context context{addresses};
};

/// What a walk through a whole structure finds. It fails the test unless the boxes nest and each node is met once.
struct Contents {
  explicit Contents(const Memory& structure);

  struct Entry {
    uint32_t geometry;
    uint32_t primitive;
    bool isOpaque;
    std::vector<float> points;  ///< Nine coordinates or six planes.
  };

  Names names() const;

  abi::StructureHeader header;
  std::vector<Entry> entries;  ///< By geometry and primitive.
  uint32_t depth = 0;
  /// The nodes and the primitives that a line through the root's box meets on average.
  double nodesMet = 0;
  double primitivesMet = 0;

 private:
  void visit(const Memory& structure, uint32_t node, const abi::Bounds& box, uint32_t level);
  void visitLeaf(const Memory& structure, abi::Child leaf, const abi::Bounds& box);

  uint32_t nodes_ = 0;
  bool isNested_ = true;
};

}  // namespace lanewise::test
