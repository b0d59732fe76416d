// The parallel loops of a build. They run on the calling thread if the build is itself one job of many.
#pragma once

#include <algorithm>

#include "jit/abi/align.h"
#include "runtime/exec/workers.h"

namespace lanewise::rays {

class Loops {
 public:
  Loops() = default;
  explicit Loops(exec::Workers& workers) : workers_(&workers) {}

  unsigned threads() const { return workers_ != nullptr ? workers_->count() : 1; }
  /// Whether a part of some work is too large to be one of its jobs, and so needs parallel loops of its own.
  bool isLargeShare(uint64_t part, uint64_t whole) const { return threads() > 1 && part * 2 * threads() > whole; }

  /// Calls `job(index)`.
  template <typename Job>
  void forEach(uint32_t count, const Job& job) const {
    if (count > 1 && threads() > 1) return workers_->forEach(count, [&](uint32_t index, exec::Worker&) { job(index); });
    for (uint32_t index = 0; index < count; ++index) job(index);
  }

  /// Calls `job(chunk, first, end)` for chunks of `size` items.
  template <typename Job>
  void forChunks(uint64_t count, uint32_t size, const Job& job) const {
    forEach(abi::divideUp(count, size), [&](uint32_t chunk) {
      const uint64_t first = uint64_t{chunk} * size;
      job(chunk, first, std::min(first + size, count));
    });
  }

 private:
  exec::Workers* workers_ = nullptr;
};

}  // namespace lanewise::rays
