// Implements abi::FindHits: it walks the top level, and in each instance that the rays meet, its bottom level.
#pragma once

#include "runtime/rays/simd/triangles.h"
#include "runtime/rays/simd/walk.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// For the leaves of boxes and of instances. It calls `meet(leaf, slot, words, rays, entries)` for each box that some
/// rays meet, where `words[row * leaf.count()]` are that box's.
template <typename Meet>
struct BoxLeaves {
  bool visit(abi::Child leaf, RaySet set, const Floats&) const {
    bool isMet = false;
    Floats entries;
    for (uint32_t slot = 0; slot < leaf.count(); ++slot) {
      const uint32_t* words = tree.leaves + size_t{leaf.first()} * abi::kBoxRows + slot;
      const RaySet met = meetBox(rays, intervals, set, words + abi::kLeafPoints * leaf.count(), leaf.count(), entries);
      if (met != 0) meet(leaf, slot, words, met, entries);
      isMet |= met != 0;
    }
    return isMet;
  }
  void visitAlone(abi::Child leaf, uint32_t ray, float) const { visit(leaf, only(ray), intervals.lower); }

  const Tree& tree;
  const Rays& rays;
  const Intervals& intervals;
  Meet meet;
};
template <typename Meet>
BoxLeaves(const Tree&, const Rays&, const Intervals&, Meet) -> BoxLeaves<Meet>;

class Search {
 public:
  Search(const abi::AddressPages& addresses, abi::Row* rows, RaySet rays)
      : addresses_(addresses), rows_(rows), hits_(rows, rays) {}

  RaySet run(RaySet rays, uint32_t addedFlags, uint64_t blindFlags) {
    rays = where(rays, [&](uint32_t first) {
      return world_.set(first, vectorAt(abi::kRayOrigin, first), vectorAt(abi::kRayDirection, first));
    });
    while (rays != 0) {
      const uint32_t leader = firstOf(rays);
      const RaySet same = sameBut(rays, leader);
      rays &= ~same;
      flags_ = rows_[abi::kRayFlags][leader] | addedFlags;
      cullMask_ = rows_[abi::kRayCullMask][leader];
      const uint64_t address = rows_[abi::kRayStructure][leader] | uint64_t{rows_[abi::kRayStructure + 1][leader]}
                                                                       << 32;
      if (address == 0) continue;
      const Tree top = openTree(addresses_, address);
      if (top.kind != abi::StructureKind::Instances) {
        damaged_ |= same;
        continue;
      }

      // A ray that has had a candidate is known to meet no opaque triangle.
      const RaySet blind = (flags_ & blindFlags) == blindFlags ? same & ~hits_.resumed : 0;
      hits_.isBlind = true;
      searchTop(top, blind);
      hits_.isBlind = false;
      RaySet others = same & ~blind;
      forEachBit(blind & hits_.deferred, [&](uint32_t ray) { others |= hits_.hasHit(ray) ? 0 : only(ray); });
      searchTop(top, others);
    }
    return damaged_;
  }

 private:
  std::array<Float, 3> vectorAt(abi::RayRow row, uint32_t first) const {
    return {hits_.ray(row, first), hits_.ray(row + 1, first), hits_.ray(row + 2, first)};
  }

  /// The rays that differ from one of them in nothing but their geometry.
  RaySet sameBut(RaySet rays, uint32_t leader) const {
    return where(rays, [&](uint32_t first) {
      Int differences(0);
      for (uint32_t row = abi::kRayFlags; row < abi::kRayRows; ++row)
        differences |= load(&rows_[row][first]) ^ Int(static_cast<int32_t>(rows_[row][leader]));
      return bitsOf(differences == Int(0));
    });
  }

  void searchTop(const Tree& top, RaySet rays) {
    if (rays == 0) return;
    BoxLeaves leaves{top, world_, hits_.intervals,
                     [&](abi::Child, uint32_t, const uint32_t* words, RaySet met, const Floats& entries) {
                       enter(top, words[abi::kLeafPrimitive], met, entries);
                     }};
    if (top.nodeCount > 1 || top.primitiveCount > abi::kNodeChildren) {
      damaged_ |= Walk(top, world_, hits_.intervals, leaves).run(rays);
      return;
    }
    // With so few instances, even rays that point all ways are best taken into each by whole vectors.
    for (uint32_t slot = 0; slot < abi::kNodeChildren; ++slot) {
      const abi::Child leaf = top.nodes->children[slot];
      const bool isThere = top.nodes->planes[0][slot] <= top.nodes->planes[3][slot];
      if (isThere && leaf.first() + leaf.count() <= top.primitiveCount) leaves.visit(leaf, rays, hits_.intervals.lower);
    }
  }

  void enter(const Tree& top, uint32_t index, RaySet rays, const Floats& entries) {
    if (index >= top.instanceCount) return void(damaged_ |= rays);
    const abi::Instance& instance = top.instances[index];
    const uint64_t address = instance.structure;
    if ((instance.customIndexAndMask >> abi::kInstanceFieldBits & cullMask_) == 0 || address == 0) return;
    if (address != bottomAddress_) bottom_ = openTree(addresses_, bottomAddress_ = address);
    const bool hasTriangles = bottom_.kind == abi::StructureKind::Triangles;
    if (!hasTriangles && bottom_.kind != abi::StructureKind::Boxes) return void(damaged_ |= rays);
    if ((flags_ & (hasTriangles ? abi::kSkipTriangles : abi::kSkipBoxes)) != 0) return;

    rays = where(rays, [&](uint32_t first) { return moveInto(instance.worldToObject, first); });
    const Inside inside{bottom_, object_, entries, hits_, Culling(flags_, instance.recordAndFlags), index};
    if (hasTriangles) {
      TriangleLeaves leaves(inside);
      damaged_ |= Walk(bottom_, object_, hits_.intervals, leaves).run(rays);
    } else {
      BoxLeaves leaves{bottom_, object_, hits_.intervals, [&](auto&&... box) { offerBox(inside, box...); }};
      damaged_ |= Walk(bottom_, object_, hits_.intervals, leaves).run(rays);
    }
  }

  uint32_t moveInto(const abi::Transform& matrix, uint32_t first) {
    const auto turn = [&](abi::RayRow row) {
      const auto [x, y, z] = vectorAt(row, first);
      std::array<Float, 3> turned;
      for (uint32_t i = 0; i < 3; ++i) turned[i] = x * matrix[4 * i] + y * matrix[4 * i + 1] + z * matrix[4 * i + 2];
      return turned;
    };
    std::array<Float, 3> origin = turn(abi::kRayOrigin);
    for (uint32_t i = 0; i < 3; ++i) origin[i] += matrix[4 * i + 3];
    return object_.set(first, origin, turn(abi::kRayDirection));
  }

  /// A box is hit where the ray enters it, or starts in it.
  void offerBox(const Inside& inside, abi::Child leaf, uint32_t slot, const uint32_t* words, RaySet rays,
                const Floats& entries) {
    const uint32_t geometry = words[abi::kLeafGeometry * leaf.count()];
    const uint32_t facts = inside.culling.factsOf(abi::kIsBox, geometry, slot);
    forEachBit(facts != 0 ? rays : 0, [&](uint32_t ray) {
      const float start = std::max(0.0F, floatOf(rows_[abi::kRayMin][ray]));
      const float distance = std::max(start, std::max(entries[ray], inside.entries[ray]) * kEarlier);
      hits_.offer(ray, {facts, wordOf(distance), inside.instance, geometry & ~abi::kOpaqueGeometry,
                        words[abi::kLeafPrimitive], leaf.bits, 0, 0});
    });
  }

  const abi::AddressPages& addresses_;
  const abi::Row* rows_;
  Hits hits_;
  Rays world_;
  Rays object_;
  uint32_t flags_ = 0;
  uint32_t cullMask_ = 0;
  uint64_t bottomAddress_ = 0;
  Tree bottom_;
  RaySet damaged_ = 0;
};

inline uint64_t findHits(const abi::AddressPages* addresses, abi::Row* rows, uint64_t lanes, uint64_t addedFlags,
                         uint64_t blindFlags) {
  return Search(*addresses, rows, lanes).run(lanes, addedFlags, blindFlags);
}

}  // namespace lanewise::rays::LANEWISE_SIMD
