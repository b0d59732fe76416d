// Keeps the coming candidates of rays that are inside many boxes at once.
//
// A search starts at the root, and skips only the boxes that end before the last candidate. So a ray inside k boxes
// would look at all of them for each of its k candidates. Instead, a search that has looked at many gathers several
// times as many candidates, and later searches take theirs from that list. They are the hits that those searches would
// have found, so losing a list costs only time.
//
// A list belongs to a lane of some rows, on one thread. A ray's first search drops the list that is there, so none
// outlives the command in which its structure was seen.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/abi/rays.h"

namespace lanewise::rays {

/// The words of abi::HitRow that a search gives.
using Hit = std::array<uint32_t, abi::kFoundRows>;

/// Gathers the first hits of one ray, which are offered in any order.
class HitList {
 public:
  explicit HitList(uint32_t wanted) : wanted_(wanted) { hits_.reserve(2 * size_t{wanted}); }

  /// Gives the distance beyond which no more are wanted, or `upper` if that has not changed.
  float add(const Hit& hit, float upper) noexcept;
  /// The boxes up to the first triangle, from back to front.
  std::vector<Hit> finish() &&;

 private:
  void keepFirst();

  uint32_t wanted_;
  std::vector<Hit> hits_;
};

class Lookahead {
 public:
  /// A search that offers a ray so many boxes is worth a list.
  static constexpr uint32_t kManyOffers = 16;

  static Lookahead& ofThisThread();

  /// `rows` are as abi::FindHits takes them. Gives the lanes whose next hit it has put there.
  uint64_t serve(abi::Row* rows, uint64_t lanes) noexcept;

  /// Searches for the ray in lane 0 of `rows`, and puts all its hits into the list.
  using Gather = void (*)(const abi::AddressPages& addresses, abi::Row* rows, uint32_t addedFlags, HitList& list);
  /// Lists what comes after the hit in a lane.
  void fill(const abi::AddressPages& addresses, const abi::Row* rows, uint32_t lane, uint32_t addedFlags,
            uint32_t offers, Gather gather) noexcept;

 private:
  static constexpr uint32_t kWords = uint32_t{abi::kRayRows} + abi::kFoundRows;
  struct Coming {
    std::array<uint32_t, kWords> after;  ///< The ray, and the hit that it must have for the list to hold.
    std::vector<Hit> hits;
  };
  struct Block {
    uint64_t lanes = 0;
    std::array<Coming, abi::kRowLanes> coming;
  };

  static bool serve(Coming& coming, abi::Row* rows, uint32_t lane);
  void drop(Block& block, uint32_t lane);

  std::unordered_map<const abi::Row*, Block> blocks_;
  size_t hitCount_ = 0;  ///< That the lists have room for.
};

}  // namespace lanewise::rays
