#include "jit/abi/supervisor.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace lanewise::abi {
namespace {

constexpr int kModuleDigits = 16;

thread_local Supervisor* innermost = nullptr;

}  // namespace

std::string packSite(uint64_t module, std::string_view heading, std::string_view format) {
  return fmt::format("{:0{}x}{}{}{}{}", module, kModuleDigits, heading, '\0', format, '\0');
}

Site unpackSite(const char* packed) {
  const std::string_view heading = packed + kModuleDigits;
  const char* format = heading.end() + 1;
  return {{packed, format + std::strlen(format)}, heading, format};
}

Supervisor::Supervisor() : outer_(std::exchange(innermost, this)) {}
Supervisor::~Supervisor() { innermost = outer_; }
Supervisor* Supervisor::current() { return innermost; }

}  // namespace lanewise::abi
