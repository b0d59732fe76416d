// The levels 1, 3 and 4 of the x86-64 psABI.
#pragma once

#include <cstdint>

namespace lanewise::target {

/// The values of Target::level.
enum Level : uint8_t { kBaseline, kAvx2, kAvx512 };

}  // namespace lanewise::target
