// Searches the bottom levels of the instances that rays have met.
#pragma once

#include "runtime/rays/simd/packet.h"
#include "runtime/rays/simd/triangles.h"

namespace lanewise::rays::LANEWISE_SIMD {

/// One box or instance of a leaf.
struct LeafBox {
  LeafBox(const Tree& tree, abi::Child leaf, uint32_t slot) : words(tree.wordsOf(leaf) + slot), stride(leaf.count()) {}

  uint32_t operator[](abi::LeafRow row) const { return words[row * stride]; }
  RaySet meet(const Rays& rays, const Intervals& intervals, RaySet set, Floats& entries) const {
    return meetBox(rays, intervals, set, words + abi::kLeafPoints * stride, stride, entries);
  }

  const uint32_t* words;
  size_t stride;
};

/// A box is hit where the ray enters it, or starts in it.
class BoxLeaves {
 public:
  static constexpr bool kWantsMany = false;

  BoxLeaves(const ObjectRays& rays, Hits& hits) : rays_(rays), hits_(hits) {}

  /// The rays are in one instance.
  bool visit(abi::Child leaf, RaySet set, const Floats&) const {
    const Inside& inside = *rays_.insides[firstOf(set)];
    bool isMet = false;
    Floats entries;
    for (uint32_t slot = 0; slot < leaf.count(); ++slot) {
      const LeafBox box(inside.tree, leaf, slot);
      const uint32_t facts = inside.culling.factsOf(abi::kIsBox, box[abi::kLeafGeometry], slot);
      forEachBit(facts != 0 ? box.meet(rays_, hits_.intervals, set, entries) : 0, [&](uint32_t ray) {
        const float entry = earliestIn(std::max(entries[ray], rays_.instanceEntries[ray]));
        hits_.offer(ray, {facts, wordOf(std::max(hits_.startOf(ray), entry)), inside.instance,
                          box[abi::kLeafGeometry] & ~abi::kOpaqueGeometry, box[abi::kLeafPrimitive], leaf.bits, 0, 0});
        ++hits_.boxesOffered[ray];
        isMet = true;
      });
    }
    return isMet;
  }

  void visitEach(RaySet set, const Positions& at) const {
    forEachBit(set, [&](uint32_t ray) { visit(at.childOf(ray), only(ray), rays_.instanceEntries); });
  }

 private:
  const ObjectRays& rays_;
  Hits& hits_;
};

/// For rays that have the same flags and cull mask.
class BottomLevels {
 public:
  BottomLevels(const abi::AddressPages& addresses, const Tree& top, Hits& hits, uint32_t flags, uint32_t cullMask)
      : addresses_(addresses), top_(top), hits_(hits), flags_(flags), cullMask_(cullMask) {}

  /// Where each ray enters the box of the instance that it is taken into.
  Floats& entries() { return rays_.instanceEntries; }

  /// Takes some rays into one instance.
  void search(uint32_t index, RaySet set) {
    Inside& inside = insides_[0];
    if (!open(index, set, inside)) return;
    const abi::Transform& matrix = top_.instances[index].worldToObject;
    set = where(set, [&](uint32_t first) {
      std::fill_n(&rays_.insides[first], kLanes, &inside);
      return moveInto(first, [&](uint32_t i) { return Float(matrix[i]); });
    });
    withLeaves(inside.tree.kind,
               [&](auto leaves) { damaged |= Packets(inside.tree, rays_, hits_.intervals, leaves).run(set); });
  }

  /// Takes each ray into its own instance.
  void searchEach(const Words& indices, RaySet set) {
    std::array<Floats, std::tuple_size_v<abi::Transform>> matrices;
    RaySet inTriangles = 0;
    RaySet inBoxes = 0;
    forEachVector(set, [&](uint32_t first, uint32_t) {
      for (Floats& element : matrices) element.set(first, Float(0.0F));
    });
    forEachBit(set, [&](uint32_t ray) {
      if (!open(indices[ray], only(ray), insides_[ray])) return;
      rays_.insides[ray] = &insides_[ray];
      for (size_t i = 0; i < matrices.size(); ++i)
        matrices[i][ray] = top_.instances[insides_[ray].instance].worldToObject[i];
      (insides_[ray].tree.kind == abi::StructureKind::Triangles ? inTriangles : inBoxes) |= only(ray);
    });
    set = where(inTriangles | inBoxes,
                [&](uint32_t first) { return moveInto(first, [&](uint32_t i) { return matrices[i].vector(first); }); });
    Swarm swarm(rays_, hits_.intervals);
    for (const RaySet some : {set & inTriangles, set & inBoxes}) {
      if (some == 0) continue;
      forEachBit(some, [&](uint32_t ray) { swarm.startAtRoot(ray, insides_[ray].tree); });
      withLeaves(insides_[firstOf(some)].tree.kind, [&](auto leaves) { damaged |= swarm.run(leaves); });
    }
  }

  RaySet damaged = 0;

 private:
  /// Tells whether the rays can hit anything in it.
  bool open(uint32_t index, RaySet set, Inside& inside) {
    if (index >= top_.instanceCount) return damaged |= set, false;
    const abi::Instance& instance = top_.instances[index];
    const uint64_t address = instance.structure;
    if ((instance.customIndexAndMask >> abi::kInstanceFieldBits & cullMask_) == 0 || address == 0) return false;
    if (address != lastAddress_) lastTree_ = openTree(addresses_, lastAddress_ = address);
    const bool hasTriangles = lastTree_.kind == abi::StructureKind::Triangles;
    if (!hasTriangles && lastTree_.kind != abi::StructureKind::Boxes) return damaged |= set, false;
    inside = {lastTree_, Culling(flags_, instance.recordAndFlags), index};
    return (flags_ & (hasTriangles ? abi::kSkipTriangles : abi::kSkipBoxes)) == 0;
  }

  template <typename Use>
  void withLeaves(abi::StructureKind kind, const Use& use) {
    kind == abi::StructureKind::Triangles ? use(TriangleLeaves(rays_, hits_)) : use(BoxLeaves(rays_, hits_));
  }

  /// Transforms a vector of rays, and gives those that stay finite.
  template <typename Matrix>
  uint32_t moveInto(uint32_t first, const Matrix& matrix) {
    const auto turn = [&](const std::array<Float, 3>& vector) {
      std::array<Float, 3> turned;
      forEachAxis([&](uint32_t i) {
        turned[i] = vector[0] * matrix(4 * i) + vector[1] * matrix(4 * i + 1) + vector[2] * matrix(4 * i + 2);
      });
      return turned;
    };
    std::array<Float, 3> origin = turn(hits_.vectorOf(abi::kRayOrigin, first));
    forEachAxis([&](uint32_t i) { origin[i] += matrix(4 * i + 3); });
    return rays_.set(first, origin, turn(hits_.vectorOf(abi::kRayDirection, first)));
  }

  const abi::AddressPages& addresses_;
  const Tree& top_;
  Hits& hits_;
  const uint32_t flags_;
  const uint32_t cullMask_;
  uint64_t lastAddress_ = 0;
  Tree lastTree_{};
  ObjectRays rays_;
  std::array<Inside, abi::kRowLanes> insides_;
};

}  // namespace lanewise::rays::LANEWISE_SIMD
