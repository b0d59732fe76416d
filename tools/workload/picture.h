// Images as people look at them: 8-bit RGBA, and PNG files.
#pragma once

#include "tools/workload/workload.h"

namespace lanewise::workload {

struct Picture {
  uint32_t width = 0, height = 0;
  Bytes rgba;
};

// Normalized and float channels map 0 to 1 onto black to white, and integers 0 to 255. One channel shows as grey.
// The result is opaque: a render target's alpha is seldom meant as coverage.
Picture toPicture(const Output& output, std::span<const uint8_t> bytes);

std::string encodePng(const Picture& picture);
Picture readPng(const std::string& path);

}  // namespace lanewise::workload
