#include "runtime/rays/search.h"
#include "runtime/rays/simd/search.h"
#include "target/x86_64/levels.h"

namespace lanewise::rays {

extern const abi::FindHits kAvx2FindHits;

/// A node has eight children, so AVX-512 uses the search for AVX2.
abi::FindHits findHitsFor(const target::Target& level) {
  return level.level == target::kBaseline ? sse2::findHits : kAvx2FindHits;
}

}  // namespace lanewise::rays
