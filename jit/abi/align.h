// Rounds sizes and offsets.
#pragma once

#include <cstdint>

namespace lanewise::abi {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) { return divideUp(value, multiple) * multiple; }

}  // namespace lanewise::abi
