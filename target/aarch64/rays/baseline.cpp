#include "runtime/rays/search.h"
#include "runtime/rays/simd/search.h"

namespace lanewise::rays {

abi::FindHits findHitsFor(const target::Target&) { return neon64::findHits; }

}  // namespace lanewise::rays
