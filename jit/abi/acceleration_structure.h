// The bytes of an acceleration structure, as runtime/rays builds and searches them, and as shaders read them.
//
//   StructureHeader | Instance[] | Node[] | leaves | kLeafSlack bytes
//
// A structure is a bounding volume hierarchy with eight children a node, and node 0 is its root. It holds no pointer
// but the device address of each instance's bottom level, so a copy of its bytes is a structure too. It lies in the
// application's memory, where anything may overwrite it, so a reader trusts none of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lanewise::abi {

inline constexpr uint32_t kNodeChildren = 8;
inline constexpr uint32_t kMaxLeafPrimitives = 7;
/// The most nodes on a path from the root to a leaf.
inline constexpr uint32_t kMaxTreeDepth = 32;
/// After the last leaf, so that a whole vector can be read from any word of one.
inline constexpr uint32_t kLeafSlack = 32;

inline constexpr uint32_t kMaxPrimitives = (1 << 29) - 1;
inline constexpr uint32_t kMaxGeometries = (1 << 24) - 1;
inline constexpr uint32_t kMaxInstances = (1 << 24) - 1;

/// The numbers are arbitrary, and unlike what other data is likely to hold.
enum class StructureKind : uint32_t { Triangles = 0x4c57'a501, Boxes, Instances };

struct Bounds {
  std::array<float, 3> lower;
  std::array<float, 3> upper;
};

struct StructureHeader {
  StructureKind kind;
  uint32_t nodeCount;       ///< At least 1.
  uint32_t primitiveCount;  ///< In the leaves, which leave out the inactive ones.
  uint32_t instanceCount;   ///< With the inactive ones.
  uint64_t nodes;           ///< The offset of the first node, which is a multiple of 64.
  uint64_t leaves;
  uint64_t bytes;  ///< Of the whole structure.
  Bounds bounds;   ///< Of the root's children.
};

/// A leaf is `count` primitives in a row, from `first` on. With a count of 0, `first` is the index of a node.
struct Child {
  static constexpr unsigned kCountBits = 3;
  uint32_t bits;

  static constexpr Child of(uint32_t first, uint32_t count) { return {first << kCountBits | count}; }
  constexpr uint32_t first() const { return bits >> kCountBits; }
  constexpr uint32_t count() const { return bits & kMaxLeafPrimitives; }
};

/// A child's box holds all the boxes under it, and a primitive's box is `padded`. A slot without a child has lower
/// planes of infinity and upper ones of minus infinity.
struct Node {
  std::array<std::array<float, kNodeChildren>, 6> planes;  ///< Lower x, y and z, then upper x, y and z.
  std::array<Child, kNodeChildren> children;
  std::array<uint32_t, kNodeChildren> unused;
};

/// A leaf of n primitives is rows of n words each, and starts at `first * rows * 4` bytes into the leaves.
enum LeafRow : uint8_t {
  kLeafPrimitive,  ///< Its index in its geometry, or that of the Instance.
  kLeafGeometry,   ///< Its geometry's index, and kOpaqueGeometry.
  kLeafPoints,     ///< The x, y and z of each vertex. For a box or an instance, the planes as a node has them.
};
inline constexpr uint32_t kTriangleRows = kLeafPoints + 9;
inline constexpr uint32_t kBoxRows = kLeafPoints + 6;
inline constexpr uint32_t kOpaqueGeometry = 1U << 31;

/// Three rows of four.
using Transform = std::array<float, 12>;

/// They are in the application's order, from kFirstInstance on.
struct Instance {
  Transform worldToObject;
  uint64_t structure;           ///< The device address of its bottom level, or 0.
  uint32_t customIndexAndMask;  ///< These two words are those of VkAccelerationStructureInstanceKHR.
  uint32_t recordAndFlags;
  Transform objectToWorld;
  uint64_t reference;  ///< As the application named the bottom level. On the host that is a handle.
  uint64_t unused;
};
inline constexpr uint32_t kFirstInstance = sizeof(StructureHeader);
inline constexpr unsigned kInstanceFieldBits = 24;  ///< Of the first field in each of those two words.
static_assert(sizeof(StructureHeader) == 64 && sizeof(Node) == 256 && sizeof(Instance) == 128);

/// The test of a triangle rounds its vertices by a few units of its size. Its box is larger by more than that, or a ray
/// could slip between the boxes of two triangles that share an edge.
constexpr Bounds padded(Bounds box) {
  const auto larger = [](float a, float b) { return a < b ? b : a; };
  float extent = 0;
  for (size_t axis = 0; axis < 3; ++axis) extent = larger(extent, box.upper[axis] - box.lower[axis]);
  for (size_t axis = 0; axis < 3; ++axis) {
    const float margin = extent * 0x1p-20F + larger(-box.lower[axis], box.upper[axis]) * 0x1p-22F;
    box.lower[axis] -= margin;
    box.upper[axis] += margin;
  }
  return box;
}

}  // namespace lanewise::abi
