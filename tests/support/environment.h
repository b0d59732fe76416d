// Lets a seeded test run longer on request.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace lanewise::test {

inline uint32_t setting(const char* name, uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoul(text) : otherwise;
}

}  // namespace lanewise::test
