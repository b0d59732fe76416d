// Runs a grid of workgroups on the workers.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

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

/// Starts the dispatches of one submission. It remembers the kernels that ran for longer than their size suggests.
class Dispatcher {
 public:
  explicit Dispatcher(Workers& workers) : workers_(workers) {}

  /// Workgroups start after the last barrier, in ascending order, x fastest. The kernel, and what the bindings point
  /// to, must last until the workers finish.
  void start(const compiler::Kernel& kernel, const abi::Bindings& bindings, const Grid& grid);

 private:
  bool isSlow(const compiler::Kernel& kernel);

  Workers& workers_;
  std::unordered_map<const compiler::Kernel*, unsigned> longRuns_;  ///< In a row, with those that were not timed.
};

}  // namespace lanewise::exec
