#include "runtime/raster/simd/table.h"

namespace lanewise::raster {

constinit const Routines kBaselineRoutines = LANEWISE_SIMD::kRoutines;

}  // namespace lanewise::raster
