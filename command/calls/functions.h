// The functions of a device. Each is a member of Functions, under its newest name without "vk": CmdDraw.
#pragma once

#include <functional>

#include "generated/calls.h"

namespace lanewise::calls {

struct FunctionName {
  const char* alias;
  const char* name;
  size_t offset;  // In Functions.
};

// Each name of each function, its own among them.
std::span<const FunctionName> functionNames();
// The function's own name, or an empty one if the registry has no such function of a device.
std::string_view resolveAlias(std::string_view alias);

// A function is null if `find` knows it under none of its names.
Functions loadFunctions(const std::function<PFN_vkVoidFunction(const char*)>& find);

bool has(const Functions& functions, std::string_view name);

template <class Handle>
uint64_t bitsOf(Handle handle) {
  return reinterpret_cast<uint64_t>(handle);
}

}  // namespace lanewise::calls
