// The vectors of the level that the including file is built for. The header of each family defines LANEWISE_SIMD as
// xsimd's name for that level, and in a namespace of that name all that runtime/raster/simd/vector.h lists.
#pragma once

#ifdef __x86_64__
#include "target/x86_64/vector.h"
#elif defined(__aarch64__)
#include "target/aarch64/vector.h"
#endif
