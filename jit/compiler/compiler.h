// The JIT's front door. Everything here may be called from several threads at once, and throws ir::InputError for a
// shader that it cannot take.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/frontend.h"
#include "jit/abi/isa.h"
#include "jit/compiler/kernel.h"

namespace lanewise::stages {
class BoundImages;
}

namespace lanewise::compiler {

class KernelCache;

/// All that can be traced: the points on the way to machine code, the passes, and then the rest.
inline constexpr std::string_view kSteps[] = {"frontend",  "shader",     "stage",  "scalar", "wide",  "promote",
                                              "dead-code", "simplify",   "unroll", "arrays", "hoist", "masks",
                                              "barriers",  "stop-tests", "report", "llvm",   "asm",   "cache"};

constexpr bool isStep(std::string_view name) { return std::ranges::find(kSteps, name) != std::end(kSteps); }

struct Options {
  abi::Isa isa = abi::hostIsa();
  unsigned width = 0;    ///< 8, 16, 32 or 64 lanes; 0 lets the compiler choose. A subgroup size in use overrides it.
  bool verify = false;   ///< Checks the IR after every pass.
  bool perfMap = false;  ///< Tells `perf` the name of each kernel.
  /// LLVM is given a long kernel in functions of about this many of its instructions, at least 4.
  unsigned pieceInstructions = 4000;
  /// How long a kernel is interpreted before LLVM compiles it. With 0 it never is, 1 suits programs, and with infinity
  /// LLVM never runs. No result depends on it.
  double patience = 0;
  /// Receives the text of each step that `traced` names: one of kSteps, or "all".
  std::function<void(std::string_view step, const std::string& text)> trace;
  std::string traced;
  /// Asked in order, unless passes are being verified or traced. Those that lack a kernel are given it.
  std::vector<std::shared_ptr<KernelCache>> caches;
  /// With one, shaders check themselves or can be stopped, as its settings say.
  std::shared_ptr<Monitor> monitor;
};

/// Translates a shader and simplifies it. That is cheap, and independent of any pipeline state.
ir::Shader readShader(const frontend::Source& source, const Options& options);

/// The width that suits a shader from `readShader`, going by its size and its register pressure.
unsigned chooseWidth(const ir::Shader& shader, const Options& options);

/// Widens and compiles a kernel that a stage has built. Its width is set, and it has no abstract instruction left.
Kernel compile(ir::Function function, std::string_view name, const Options& options);
/// The same for a kernel that holds a shader, which runs under the options' monitor. `role` goes before its name.
Kernel compile(ir::Function function, const ir::Shader& shader, std::string_view role, const Options& options);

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
