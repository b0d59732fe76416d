// Cuts a range into jobs that get shorter towards its end. The long ones at the start stream well and cost little to
// hand out, and the short ones let all workers finish together.
//
// A stage has a fixed number of equal jobs, which take half of what is left. With 2 jobs a stage, down to a length of
// 2:
//
//   |   8   |   8   | 4 | 4 |2|2|2|2|
#pragma once

#include <algorithm>
#include <cstdint>

#include "jit/abi/align.h"

namespace lanewise::exec {

class JobRanges {
 public:
  /// Every job but the last is a multiple of `shortest`.
  JobRanges(uint64_t size, uint64_t shortest, uint32_t perStage)
      : size_(size), shortest_(shortest), perStage_(perStage) {
    uint64_t left = abi::divideUp(size, shortest);
    for (; lengthAt(left) > 1; count_ += perStage) left -= perStage * lengthAt(left);
    count_ += static_cast<uint32_t>(left);
  }

  uint32_t count() const { return count_; }
  /// That of `count()` is the size.
  uint64_t startOf(uint32_t job) const {
    const uint64_t all = abi::divideUp(size_, shortest_);
    uint64_t left = all;
    for (; job >= perStage_ && lengthAt(left) > 1; job -= perStage_) left -= perStage_ * lengthAt(left);
    return std::min((all - left + job * lengthAt(left)) * shortest_, size_);
  }

 private:
  /// Both are in units of the shortest job.
  uint64_t lengthAt(uint64_t left) const { return std::max<uint64_t>(left / (2 * perStage_), 1); }

  uint64_t size_;
  uint64_t shortest_;
  uint32_t perStage_;
  uint32_t count_ = 0;
};

}  // namespace lanewise::exec
