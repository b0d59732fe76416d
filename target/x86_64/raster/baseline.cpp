#include "runtime/raster/simd/table.h"
#include "target/x86_64/levels.h"

namespace lanewise::raster {

extern const Routines kAvx2Routines;

/// Most primitives are too small to fill a wider vector, so AVX-512 uses the routines for AVX2.
const Routines& routinesFor(const target::Target& level) {
  return level.level == target::kBaseline ? sse2::kRoutines : kAvx2Routines;
}

}  // namespace lanewise::raster
