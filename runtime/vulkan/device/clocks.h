// The clock that timestamps read.
#pragma once

#include <cstdint>

namespace lanewise::vulkan {

/// In nanoseconds of CLOCK_MONOTONIC.
uint64_t deviceTime();

}  // namespace lanewise::vulkan
