// Cuts a range into runs that get shorter towards its end. The long ones at the start stream well and cost little to
// hand out, and the short ones let all workers finish together.
//
// A stage has a fixed number of equal runs, which take half of what is left. With 2 runs a stage, down to a length of
// 2:
//
//   |   8   |   8   | 4 | 4 |2|2|2|2|
#pragma once

#include <algorithm>
#include <cstdint>

#include "jit/abi/align.h"

namespace lanewise::exec {

class Runs {
 public:
  /// Every run but the last is a multiple of `shortest`.
  Runs(uint64_t size, uint64_t shortest, uint32_t perStage) : size_(size), shortest_(shortest), perStage_(perStage) {
    uint64_t left = abi::divideUp(size, shortest);
    for (; lengthAt(left) > 1; count_ += perStage) left -= perStage * lengthAt(left);
    count_ += static_cast<uint32_t>(left);
  }

  uint32_t count() const { return count_; }
  /// That of `count()` is the size.
  uint64_t startOf(uint32_t run) const {
    const uint64_t all = abi::divideUp(size_, shortest_);
    uint64_t left = all;
    for (; run >= perStage_ && lengthAt(left) > 1; run -= perStage_) left -= perStage_ * lengthAt(left);
    return std::min((all - left + run * lengthAt(left)) * shortest_, size_);
  }

 private:
  /// Both are in units of the shortest run.
  uint64_t lengthAt(uint64_t left) const { return std::max<uint64_t>(left / (2 * perStage_), 1); }

  uint64_t size_;
  uint64_t shortest_;
  uint32_t perStage_;
  uint32_t count_ = 0;
};

}  // namespace lanewise::exec
