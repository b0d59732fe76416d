// Names generated code for Linux's `perf`, which looks for such names in /tmp/perf-PID.map.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::compiler {

void addToPerfMap(uintptr_t address, uint64_t bytes, std::string_view name);

}  // namespace lanewise::compiler
