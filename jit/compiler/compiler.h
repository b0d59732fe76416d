// The JIT's front door. Everything here may be called from several threads at once, and throws ir::InputError for a
// shader that it cannot take.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/frontend.h"
#include "jit/abi/isa.h"
#include "jit/abi/kernel.h"

namespace lanewise::stages {
class BoundImages;
}

namespace lanewise::compiler {

class KernelCache;

struct Options {
  abi::Isa isa = abi::hostIsa();
  unsigned width = 0;    ///< 8, 16, 32 or 64 lanes; 0 lets the compiler choose. A subgroup size in use overrides it.
  bool verify = false;   ///< Checks the IR after every pass.
  bool perfMap = false;  ///< Tells `perf` the name of each kernel.
  /// Receives the text of each step that `traced` names: a pass, "report", "llvm", "asm" or "cache". "all" names every
  /// one.
  std::function<void(std::string_view step, const std::string& text)> trace;
  std::string traced;
  /// Asked in order, unless passes are being verified or traced. Those that lack a kernel are given it.
  std::vector<std::shared_ptr<KernelCache>> caches;
};

/// Machine code, which is freed with the last copy.
struct Kernel {
  abi::KernelEntry entry = nullptr;
  uint32_t scratchBytes = 0;
  unsigned width = 0;
  /// Roughly the vector instructions that one batch runs, if each loop went round a few times.
  uint32_t cost = 0;
  std::shared_ptr<const void> code;
};

/// Translates a shader and simplifies it. That is cheap, and independent of any pipeline state.
ir::Shader readShader(const frontend::Source& source, const Options& options);

/// The width that suits a shader from `readShader`, going by its size and its register pressure.
unsigned chooseWidth(const ir::Shader& shader, const Options& options);

/// Widens and compiles a kernel that a stage has built. Its width is set, and it has no abstract instruction left.
Kernel compile(ir::Function function, std::string_view name, const Options& options);

struct ComputeKernel : Kernel {
  uint32_t invocations = 0;     ///< In a workgroup.
  uint32_t groupsPerBatch = 1;  ///< Neighbours in x share a batch only if one call runs them.
};

/// See abi::DispatchArguments for how the result is called.
ComputeKernel compileCompute(const frontend::Source& source, const abi::Layout& layout, const Options& options);
/// The same for a shader from `readShader`, with the image instructions that work on `bound` inlined.
ComputeKernel compileCompute(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                             const stages::BoundImages* bound);

}  // namespace lanewise::compiler
