// Implements abi::FindHits: it walks the top level, and takes the rays into each instance that they meet.
#pragma once

#include "runtime/rays/simd/bottom_level.h"

namespace lanewise::rays::LANEWISE_SIMD {

class InstanceLeaves {
 public:
  /// A bottom level is a long way, which is best gone by many rays at once.
  static constexpr bool kWantsMany = true;

  InstanceLeaves(const Tree& top, const Rays& rays, const Intervals& intervals, BottomLevels& bottoms)
      : top_(top), rays_(rays), intervals_(intervals), bottoms_(bottoms) {}

  bool visit(abi::Child leaf, RaySet set, const Floats&) const {
    for (uint32_t slot = 0; slot < leaf.count(); ++slot) {
      const LeafBox box(top_, leaf, slot);
      const RaySet met = box.meet(rays_, intervals_, set, bottoms_.entries());
      if (met != 0) bottoms_.search(box[abi::kLeafPrimitive], met);
    }
    return true;
  }

  void visitEach(RaySet set, const Positions& at) const {
    for (uint32_t slot = 0; set != 0; ++slot) {
      Words indices;
      Floats entries;
      RaySet met = 0;
      forEachBit(set, [&](uint32_t ray) {
        const LeafBox box(top_, at.childOf(ray), slot);
        met |= box.meet(rays_, intervals_, only(ray), entries);
        bottoms_.entries()[ray] = entries[ray];
        indices[ray] = box[abi::kLeafPrimitive];
        set &= ~(RaySet{slot + 1 == at.childOf(ray).count()} << ray);
      });
      if (met != 0) bottoms_.searchEach(indices, met);
    }
  }

 private:
  const Tree& top_;
  const Rays& rays_;
  const Intervals& intervals_;
  BottomLevels& bottoms_;
};

class Search {
 public:
  Search(const abi::AddressPages& addresses, abi::Row* rows, RaySet rays)
      : addresses_(addresses), rows_(rows), hits_(rows, rays) {}

  [[gnu::noinline]] RaySet run(RaySet rays, uint32_t addedFlags, uint64_t blindFlags) {
    rays = where(rays, [&](uint32_t first) {
      return world_.set(first, hits_.vectorOf(abi::kRayOrigin, first), hits_.vectorOf(abi::kRayDirection, first));
    });
    while (rays != 0) {
      const uint32_t leader = firstOf(rays);
      const RaySet same = sameAs(leader, rays);
      rays &= ~same;
      const uint64_t address = rows_[abi::kRayStructure][leader] | uint64_t{rows_[abi::kRayStructure + 1][leader]}
                                                                       << 32;
      if (address == 0) continue;
      const Tree top = openTree(addresses_, address);
      if (top.kind != abi::StructureKind::Instances) {
        damaged_ |= same;
        continue;
      }
      const uint32_t flags = rows_[abi::kRayFlags][leader] | addedFlags;
      BottomLevels bottoms(addresses_, top, hits_, flags, rows_[abi::kRayCullMask][leader]);

      // A ray that has had a candidate is known to meet no opaque triangle.
      const RaySet blind = (flags & blindFlags) == blindFlags ? same & ~hits_.resumed : 0;
      hits_.isBlind = true;
      searchTop(top, bottoms, blind);
      hits_.isBlind = false;
      RaySet others = same & ~blind;
      forEachBit(blind & hits_.deferred, [&](uint32_t ray) { others |= hits_.hasHit(ray) ? 0 : only(ray); });
      searchTop(top, bottoms, others);
      damaged_ |= bottoms.damaged;
    }
    return damaged_;
  }

  Hits& hits() { return hits_; }

 private:
  /// The rays that differ from one of them in nothing but their geometry.
  RaySet sameAs(uint32_t leader, RaySet rays) const {
    return where(rays, [&](uint32_t first) {
      Int differences(0);
      for (uint32_t row = abi::kRayFlags; row < abi::kRayRows; ++row)
        differences |= load(&rows_[row][first]) ^ Int(static_cast<int32_t>(rows_[row][leader]));
      return bitsOf(differences == Int(0));
    });
  }

  void searchTop(const Tree& top, BottomLevels& bottoms, RaySet rays) {
    if (rays == 0) return;
    InstanceLeaves leaves(top, world_, hits_.intervals, bottoms);
    if (top.nodeCount > 1 || top.primitiveCount > abi::kNodeChildren) {
      damaged_ |= Packets(top, world_, hits_.intervals, leaves).run(rays);
      return;
    }
    // With so few instances, even rays that point all ways are best taken into each by whole vectors.
    for (const abi::Child leaf : top.nodes->children) {
      if (leaf.count() != 0 && top.holds(leaf)) leaves.visit(leaf, rays, hits_.intervals.lower);
    }
  }

  const abi::AddressPages& addresses_;
  const abi::Row* rows_;
  Hits hits_;
  Rays world_;
  RaySet damaged_ = 0;
};

inline void gatherHits(const abi::AddressPages& addresses, abi::Row* rows, uint32_t addedFlags, HitList& list) {
  Search search(addresses, rows, only(0));
  search.hits().list = &list;
  search.run(only(0), addedFlags, abi::kNeverBlind);
}

inline uint64_t findHits(const abi::AddressPages* addresses, abi::Row* rows, uint64_t lanes, uint64_t addedFlags,
                         uint64_t blindFlags) {
  Lookahead& lookahead = Lookahead::ofThisThread();
  lanes &= ~lookahead.serve(rows, lanes);
  Search search(*addresses, rows, lanes);
  const RaySet damaged = search.run(lanes, addedFlags, blindFlags);
  const Words& offers = search.hits().boxesOffered;
  const auto areMany = [&](uint32_t first) { return bitsOf(offers.vector(first) > Int(Lookahead::kManyOffers)); };
  forEachBit(where(lanes, areMany), [&](uint32_t ray) {
    if ((rows[uint32_t{abi::kRayRows} + abi::kHitFacts][ray] & abi::kIsBox) != 0)
      lookahead.fill(*addresses, rows, ray, addedFlags, offers[ray], gatherHits);
  });
  return damaged;
}

}  // namespace lanewise::rays::LANEWISE_SIMD
