// Regroups invocations by the shader that each of them calls.
#pragma once

#include <utility>

#include "runtime/rays/frames.h"

namespace lanewise::rays {

/// One invocation that a shader is called for.
struct Callee {
  Place caller;
  uint32_t record;  ///< The offset of its shader record's data.
};

/// A counting sort, which keeps the order of those with one key.
class Sorter {
 public:
  /// `counts` has a zero for each key. It is in use from the first `add` until `forEachKey` starts its visits.
  Sorter(std::vector<uint32_t>& counts, size_t most) : counts_(counts), given_(most), keyOf_(most) {}

  void add(uint32_t key, Callee callee) {
    if (counts_[key]++ == 0) keys_.push_back(key);
    given_[size_] = callee;
    keyOf_[size_++] = key;
  }

  /// Calls `visit(key, callees)` for each key that was added.
  template <typename Visit>
  void forEachKey(const Visit& visit) {
    uint32_t end = 0;
    for (const uint32_t key : keys_) end += std::exchange(counts_[key], end);
    if (keys_.size() > 1) {
      std::vector<Callee> sorted(size_);
      for (uint32_t i = 0; i < size_; ++i) sorted[counts_[keyOf_[i]]++] = given_[i];
      given_ = std::move(sorted);
    } else if (keys_.size() == 1) {
      counts_[keys_[0]] = size_;
    }
    std::vector<uint32_t>& ends = keyOf_;
    for (size_t i = 0; i < keys_.size(); ++i) ends[i] = std::exchange(counts_[keys_[i]], 0);
    for (uint32_t i = 0, start = 0; i < keys_.size(); start = ends[i++])
      visit(keys_[i], std::span<const Callee>(given_).subspan(start, ends[i] - start));
  }

 private:
  std::vector<uint32_t>& counts_;
  std::vector<Callee> given_;
  std::vector<uint32_t> keyOf_;
  std::vector<uint32_t> keys_;
  uint32_t size_ = 0;
};

}  // namespace lanewise::rays
