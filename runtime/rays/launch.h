// Runs a ray generation shader over a grid, and all the shaders that it calls.
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/rays/program.h"

namespace lanewise::rays {

/// One of the four parts of a shader binding table.
struct RecordTable {
  /// To the end of its allocation. Programs often state too small a size, which GPUs do not look at.
  std::span<const std::byte> bytes;
  uint64_t stride = 0;
  uint64_t statedSize = 0;
};

struct Launch {
  const Program* program = nullptr;
  abi::Bindings bindings;
  RecordTable generation;
  RecordTable miss;
  RecordTable hit;
  RecordTable callable;
  std::array<uint32_t, 3> size{};
  compiler::Monitor* monitor = nullptr;
};

/// It starts after the last barrier. All that it points to must last until the workers finish. Throws if it has more
/// invocations than the limit.
void start(exec::Workers& workers, const Launch& launch);

}  // namespace lanewise::rays
