#include "runtime/raster/simd/table.h"

namespace lanewise::raster {

extern constinit const Routines kAvx2Routines = avx2::kRoutines;

}  // namespace lanewise::raster
