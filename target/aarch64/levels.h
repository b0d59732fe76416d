// Armv8.0 with NEON, and the same with the dot products and the atomics that cores have had since Armv8.2.
#pragma once

#include <cstdint>

namespace lanewise::target {

/// The values of Target::level.
enum Level : uint8_t { kBaseline, kDotProduct };

}  // namespace lanewise::target
