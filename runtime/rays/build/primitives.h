// Reads the triangles and the boxes of a geometry.
#pragma once

#include <algorithm>

#include "runtime/rays/build/box.h"
#include "runtime/rays/build/input.h"

namespace lanewise::rays {

enum class Presence : uint8_t {
  Inactive,   ///< It is left out of the tree.
  Invisible,  ///< No ray can hit it, but an update may change that, so it has a place.
  Visible
};

struct Primitive {
  Box box;  ///< Within kFarthest, and not padded. That of an invisible one only decides its place.
  Presence presence = Presence::Inactive;
};

struct Triangle : Primitive {
  std::array<Float4, 3> points;
};

/// Whether triangles can be read from vertices of a format.
bool isVertexFormat(const abi::Format& format);

/// How many items of `size` bytes lie in the data of a geometry.
inline uint64_t itemsIn(const Geometry& geometry, size_t size) {
  if (geometry.data.size() < size) return 0;
  return geometry.stride != 0 ? (geometry.data.size() - size) / geometry.stride + 1 : UINT64_MAX;
}

class TriangleReader {
 public:
  TriangleReader(const Geometry& geometry, const Context& context);

  [[gnu::always_inline]] Triangle operator[](uint32_t index) const {
    if (index >= count_) return outside();
    const std::array<uint64_t, 3> numbers = verticesOf(index);
    if (std::max({numbers[0], numbers[1], numbers[2]}) >= vertexCount_) return outside();
    const Float4 a = vertex(numbers[0]);
    const Float4 b = vertex(numbers[1]);
    const Float4 c = vertex(numbers[2]);
    const Box box{least(least(a, b), c), most(most(a, b), c)};
    // The sum finds a NaN, which the box may have lost.
    const Float4 sum = a + b + c;
    const Int4 isInReach = (box.lower >= -kFarthest) & (box.upper <= kFarthest) & (sum <= kInfinity);
    if (!allOf(isInReach)) [[unlikely]]
      return unreachable(a, b, c);
    return {{box, Presence::Visible}, {a, b, c}};
  }

 private:
  [[gnu::always_inline]] std::array<uint64_t, 3> verticesOf(uint64_t triangle) const {
    const auto indexed = [&]<typename Index>(Index) {
      const auto indices = read<std::array<Index, 3>>(indices_ + triangle * 3 * sizeof(Index));
      return std::array<uint64_t, 3>{indices[0], indices[1], indices[2]};
    };
    if (indexBytes_ == 4) return indexed(uint32_t{});
    if (indexBytes_ == 0) return {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
    return indexBytes_ == 2 ? indexed(uint16_t{}) : indexed(uint8_t{});
  }

  [[gnu::always_inline]] Float4 vertex(uint64_t number) const {
    const std::byte* data = vertices_ + number * stride_;
    const Float4 point =
        hasThreeFloats_ ? Float4{read<float>(data), read<float>(data + 4), read<float>(data + 8), 0} : decode(data);
    if (!hasTransform_) return point;
    return columns_[0] * point[0] + columns_[1] * point[1] + columns_[2] * point[2] + columns_[3];
  }

  Float4 decode(const std::byte* data) const;
  Triangle outside() const;
  static Triangle unreachable(Float4 a, Float4 b, Float4 c);

  const Context* context_;
  const abi::Format* format_;
  const std::byte* vertices_;
  const std::byte* indices_;
  uint64_t stride_;
  uint64_t vertexCount_ = 0;
  uint32_t indexBytes_;
  uint32_t count_;  ///< Of the triangles whose indices can be read.
  bool hasThreeFloats_ = false;
  bool hasTransform_;
  std::array<Float4, 4> columns_{};
};

class BoxReader {
 public:
  BoxReader(const Geometry& geometry, const Context& context);
  Primitive operator[](uint32_t index) const;

 private:
  const Context* context_;
  const Geometry* geometry_;
  uint64_t count_;
};

}  // namespace lanewise::rays
