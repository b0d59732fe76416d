#include "runtime/raster/simd/table.h"

namespace lanewise::raster {

const Routines& routinesFor(const target::Target&) { return neon64::kRoutines; }

}  // namespace lanewise::raster
