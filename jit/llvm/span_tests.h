// The bounds test that the loads of a span share, and the prefetches of a span that streams.
#pragma once

#include <set>

#include "jit/llvm/batch.h"

namespace lanewise::backend {

class SpanTests {
 public:
  explicit SpanTests(Batch& batch) : batch_(batch), b(batch.b) {}

  /// It goes before the span's loads, and sets its entry of Batch::spanPointers. A second call does nothing.
  void open(const passes::Span& span);

 private:
  void prefetch(const passes::Span& span, Code start);

  Batch& batch_;
  llvm::IRBuilder<>& b;
  /// The ids of a construct, a base and a root, the root's lane, and a cache line from there.
  std::set<std::tuple<uint32_t, uint32_t, uint32_t, unsigned, int64_t>> prefetched_;
};

}  // namespace lanewise::backend
