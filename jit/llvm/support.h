// All that generated code may call by name. Nothing is looked up in the process.
#pragma once

#include <span>

namespace lanewise::backend {

inline constexpr const char* kEntryName = "kernel";
inline constexpr const char* kCopyWindow = "lanewise_copy_window";
inline constexpr const char* kCopyLanes = "lanewise_copy_lanes";

struct Symbol {
  const char* name;
  const void* address;
};

std::span<const Symbol> supportSymbols();

}  // namespace lanewise::backend
