// Counts the parts that work is cut into.
#pragma once

#include <cstdint>

namespace lanewise::exec {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace lanewise::exec
