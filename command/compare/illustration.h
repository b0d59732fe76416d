// Pictures of a compared image, small enough for a report.
#pragma once

#include "command/compare/difference.h"

namespace lanewise::compare {

// PNG files of both images and of a map: red where they differ, amber at edges, blue where values are excluded.
std::array<std::string, 3> illustrate(const workload::Output& output, std::span<const uint8_t> got,
                                      std::span<const uint8_t> expected, const Difference& difference);

}  // namespace lanewise::compare
