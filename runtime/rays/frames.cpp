#include "runtime/rays/frames.h"

namespace lanewise::rays {
namespace {

template <typename IsWanted>
Places placesWhere(const Frames& frames, const IsWanted& isWanted) {
  Places places(size_t{frames.blocks()} * abi::kRowLanes);
  size_t count = 0;
  for (uint32_t index = 0; index < frames.blocks(); ++index) {
    const abi::Row& sites = frames.block(index)[abi::kFrameSite];
    const Place first = frames.placeOf(index * abi::kRowLanes);
    for (uint32_t lane = 0; lane < abi::kRowLanes; ++lane) {
      places[count] = first + lane;
      count += isWanted(sites[lane]) ? 1 : 0;
    }
  }
  places.resize(count);
  return places;
}

}  // namespace

Frames::Census Frames::takeCensus(uint32_t lastSite) const {
  // Sites up to the last one come after all later ones, and the end after both.
  constexpr int32_t kRound = 1 << 30;
  int32_t soonest = INT32_MAX;
  uint32_t waiting = 0;
  for (uint32_t index = 0; index < blocks(); ++index) {
    for (const uint32_t site : block(index)[abi::kFrameSite]) {
      const auto turn = static_cast<int32_t>(site & INT32_MAX);
      soonest = std::min(soonest, turn | (turn <= static_cast<int32_t>(lastSite) ? kRound : 0));
      waiting += site != abi::kEndSite ? 1 : 0;
    }
  }
  return {waiting == 0 ? abi::kEndSite : static_cast<uint32_t>(soonest % kRound), waiting};
}

Places Frames::waitingAt(uint32_t site) const {
  return placesWhere(*this, [&](uint32_t own) { return own == site; });
}

void Frames::compact(std::span<const uint32_t> movedRows) {
  const Places kept = placesWhere(*this, [](uint32_t site) { return site != abi::kEndSite; });
  count_ = kept.size();
  for (uint32_t first = 0; first < count_; first += abi::kRowLanes) {
    const uint32_t lanes = std::min(count_ - first, abi::kRowLanes);
    abi::Row* to = block(first / abi::kRowLanes);
    for (const uint32_t index : movedRows) {
      for (uint32_t lane = 0; lane < lanes; ++lane) to[index][lane] = row(index)[kept[first + lane]];
    }
    std::fill(to[abi::kFrameSite].begin() + lanes, to[abi::kFrameSite].end(), abi::kEndSite);
    std::fill(to[abi::kFrameCaller].begin() + lanes, to[abi::kFrameCaller].end(), abi::kNoCaller);
  }
}

}  // namespace lanewise::rays
