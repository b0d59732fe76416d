// How generated code is called.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jit/abi/bindings.h"

namespace lanewise::abi {

inline constexpr size_t kFrameAlignment = 64;

/// `scratch` and `frame` belong to the calling thread, are aligned to 64 bytes and have the sizes that the kernel asks
/// for. The parameters between them are the kernel's arguments 1 to 5. The frame holds what registers do not.
using KernelEntry = void (*)(std::byte* scratch, const void* arguments, uint64_t, uint64_t, uint64_t, uint64_t,
                             std::byte* frame);
/// Those but the frame, each as a number.
using KernelArguments = std::array<uint64_t, 6>;

/// A compute kernel is called as `entry(scratch, &arguments, firstX, endX, y, z)`, and runs that row of workgroups in
/// ascending order.
struct DispatchArguments {
  const Bindings* bindings = nullptr;
  std::array<uint32_t, 3> groupCount{};
};

}  // namespace lanewise::abi
