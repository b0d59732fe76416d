// Images as people look at them: 8-bit RGBA, and PNG files.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::workload {

struct Picture {
  uint32_t width = 0, height = 0;
  Bytes rgba;
};

// Normalized and float channels map 0 to 1 onto black to white, and integers 0 to 255. One channel shows as grey.
// The result is opaque: a render target's alpha is seldom meant as coverage.
Picture toPicture(const Output& output, std::span<const uint8_t> bytes);

// Gives an image the picture's size, and its content in every layer. Each further level is the mean of the one before.
// Channels are read as `toPicture` writes them.
void fillWithPicture(Resource& image, const Picture& picture);

std::string encodePng(const Picture& picture);
Picture readPng(const std::string& path);

}  // namespace lanewise::workload
