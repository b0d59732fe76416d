// Deals a range of jobs out so that each worker keeps to its own range. Neighbouring jobs touch neighbouring memory,
// which two cores' prefetchers would fight over, and the next pass finds its range in the same core's cache.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/exec/host_memory.h"

namespace lanewise::exec {

class Shares {
 public:
  Shares(unsigned workers, uint32_t jobs);

  /// The first job left in the worker's own share, or else the last one left in another's.
  std::optional<uint32_t> take(unsigned worker);

 private:
  struct alignas(8) Range {
    uint32_t first;
    uint32_t end;
  };
  struct alignas(kCacheLineBytes) Share {
    std::atomic<Range> left;
    unsigned emptied = 0;  ///< The shares, from this one on, that its worker has found empty.
  };

  std::vector<Share> shares_;
};

}  // namespace lanewise::exec
