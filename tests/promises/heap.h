// This program replaces operator new for the whole process, the driver included.
#pragma once

#include <cstdint>

namespace lanewise::test {

/// The blocks that have been allocated and not freed.
int64_t liveBlocks();

/// While it lives, the calling thread's allocation of that number fails. They count from 0.
class FailingAllocation {
 public:
  explicit FailingAllocation(int number);
  ~FailingAllocation();
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;

  static bool hasHappened();
};

}  // namespace lanewise::test
