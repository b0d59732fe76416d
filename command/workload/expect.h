// Checks a script's expectations. Each function returns what is wrong, or nothing.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::workload {

// A resource with its present content.
struct Snapshot {
  const Resource& resource;
  std::span<const uint8_t> bytes;
};

std::optional<std::string> check(const ExpectValues& expect, Snapshot actual);
std::optional<std::string> check(const ExpectPixels& expect, Snapshot actual);
std::optional<std::string> check(const ExpectSimilar& expect, Snapshot actual, Snapshot other);

// What a PNG file is compared through, with Measure::Picture, and the usual limit for that.
Resource referenceImage(const std::string& path);
constexpr double kPictureSteps = 2;

}  // namespace lanewise::workload
