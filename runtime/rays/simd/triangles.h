// Rays against the triangles of a leaf, by the watertight test of Woop, Benthin and Wald (2013).
//
// The vertices are moved and sheared until the ray is the z axis. The test is then that of a rasterizer, for a sample
// at the origin. Two triangles compute the function of a shared edge from the same two products, so their signs are
// opposite, and no ray passes between them. Where it is zero, exact arithmetic and then a rule for ties give the ray to
// one of them.
//
// A hit counts as no nearer than the boxes of its leaf and its instance. For a ray that grazes a triangle, rounding
// could put it there, and it would then depend on the order of the walk whether those boxes are opened.
#pragma once

#include "runtime/rays/simd/hits.h"
#include "runtime/rays/simd/swarm.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// T is a float, or a vector of rays or of triangles.
template <typename T>
struct Sheared {
  /// `point(vertex, k)` is a coordinate and `origin(k)` the ray's, in the kth axis after the main one.
  template <typename Point, typename Origin>
  [[gnu::always_inline]] Sheared(const Point& point, const Origin& origin, T shearX, T shearY) {
    for (uint32_t i = 0; i < 3; ++i) {
      z[i] = point(i, 0) - origin(0);
      x[i] = (point(i, 1) - origin(1)) - shearX * z[i];
      y[i] = (point(i, 2) - origin(2)) - shearY * z[i];
    }
    for (uint32_t i = 0; i < 3; ++i) weight[i] = x[(i + 1) % 3] * y[(i + 2) % 3] - y[(i + 1) % 3] * x[(i + 2) % 3];
  }

  T area() const { return weight[0] + weight[1] + weight[2]; }
  T distance(T depthScale) const {
    return (weight[0] * z[0] + weight[1] * z[1] + weight[2] * z[2]) / area() * depthScale;
  }

  std::array<T, 3> x, y, z;
  std::array<T, 3> weight;  ///< Of each vertex: the function of the edge across from it.
};

/// For a triangle whose weights do not differ in sign, but of which some may be zero.
inline bool ownsItsEdges(const Sheared<float>& triangle) {
  const double side = triangle.area() > 0 ? 1 : -1;
  for (uint32_t i = 0; i < 3; ++i) {
    if (triangle.weight[i] != 0) continue;
    const double fromX = triangle.x[(i + 1) % 3];
    const double fromY = triangle.y[(i + 1) % 3];
    const double toX = triangle.x[(i + 2) % 3];
    const double toY = triangle.y[(i + 2) % 3];
    // A ray on the edge is taken to pass a little to the side of it, by much more in x than in y.
    const double exact = fromX * toY - fromY * toX;
    const double inside = exact != 0 ? exact : fromY != toY ? fromY - toY : toX - fromX;
    if (inside * side <= 0) return false;
  }
  return true;
}

/// An instance that rays are in.
struct Inside {
  Tree tree;
  Culling culling;
  uint32_t instance;
};

/// Rays in the space of their instances, which need not be one and the same.
struct ObjectRays : Rays {
  std::array<const Inside*, abi::kRowLanes> insides;
  Floats instanceEntries;
};

class TriangleLeaves {
 public:
  static constexpr bool kWantsMany = false;

  TriangleLeaves(const ObjectRays& rays, Hits& hits) : rays_(rays), hits_(hits) {}

  void visitEach(RaySet set, const Positions& at) const {
    std::array<uint8_t, abi::kRowLanes> slots;
    RaySet found = 0;
    forEachBit(set, [&](uint32_t ray) {
      slots[ray] = likelyHits(leafOf(at.childOf(ray), ray), ray);
      found |= RaySet{slots[ray] != 0} << ray;
    });
    forEachBit(found, [&](uint32_t ray) {
      const Leaf leaf = leafOf(at.childOf(ray), ray);
      forEachBit(slots[ray], [&](uint32_t slot) { offer(leaf, slot, ray, floatOf(at.keys[ray])); });
    });
  }

  /// The rays are alike, and in one instance. Tells whether any hit something.
  bool visit(abi::Child child, RaySet set, const Floats& entries) const {
    const Leaf leaf = leafOf(child, firstOf(set));
    bool hasHit = false;
    forEachVector(set, [&](uint32_t first, uint32_t lanes) {
      const auto origin = [&](uint32_t k) { return rays_.origin[leaf.axes[k]].vector(first); };
      const std::array<Float, 3> origins{origin(0), origin(1), origin(2)};
      for (uint32_t slot = 0; slot < child.count(); ++slot) {
        const Sheared<Float> triangle([&](uint32_t i, uint32_t k) { return Float(floatOf(leaf.point(i, k)[slot])); },
                                      [&](uint32_t k) { return origins[k]; }, rays_.shear[0].vector(first),
                                      rays_.shear[1].vector(first));
        const Coverage coverage(triangle);
        if ((coverage.inside & lanes) != 0) hasHit |= take(leaf, slot, first, lanes, triangle, coverage, entries);
      }
    });
    return hasHit;
  }

 private:
  struct Leaf {
    const Inside& inside;
    abi::Child child;
    const uint32_t* words;
    std::array<uint32_t, 3> axes;  ///< From the main one on.

    const uint32_t* row(uint32_t index) const { return words + size_t{index} * child.count(); }
    const uint32_t* point(uint32_t vertex, uint32_t k) const { return row(abi::kLeafPoints + 3 * vertex + axes[k]); }
  };

  struct Coverage {
    [[gnu::always_inline]] explicit Coverage(const Sheared<Float>& triangle)
        : least(atMost(atMost(triangle.weight[0], triangle.weight[1]), triangle.weight[2])),
          most(atLeast(atLeast(triangle.weight[0], triangle.weight[1]), triangle.weight[2])),
          inside(bitsOf((least >= Float(0.0F)) | (most <= Float(0.0F)))) {}
    uint32_t onEdge() const { return bitsOf((least == Float(0.0F)) | (most == Float(0.0F))); }

    Float least;
    Float most;
    uint32_t inside;
  };

  [[gnu::always_inline]] Leaf leafOf(abi::Child child, uint32_t ray) const {
    static constexpr std::array<uint32_t, 5> kAxes{0, 1, 2, 0, 1};
    const uint32_t main = rays_.mainAxis[ray];
    const Inside& inside = *rays_.insides[ray];
    return {inside, child, inside.tree.wordsOf(child), {main, kAxes[main + 1], kAxes[main + 2]}};
  }

  /// The slots of the triangles that are worth an `offer`.
  [[gnu::always_inline]] uint32_t likelyHits(const Leaf& leaf, uint32_t ray) const {
    uint32_t slots = 0;
    uint32_t first = 0;
    do {
      const Sheared<Float> triangles([&](uint32_t i, uint32_t k) { return loadFloats(leaf.point(i, k) + first); },
                                     [&](uint32_t k) { return Float(rays_.origin[leaf.axes[k]][ray]); },
                                     Float(rays_.shear[0][ray]), Float(rays_.shear[1][ray]));
      const Float distance = triangles.distance(Float(rays_.depthScale[ray]));
      slots |= (Coverage(triangles).inside &
                bitsOf((distance > Float(0.0F)) & (distance <= Float(hits_.intervals.upper[ray]))))
               << first;
      first += kLanes;
    } while (first < abi::kMaxLeafPrimitives && first < leaf.child.count());
    return slots & ((1U << leaf.child.count()) - 1);
  }

  /// For a triangle whose weights do not differ in sign.
  [[gnu::noinline]] void offer(const Leaf& leaf, uint32_t slot, uint32_t ray, float entry) const {
    const Sheared<float> triangle([&](uint32_t i, uint32_t k) { return floatOf(leaf.point(i, k)[slot]); },
                                  [&](uint32_t k) { return rays_.origin[leaf.axes[k]][ray]; }, rays_.shear[0][ray],
                                  rays_.shear[1][ray]);
    const float distance = triangle.distance(rays_.depthScale[ray]);
    if (!(distance > 0 && distance <= hits_.intervals.upper[ray]) || !ownsItsEdges(triangle)) return;
    const uint32_t geometry = leaf.row(abi::kLeafGeometry)[slot];
    const uint32_t facts = leaf.inside.culling.factsOf(abi::kIsTriangle, geometry, slot);
    const bool isBackFacing = ((triangle.area() > 0) == (rays_.depthScale[ray] > 0)) != leaf.inside.culling.flipsFacing;
    if (facts == 0 || leaf.inside.culling.culls(isBackFacing)) return;
    hits_.offer(
        ray, {facts | (isBackFacing ? abi::kIsBackFacing : 0U),
              wordOf(std::max(distance, earliestIn(std::max(entry, rays_.instanceEntries[ray])))), leaf.inside.instance,
              geometry & ~abi::kOpaqueGeometry, leaf.row(abi::kLeafPrimitive)[slot], leaf.child.bits,
              wordOf(triangle.weight[1] / triangle.area()), wordOf(triangle.weight[2] / triangle.area())});
  }

  /// Does what `offer` does, for a vector of rays, and leaves the ties to that.
  [[gnu::always_inline]] bool take(const Leaf& leaf, uint32_t slot, uint32_t first, uint32_t lanes,
                                   const Sheared<Float>& triangle, const Coverage& coverage,
                                   const Floats& entries) const {
    const Float scale = rays_.depthScale.vector(first);
    const Float lower = hits_.intervals.lower.vector(first);
    const Float upper = hits_.intervals.upper.vector(first);
    const Float computed = triangle.distance(scale);
    const Float distance =
        atLeast(computed, earliestIn(atLeast(entries.vector(first), rays_.instanceEntries.vector(first))));
    lanes &= coverage.inside & bitsOf((computed > Float(0.0F)) & (distance >= lower) & (distance <= upper));
    if (lanes == 0) return false;

    const uint32_t ties = lanes & (coverage.onEdge() | bitsOf((distance == lower) | (distance == upper)));
    const uint32_t geometry = leaf.row(abi::kLeafGeometry)[slot];
    const uint32_t facts = leaf.inside.culling.factsOf(abi::kIsTriangle, geometry, slot);
    const Float area = triangle.area();
    const Int isBackFacing = asInt(area ^ scale) ^ Int(leaf.inside.culling.flipsFacing ? 0 : -1);
    if (leaf.inside.culling.culls(true)) lanes &= ~signsOf(isBackFacing);
    if (leaf.inside.culling.culls(false)) lanes &= signsOf(isBackFacing);
    if (facts != 0 && (lanes & ~ties) != 0) {
      const auto all = [](uint32_t word) { return Int(static_cast<int32_t>(word)); };
      hits_.take(
          first, lanes & ~ties, facts,
          {bySign(isBackFacing, all(facts | abi::kIsBackFacing), all(facts)), asInt(distance),
           all(leaf.inside.instance), all(geometry & ~abi::kOpaqueGeometry), all(leaf.row(abi::kLeafPrimitive)[slot]),
           all(leaf.child.bits), asInt(triangle.weight[1] / area), asInt(triangle.weight[2] / area)});
    }
    forEachBit(ties, [&](uint32_t lane) { offer(leaf, slot, first + lane, entries[first + lane]); });
    return true;
  }

  const ObjectRays& rays_;
  Hits& hits_;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
