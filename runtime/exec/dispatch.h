// Runs a grid of workgroups on the workers.
#pragma once

#include <array>
#include <cstdint>

#include "jit/compiler/compiler.h"
#include "runtime/exec/workers.h"

namespace lanewise::exec {

/// The most that a kernel can reach of one buffer.
inline constexpr uint32_t kMaxBufferBytes = UINT32_MAX;

/// In a dispatch. Workgroups of 1,024 invocations then stay within stages::kMaxInvocationsPerAxis.
inline constexpr std::array<uint32_t, 3> kMaxGroups{1 << 20, 65535, 65535};

struct Grid {
  std::array<uint32_t, 3> count{1, 1, 1};
  std::array<uint32_t, 3> base{};
};

/// Workgroups start in ascending order, x fastest. All have finished when this returns.
void dispatch(Workers& workers, const compiler::ComputeKernel& kernel, const abi::Bindings& bindings, const Grid& grid);

}  // namespace lanewise::exec
