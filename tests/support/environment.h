// What tests learn from their environment.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace lanewise::test {

/// Lets a seeded test run longer on request.
inline uint32_t setting(const char* name, uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoul(text) : otherwise;
}

/// qemu-user stands between the program and the kernel. A test of something that it does not pass on is skipped there.
inline bool isEmulated() { return std::getenv("TESTS_ARE_EMULATED") != nullptr; }

}  // namespace lanewise::test
