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

template <typename Result, typename... Args>
const void* addressOf(Result (*function)(Args...)) {
  return reinterpret_cast<const void*>(function);
}

/// The target adds its own.
std::span<const Symbol> supportSymbols();

}  // namespace lanewise::backend
