#include "runtime/rays/simd/search.h"

namespace lanewise::rays {

extern constinit const abi::FindHits kAvx2FindHits = avx2::findHits;

}  // namespace lanewise::rays
