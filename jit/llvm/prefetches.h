// Prefetches for the loads that jit/passes/streams.h finds, with one for each cache line.
#pragma once

#include <set>

#include "jit/llvm/batch.h"

namespace lanewise::backend {

class Prefetches {
 public:
  explicit Prefetches(Batch& batch) : batch_(batch) {}

  /// It does nothing for a group that is no stream.
  void emit(const passes::AccessGroup& group);

 private:
  Batch& batch_;
  /// The ids of a construct, a base and a root, the first lane of a run, and a line from the root in that lane.
  std::set<std::tuple<uint32_t, uint32_t, uint32_t, unsigned, int64_t>> lines_;
};

}  // namespace lanewise::backend
