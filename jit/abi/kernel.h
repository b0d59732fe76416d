// How generated code is called.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jit/abi/bindings.h"

namespace lanewise::abi {

/// `scratch` belongs to the calling thread, is aligned to 64 bytes and has the size that the kernel asks for. The other
/// parameters are the kernel's arguments 1 to 5.
using KernelEntry = void (*)(std::byte* scratch, const void* arguments, uint64_t, uint64_t, uint64_t, uint64_t);

/// A compute kernel is called as `entry(scratch, &arguments, firstX, endX, y, z)`, and runs that row of workgroups in
/// ascending order.
struct DispatchArguments {
  const Bindings* bindings = nullptr;
  std::array<uint32_t, 3> groupCount{};
};

}  // namespace lanewise::abi
