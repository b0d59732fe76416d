// Rays against boxes: one ray or one frustum against the eight of a node, and a vector of rays against one.
//
// All three compute a plane's distance as `(plane - origin) * inverse`, without fusing. That rounds monotonically, so a
// ray that meets a box meets each box around it, and no later than that one, whichever of the tests is asked.
#pragma once

#include "jit/abi/acceleration_structure.h"
#include "runtime/rays/simd/lanes.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// A distance is off by a few units. So a ray leaves a box this much later, and enters it this much earlier.
inline constexpr float kLater = 1 + 0x1p-19F;
inline constexpr float kEarlier = 1 - 0x1p-20F;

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
      negative[axis][first / kLanes] = signsOf(asInt(direction[axis]));
      notFinite = notFinite | (from[axis] - from[axis]) | (direction[axis] - direction[axis]);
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
    along[0][first / kLanes] = bitsOf(isX);
    along[1][first / kLanes] = bitsOf(isY);
    return bitsOf(notFinite == Float(0.0F));
  }

  bool isNegative(uint32_t axis, uint32_t ray) const { return has(negative[axis], ray); }
  /// The axis that the ray goes fastest along.
  uint32_t mainAxis(uint32_t ray) const { return has(along[0], ray) ? 0 : has(along[1], ray) ? 1 : 2; }

  /// The rays that have the signs and the main axis of one of them.
  RaySet alike(RaySet rays, uint32_t leader) const {
    for (const Bits* bits : {&negative[0], &negative[1], &negative[2], &along[0], &along[1]})
      rays &= has(*bits, leader) ? joined(*bits) : ~joined(*bits);
    return rays;
  }

  std::array<Floats, 3> origin;
  std::array<Floats, 3> inverse;
  std::array<Floats, 2> shear;  ///< The direction in the two axes after the main one, for each unit along that.
  Floats depthScale;            ///< The inverse of the direction in the main axis.

 private:
  using Bits = std::array<uint8_t, abi::kRowLanes / kLanes>;
  static bool has(const Bits& bits, uint32_t ray) { return (bits[ray / kLanes] >> ray % kLanes & 1) != 0; }
  static RaySet joined(const Bits& bits) {
    RaySet all = 0;
    for (uint32_t i = 0; i < bits.size(); ++i) all |= RaySet{bits[i]} << i * kLanes;
    return all;
  }

  std::array<Bits, 3> negative{};
  std::array<Bits, 2> along{};
};

/// The part of each ray that is still of interest.
struct Intervals {
  Floats lower;
  Floats upper;
};

[[gnu::always_inline]] inline uint32_t overlaps(Float entry, Float exit, Float lower, Float upper) {
  return bitsOf(atLeast(entry, lower) <= atMost(exit, upper) * kLater);
}

/// Tests the children of nodes for one ray, or for all of a set that are `alike`. A child that a set misses is missed
/// by each of its rays.
template <bool kIsFrustum>
class Slabs {
 public:
  Slabs(const Rays& rays, RaySet set) {
    const uint32_t leader = firstOf(set);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const bool isNegative = rays.isNegative(axis, leader);
      entryPlane_[axis] = isNegative ? axis + 3 : axis;
      exitPlane_[axis] = isNegative ? axis : axis + 3;
      if constexpr (kIsFrustum) {
        const Range origins = rangeOf(rays.origin[axis], set);
        const Range inverses = rangeOf(rays.inverse[axis], set);
        const Side high{Float(origins.most), Float(inverses.least)};
        const Side low{Float(origins.least), Float(inverses.most)};
        sides_[0][axis] = isNegative ? low : high;
        sides_[1][axis] = isNegative ? high : low;
      } else {
        sides_[0][axis] = {Float(rays.origin[axis][leader]), Float(rays.inverse[axis][leader])};
      }
    }
  }

  /// Gives a bit for each child that is met, and the distances at which they are entered.
  [[gnu::always_inline]] uint32_t test(const abi::Node& node, Float lower, Float upper, float* entries) const {
    uint32_t met = 0;
    for (uint32_t first = 0; first < abi::kNodeChildren; first += kLanes) {
      const auto distance = [&](const Side& side, uint32_t plane) {
        return (loadFloats(&node.planes[plane][first]) - side.origin) * side.inverse;
      };
      const auto in = [&](uint32_t axis) { return distance(sides_.front()[axis], entryPlane_[axis]); };
      const auto out = [&](uint32_t axis) { return distance(sides_.back()[axis], exitPlane_[axis]); };
      const Float entry = atLeast(atLeast(in(0), in(1)), in(2));
      entry.store_unaligned(entries + first);
      met |= overlaps(entry, atMost(atMost(out(0), out(1)), out(2)), lower, upper) << first;
    }
    return met;
  }

 private:
  struct Side {
    Float origin;
    Float inverse;
  };
  std::array<std::array<Side, 3>, kIsFrustum ? 2 : 1> sides_;  ///< For entering, and for leaving.
  std::array<size_t, 3> entryPlane_;
  std::array<size_t, 3> exitPlane_;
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
    return overlaps(entry, atMost(atMost(out[0], out[1]), out[2]), intervals.lower.vector(first),
                    intervals.upper.vector(first));
  });
}

}  // namespace lanewise::rays::LANEWISE_SIMD
