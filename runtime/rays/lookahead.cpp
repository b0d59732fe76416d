#include "runtime/rays/lookahead.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace lanewise::rays {
namespace {

constexpr uint32_t kHitsPerOffer = 4;
/// The bounds on the memory of one list, and on that of a thread's. A ray that ends early leaves its list behind.
constexpr uint32_t kMostHitsOfRay = 1 << 16;
constexpr size_t kMostHits = 1 << 21;
constexpr size_t kMostBlocks = 256;

float floatOf(uint32_t word) { return std::bit_cast<float>(word); }

bool comesBefore(const Hit& a, const Hit& b) {
  const auto keyOf = [](const Hit& hit) {
    return std::tuple(floatOf(hit[abi::kHitDistance]), hit[abi::kHitInstance], hit[abi::kHitGeometry],
                      hit[abi::kHitPrimitive]);
  };
  return keyOf(a) < keyOf(b);
}

}  // namespace

float HitList::add(const Hit& hit, float upper) noexcept {
  hits_.push_back(hit);
  if (hits_.size() < 2 * size_t{wanted_}) return upper;
  keepFirst();
  return floatOf(hits_.back()[abi::kHitDistance]);
}

void HitList::keepFirst() {
  if (hits_.size() <= wanted_) return;
  std::ranges::nth_element(hits_, hits_.begin() + (wanted_ - 1), comesBefore);
  hits_.resize(wanted_);
}

std::vector<Hit> HitList::finish() && {
  keepFirst();
  std::ranges::sort(hits_, comesBefore);
  const auto triangle =
      std::ranges::find_if(hits_, [](const Hit& hit) { return (hit[abi::kHitFacts] & abi::kIsBox) == 0; });
  return {std::make_reverse_iterator(triangle), hits_.rend()};
}

Lookahead& Lookahead::ofThisThread() {
  thread_local Lookahead own;
  return own;
}

uint64_t Lookahead::serve(abi::Row* rows, uint64_t lanes) noexcept {
  const auto found = blocks_.find(rows);
  if (found == blocks_.end()) return 0;
  Block& block = found->second;
  uint64_t served = 0;
  for (lanes &= block.lanes; lanes != 0; lanes &= lanes - 1) {
    const uint32_t lane = std::countr_zero(lanes);
    serve(block.coming[lane], rows, lane) ? void(served |= uint64_t{1} << lane) : drop(block, lane);
  }
  if (block.lanes == 0) blocks_.erase(found);
  return served;
}

bool Lookahead::serve(Coming& coming, abi::Row* rows, uint32_t lane) {
  if (coming.hits.empty()) return false;
  // A hit that the shader commits shortens the ray. The rows after the primitive are not given to a search.
  const Hit& next = coming.hits.back();
  if (!(floatOf(next[abi::kHitDistance]) <= floatOf(rows[abi::kRayMax][lane]))) return false;
  for (uint32_t row = 0; row <= uint32_t{abi::kRayRows} + abi::kHitPrimitive; ++row) {
    if (row != abi::kRayMax && rows[row][lane] != coming.after[row]) return false;
  }
  for (uint32_t row = abi::kRayRows; row < kWords; ++row)
    rows[row][lane] = coming.after[row] = next[row - abi::kRayRows];
  coming.hits.pop_back();
  return true;
}

void Lookahead::drop(Block& block, uint32_t lane) {
  block.lanes &= ~(uint64_t{1} << lane);
  hitCount_ -= block.coming[lane].hits.capacity();
  block.coming[lane].hits = std::vector<Hit>();
}

void Lookahead::fill(const abi::AddressPages& addresses, const abi::Row* rows, uint32_t lane, uint32_t addedFlags,
                     uint32_t offers, Gather gather) noexcept try {
  if (hitCount_ > kMostHits || blocks_.size() > kMostBlocks) *this = {};
  Block& block = blocks_[rows];
  Coming& coming = block.coming[lane];
  std::array<abi::Row, kWords> alone{};
  for (uint32_t row = 0; row < kWords; ++row) alone[row][0] = coming.after[row] = rows[row][lane];
  HitList list(kHitsPerOffer * std::min(offers, kMostHitsOfRay / kHitsPerOffer));
  gather(addresses, alone.data(), addedFlags, list);
  coming.hits = std::move(list).finish();
  hitCount_ += coming.hits.capacity();
  block.lanes |= uint64_t{1} << lane;
} catch (const std::bad_alloc&) {
  *this = {};
}

}  // namespace lanewise::rays
