// The back end: masked IR to LLVM IR to machine code. Nothing outside this folder includes LLVM.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "jit/abi/kernel.h"
#include "jit/ir/function.h"
#include "target/target.h"

namespace lanewise::backend {

enum class Output : uint8_t { LlvmIr, Assembly, Object };

struct Settings {
  const target::Target* target;
  unsigned regionInstructions;  ///< See outlining.h.
  bool verify;
};

struct Generated {
  std::string bytes;
  uint64_t frameBytes = 0;  ///< See abi::KernelEntry.
};

/// The function must be masked, with no variable, workgroup or abstract instruction left. Any level may be
/// named, whatever the CPU.
Generated generate(const ir::Function& function, const Settings& settings, Output output);

std::string_view llvmVersion();

struct LoadedKernel {
  abi::KernelEntry entry = nullptr;
  uint64_t codeBytes = 0;
  std::shared_ptr<const void> memory;
};

/// Links an object from `generate` into the process.
LoadedKernel load(std::string_view object, std::string_view name);

}  // namespace lanewise::backend
