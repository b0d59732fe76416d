// The search for the hits of rays, which simd/ implements for each instruction set.
#pragma once

#include "jit/abi/rays.h"
#include "target/target.h"

namespace lanewise::rays {

/// All levels give the same bits.
abi::FindHits findHitsFor(const target::Target& level);

}  // namespace lanewise::rays
