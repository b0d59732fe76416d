// Checks a script's expectations. Each function returns what is wrong, or nothing.
#pragma once

#include "tools/workload/workload.h"

namespace lanewise::workload {

// A resource with its present content.
struct Snapshot {
  const Resource& resource;
  std::span<const uint8_t> bytes;
};

std::optional<std::string> check(const ExpectValues& expect, Snapshot actual);
std::optional<std::string> check(const ExpectPixels& expect, Snapshot actual);
std::optional<std::string> check(const ExpectSimilar& expect, Snapshot actual, Snapshot other);

}  // namespace lanewise::workload
