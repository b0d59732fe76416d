// Rays against boxes: one ray or one frustum against the eight of a node, and a vector of rays against one.
//
// All three compute a plane's distance as `(plane - origin) * inverse`, without fusing. That rounds monotonically, so a
// ray that meets a box meets each box around it, and no later than that one, whichever of the tests is asked.
#pragma once

#include <cstring>
#include <utility>

#include "jit/abi/acceleration_structure.h"
#include "runtime/rays/simd/lanes.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// A distance is off by a few units. So a ray leaves a box this much later, and enters it this much earlier.
inline constexpr float kLater = 1 + 0x1p-19F;
inline constexpr float kEarlier = 1 - 0x1p-20F;

/// The words from a node's lower planes to its upper ones.
inline constexpr int32_t kUpperPlanes = 3 * abi::kNodeChildren;

/// A child's *key* is the bits of the distance at which a ray enters it, or of 0, with its slot for the lowest three.
inline constexpr int32_t kSlotBits = abi::kNodeChildren - 1;
inline uint32_t slotOf(int32_t key) { return key & kSlotBits; }
/// A child with a larger key holds nothing up to that distance.
inline int32_t keyLimitOf(float distance) { return std::bit_cast<int32_t>(distance * kLater) | kSlotBits; }
inline Int keyLimitOf(Float distance) { return asInt(distance * kLater) | Int(kSlotBits); }

/// Nothing in a box is hit before this, given where a ray enters it, or its key.
inline float earliestIn(float entry) { return floatOf(wordOf(entry) & ~kSlotBits) * kEarlier; }
inline Float earliestIn(Float entry) { return asFloat(asInt(entry) & Int(~kSlotBits)) * kEarlier; }

/// In the space of one tree.
struct Rays {
  /// Takes the rays of one vector, and gives those that are finite.
  uint32_t set(uint32_t first, const std::array<Float, 3>& from, const std::array<Float, 3>& direction) {
    constexpr float kTiny = 0x1p-100F;  // The inverse of zero would make a NaN of a plane through the origin.
    const Float signBit(-0.0F);
    std::array<Float, 3> size;
    std::array<Float, 3> inverses;
    Float notFinite(0.0F);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      size[axis] = xsimd::abs(direction[axis]);
      inverses[axis] = Float(1.0F) / (atLeast(size[axis], Float(kTiny)) | (direction[axis] & signBit));
      origin[axis].set(first, from[axis]);
      inverse[axis].set(first, inverses[axis]);
      entrySide[axis].set(first, asInt(direction[axis]) >> 31 & Int(kUpperPlanes));
      notFinite = notFinite | from[axis] * 0.0F | direction[axis] * 0.0F;
    }
    const auto isX = (size[0] >= size[1]) & (size[0] >= size[2]);
    const auto isY = (size[1] >= size[2]) & ~isX;
    const auto turned = [&](const std::array<Float, 3>& of, uint32_t by) {
      return xsimd::select(isX, of[by], xsimd::select(isY, of[(by + 1) % 3], of[(by + 2) % 3]));
    };
    const Float scale = turned(inverses, 0);
    depthScale.set(first, scale);
    shear[0].set(first, turned(direction, 1) * scale);
    shear[1].set(first, turned(direction, 2) * scale);
    mainAxis.set(first, Int(2) + maskOf(isX) + maskOf(isX | isY));
    return bitsOf(notFinite == Float(0.0F));
  }

  /// The rays that have the signs and the main axis of one of them.
  RaySet alike(RaySet rays, uint32_t leader) const {
    return where(rays, [&](uint32_t first) {
      const auto differences = [&](const Words& words) {
        return words.vector(first) ^ Int(static_cast<int32_t>(words[leader]));
      };
      return bitsOf((differences(entrySide[0]) | differences(entrySide[1]) | differences(entrySide[2]) |
                     differences(mainAxis)) == Int(0));
    });
  }

  std::array<Floats, 3> origin;
  std::array<Floats, 3> inverse;
  std::array<Words, 3> entrySide;  ///< 0 if it enters a box through the lower plane, and otherwise kUpperPlanes.
  Words mainAxis;                  ///< The one that it goes fastest along.
  std::array<Floats, 2> shear;     ///< The direction in the two axes after the main one, for each unit along that.
  Floats depthScale;               ///< The inverse of the direction in the main axis.
};

/// The part of each ray that is still of interest.
struct Intervals {
  Floats lower;
  Floats upper;
};

[[gnu::always_inline]] inline Int overlaps(Float entry, Float exit, Float lower, Float upper) {
  return maskOf(atLeast(entry, lower) <= atMost(exit, upper) * kLater);
}

/// Sorts eight words, the largest first, by a network of six steps.
[[gnu::always_inline]] inline void sortEight(const void* from, void* to) {
  using Eight = int32_t __attribute__((vector_size(8 * sizeof(int32_t))));
  Eight keys;
  std::memcpy(&keys, from, sizeof keys);
  // Lane i meets lane i ^ kStep, and the first of the two keeps the larger key.
  const auto step = [&]<int kStep, int... kLane>(std::integral_constant<int, kStep>,
                                                 std::integer_sequence<int, kLane...>) {
    const Eight others = __builtin_shufflevector(keys, keys, (kLane ^ kStep)...);
    const Eight larger = keys > others ? keys : others;
    const Eight smaller = keys > others ? others : keys;
    keys = __builtin_shufflevector(larger, smaller, (kLane + (kLane < (kLane ^ kStep) ? 0 : 8))...);
  };
  [&]<int... kStep>(std::integer_sequence<int, kStep...>) {
    (step(std::integral_constant<int, kStep>(), std::make_integer_sequence<int, 8>()), ...);
  }(std::integer_sequence<int, 1, 3, 1, 7, 2, 1>());
  std::memcpy(to, &keys, sizeof keys);
}

/// Tests the children of nodes for one ray, or for the frustum of a set that are `alike`. A child that the frustum
/// misses is missed by each of its rays.
class Slabs {
 public:
  [[gnu::always_inline]] Slabs(const Rays& rays, uint32_t ray) {
    forEachAxis([&](uint32_t axis) {
      entrySide_[axis] = rays.entrySide[axis][ray];
      in_[axis] = out_[axis] = {Float(rays.origin[axis][ray]), Float(rays.inverse[axis][ray])};
    });
  }

  Slabs(const Rays& rays, RaySet set) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      entrySide_[axis] = rays.entrySide[axis][firstOf(set)];
      const Range origins = rangeOf(rays.origin[axis], set);
      const Range inverses = rangeOf(rays.inverse[axis], set);
      in_[axis] = {Float(origins.most), Float(inverses.least)};
      out_[axis] = {Float(origins.least), Float(inverses.most)};
      if (entrySide_[axis] != 0) std::swap(in_[axis], out_[axis]);
    }
  }

  /// Writes eight words, which start with the keys of the children that are met, from back to front. Gives their
  /// number.
  [[gnu::always_inline]] uint32_t sortChildren(const abi::Node& node, Float lower, Float upper, int32_t* keys) const {
    static constexpr std::array<int32_t, abi::kNodeChildren> kSlots{0, 1, 2, 3, 4, 5, 6, 7};
    const auto* planes = reinterpret_cast<const float*>(&node.planes);
    std::array<Int, abi::kNodeChildren / kLanes> unsorted;
    uint32_t count = 0;
    for (uint32_t first = 0; first < abi::kNodeChildren; first += kLanes) {
      const auto distance = [&](const Side& side, size_t axis, size_t offset) {
        return (loadFloats(planes + offset + axis * abi::kNodeChildren + first) - side.origin) * side.inverse;
      };
      const auto in = [&](size_t axis) { return distance(in_[axis], axis, entrySide_[axis]); };
      const auto out = [&](size_t axis) { return distance(out_[axis], axis, kUpperPlanes - entrySide_[axis]); };
      const Float entry = atLeast(atLeast(in(0), in(1)), atLeast(in(2), Float(0.0F)));
      const Int isMet = overlaps(entry, atMost(atMost(out(0), out(1)), out(2)), lower, upper);
      count += std::popcount(signsOf(isMet));
      unsorted[first / kLanes] = (asInt(entry) & Int(~kSlotBits)) | load(&kSlots[first]) | ~isMet;
    }
    sortEight(unsorted.data(), keys);
    return count;
  }

 private:
  struct Side {
    Float origin;
    Float inverse;
  };
  std::array<Side, 3> in_;
  std::array<Side, 3> out_;
  std::array<size_t, 3> entrySide_;
};

/// Gives those of a set that meet a box, and where each enters it. The box's planes are `stride` words apart.
[[gnu::always_inline]] inline RaySet meetBox(const Rays& rays, const Intervals& intervals, RaySet set, const void* box,
                                             uint32_t stride, Floats& entries) {
  std::array<Float, 6> planes;
  for (uint32_t i = 0; i < planes.size(); ++i) planes[i] = Float(static_cast<const float*>(box)[i * stride]);
  return where(set, [&](uint32_t first) {
    std::array<Float, 3> in;
    std::array<Float, 3> out;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Float origin = rays.origin[axis].vector(first);
      const Float inverse = rays.inverse[axis].vector(first);
      const Float low = (planes[axis] - origin) * inverse;
      const Float high = (planes[axis + 3] - origin) * inverse;
      in[axis] = atMost(low, high);
      out[axis] = atLeast(low, high);
    }
    const Float entry = atLeast(atLeast(in[0], in[1]), in[2]);
    entries.set(first, entry);
    return signsOf(overlaps(entry, atMost(atMost(out[0], out[1]), out[2]), intervals.lower.vector(first),
                            intervals.upper.vector(first)));
  });
}

}  // namespace lanewise::rays::LANEWISE_SIMD
