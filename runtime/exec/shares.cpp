#include "runtime/exec/shares.h"

namespace lanewise::exec {

Shares::Shares(unsigned workers, uint32_t jobs) : shares_(workers) {
  const auto startOf = [&](uint64_t share) { return static_cast<uint32_t>(share * jobs / shares_.size()); };
  for (size_t i = 0; i < shares_.size(); ++i) {
    shares_[i].left.store({startOf(i), startOf(i + 1)}, std::memory_order_relaxed);
  }
}

std::optional<uint32_t> Shares::take(unsigned worker) {
  for (unsigned& emptied = shares_[worker].emptied; emptied < shares_.size(); ++emptied) {
    const bool isOwn = emptied == 0;
    std::atomic<Range>& left = shares_[(worker + emptied) % shares_.size()].left;
    for (Range range = left.load(std::memory_order_relaxed); range.first < range.end;) {
      const Range rest = isOwn ? Range{range.first + 1, range.end} : Range{range.first, range.end - 1};
      if (left.compare_exchange_weak(range, rest, std::memory_order_relaxed)) return isOwn ? range.first : rest.end;
    }
  }
  return std::nullopt;
}

}  // namespace lanewise::exec
