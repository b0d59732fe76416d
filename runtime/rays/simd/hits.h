// Keeps the next hit of each ray, in the order that jit/abi/rays.h defines, and applies the flags that cull hits.
#pragma once

#include "runtime/rays/lookahead.h"
#include "runtime/rays/simd/boxes.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// What the flags of some rays and of an instance make of that instance's primitives.
class Culling {
 public:
  Culling() = default;
  Culling(uint32_t rayFlags, uint32_t recordAndFlags) : record_(recordAndFlags << abi::kRecordShift) {
    // VkGeometryInstanceFlagBitsKHR.
    enum : uint8_t { kNoFacingCull = 1, kFlipFacing = 2, kOpaque = 4, kNonOpaque = 8 };
    const uint32_t own = recordAndFlags >> abi::kInstanceFieldBits;
    const uint32_t forced = (rayFlags & 3) != 0 ? rayFlags : own / kOpaque;
    static_assert(abi::kForceOpaque == 1 && abi::kForceNonOpaque == kNonOpaque / kOpaque);
    addsOpacity_ = (forced & abi::kForceOpaque) != 0;
    keepsOpacity_ = (forced & abi::kForceNonOpaque) == 0;
    flipsFacing = (own & kFlipFacing) != 0;
    flags_ = (own & kNoFacingCull) != 0 ? rayFlags & ~(abi::kCullBackFacing | abi::kCullFrontFacing) : rayFlags;
  }

  /// The abi::HitFacts of a primitive, but for its facing. They are 0 if it is culled.
  uint32_t factsOf(abi::HitFacts kind, uint32_t geometry, uint32_t slot) const {
    const bool isOpaque = addsOpacity_ || (keepsOpacity_ && (geometry & abi::kOpaqueGeometry) != 0);
    if ((flags_ & (isOpaque ? abi::kCullOpaque : abi::kCullNonOpaque)) != 0) return 0;
    return record_ | slot << abi::kLeafSlotShift | kind | (isOpaque ? abi::kIsOpaque : 0U);
  }
  bool culls(bool isBackFacing) const {
    return (flags_ & (isBackFacing ? abi::kCullBackFacing : abi::kCullFrontFacing)) != 0;
  }

  bool flipsFacing;

 private:
  uint32_t record_;
  uint32_t flags_;
  bool addsOpacity_;
  bool keepsOpacity_;
};

class Hits {
 public:
  /// Takes the hits that the rows hold as the ones to go on from.
  Hits(abi::Row* rows, RaySet rays) : rays_(rows), found_(rows + abi::kRayRows) {
    resumed = where(rays, [&](uint32_t first) { return bitsOf(load(&found_[abi::kHitFacts][first]) != Int(0)); });
    forEachVector(rays, [&](uint32_t first, uint32_t lanes) {
      intervals.lower.set(first, atLeast(ray(abi::kRayMin, first), Float(0.0F)));
      intervals.upper.set(first, atLeast(ray(abi::kRayMax, first), Float(kEnded)));
      put(abi::kHitFacts, first, signsFor(lanes), Int(0));
      boxesOffered.set(first, Int(0));
    });
    forEachBit(resumed, [&](uint32_t i) {
      intervals.lower[i] = floatOf(found_[abi::kHitDistance][i]);
      previous_[i] = nameOfFound(i);
    });
  }

  std::array<Float, 3> vectorOf(abi::RayRow row, uint32_t first) const {
    return {ray(row, first), ray(row + 1, first), ray(row + 2, first)};
  }
  float startOf(uint32_t i) const { return std::max(0.0F, floatOf(rays_[abi::kRayMin][i])); }
  bool hasHit(uint32_t i) const { return found_[abi::kHitFacts][i] != 0; }

  /// For any hit of one ray.
  void offer(uint32_t i, const Hit& hit) {
    const float distance = floatOf(hit[abi::kHitDistance]);
    const float lower = intervals.lower[i];
    const float upper = intervals.upper[i];
    if (!(distance >= lower && distance <= upper)) return;
    if (distance == lower || distance == upper) [[unlikely]] {
      // A ray includes its ends for a box, but not for a triangle.
      const bool isAtEnd = distance <= floatOf(rays_[abi::kRayMin][i]) || distance >= floatOf(rays_[abi::kRayMax][i]);
      if (isAtEnd && (hit[abi::kHitFacts] & abi::kIsTriangle) != 0) return;
      const Name name{hit[abi::kHitInstance], hit[abi::kHitGeometry], hit[abi::kHitPrimitive]};
      if (distance == lower && (resumed & only(i)) != 0 && name <= previous_[i]) return;
      if (distance == upper && hasHit(i) && name >= nameOfFound(i)) return;
    }
    if (list != nullptr) return void(intervals.upper[i] = list->add(hit, upper));
    if (defers(hit[abi::kHitFacts], only(i))) return;
    for (uint32_t row = 0; row < hit.size(); ++row) found_[row][i] = hit[row];
    intervals.upper[i] = isBlind ? kEnded : distance;
  }

  /// For hits of one primitive that lie strictly within the intervals of their rays.
  [[gnu::always_inline]] void take(uint32_t first, uint32_t lanes, uint32_t facts,
                                   const std::array<Int, abi::kFoundRows>& hit) {
    if (defers(facts, RaySet{lanes} << first)) return;
    const Int signs = signsFor(lanes);
    for (uint32_t row = 0; row < hit.size(); ++row) put(row, first, signs, hit[row]);
    const Float upper = isBlind ? Float(kEnded) : asFloat(hit[abi::kHitDistance]);
    intervals.upper.set(first, choose(signs, upper, intervals.upper.vector(first)));
  }

  Intervals intervals;
  RaySet resumed;
  /// Any opaque triangle ends a ray, and other hits only put it among the `deferred`.
  bool isBlind = false;
  RaySet deferred = 0;
  HitList* list = nullptr;  ///< If there is one, it takes all the hits of a lone ray.
  Words boxesOffered;

 private:
  static constexpr float kEnded = -1;
  struct Name {
    uint32_t instance;
    uint32_t geometry;
    uint32_t primitive;
    auto operator<=>(const Name&) const = default;
  };

  Float ray(uint32_t row, uint32_t first) const { return loadFloats(&rays_[row][first]); }
  Name nameOfFound(uint32_t i) const {
    return {found_[abi::kHitInstance][i], found_[abi::kHitGeometry][i], found_[abi::kHitPrimitive][i]};
  }
  void put(uint32_t row, uint32_t first, Int signs, Int words) {
    store(&found_[row][first], bySign(signs, words, load(&found_[row][first])));
  }
  bool defers(uint32_t facts, RaySet rays) {
    constexpr uint32_t kEndsRay = abi::kIsTriangle | abi::kIsOpaque;
    if (!isBlind || (facts & kEndsRay) == kEndsRay) return false;
    deferred |= rays;
    return true;
  }

  const abi::Row* rays_;
  abi::Row* found_;
  std::array<Name, abi::kRowLanes> previous_;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
