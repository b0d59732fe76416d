// Rounds sizes and offsets.
#pragma once

#include <cstdint>

namespace lanewise::abi {

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace lanewise::abi
