// The JIT's interface. Everything here may be called from several threads at once, and throws ir::InputError for a
// shader that it cannot take.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "jit/compiler/kernel.h"
#include "jit/frontend/frontend.h"
#include "target/target.h"

namespace lanewise::stages {
class BoundImages;
}

namespace lanewise::compiler {

class Background;
class KernelCache;

/// All that can be traced: the points on the way to machine code, the passes, and then the rest.
inline constexpr std::string_view kSteps[] = {"frontend",  "shader",   "stage",    "scalar",     "wide",     "promote",
                                              "dead-code", "simplify", "unroll",   "fma",        "matrices", "arrays",
                                              "hoist",     "masks",    "barriers", "stop-tests", "report",   "quick",
                                              "llvm",      "asm",      "cache",    "facts"};

constexpr bool isStep(std::string_view name) { return std::ranges::find(kSteps, name) != std::end(kSteps); }

/// Whether compute kernels are compiled for the values that their parameter words have had (speculation.h).
enum class Speculates : uint8_t {
  Never,
  WhenHot,  ///< Not with a hotThreshold of 0, where which code runs is not to depend on timing.
  Eagerly,  ///< A dispatch that no version fits waits for LLVM to make one.
};

struct Options {
  const target::Target* target = &target::host();
  unsigned width = 0;    ///< 8, 16, 32 or 64 lanes; 0 lets the compiler choose. A subgroup size in use overrides it.
  bool verify = false;   ///< Checks the IR after every pass.
  bool perfMap = false;  ///< Tells `perf` the name of each kernel.
  /// LLVM is given a long kernel in functions of about this many of its instructions, at least 4.
  unsigned regionInstructions = 4000;
  /// How long a kernel stays in its first tier before LLVM compiles it. With 0 it has none, 1 suits programs, and with
  /// infinity LLVM never runs. No result depends on it.
  double hotThreshold = 0;
  bool interprets = false;  ///< The first tier is the interpreter, even where the quick compiler could serve.
  Speculates speculates = Speculates::Never;  ///< No result depends on it.
  /// Where hot kernels are compiled. It must outlive their runs. Without it, the thread that finds one hot compiles it.
  Background* background = nullptr;
  /// Receives the text of each step that `traced` names: one of kSteps, or "all".
  std::function<void(std::string_view step, const std::string& text)> trace;
  std::string traced;
  /// Asked in order, unless passes are being verified or traced. Those that lack a kernel are given it.
  std::vector<std::shared_ptr<KernelCache>> caches;
  /// With one, shaders check themselves or can be stopped, as its settings say.
  std::shared_ptr<Monitor> monitor;

  Options with(Background& threads) const {
    Options options = *this;
    options.background = &threads;
    return options;
  }
};

/// Translates a shader and simplifies it. That is cheap, and independent of any pipeline state.
ir::Shader readShader(const frontend::Source& source, const Options& options);

/// The width that suits a shader from `readShader`, going by its size, its register pressure and its arrays.
/// `shadesBlocks` says that each batch is full, and has one primitive.
unsigned chooseWidth(const ir::Shader& shader, const Options& options, bool shadesBlocks = false);
/// Refuses a shader whose private arrays are too large at any width. `readShader` does, since a draw would be too late.
void checkPrivateMemory(const ir::Shader& shader);

/// Widens and compiles a kernel that a stage has built. Its width is set, and it has no abstract instruction left.
Kernel compile(ir::Function function, std::string_view name, const Options& options);
/// The same for a kernel that holds a shader, which runs under the options' monitor. `role` goes before its name.
Kernel compile(ir::Function function, const ir::Shader& shader, std::string_view role, const Options& options);

/// See abi::DispatchArguments for how the result is called.
Kernel compileCompute(const frontend::Source& source, const abi::Layout& layout, const Options& options);
/// The same for a shader from `readShader`, with the image instructions that work on `bound` inlined.
Kernel compileCompute(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                      const stages::BoundImages* bound);

}  // namespace lanewise::compiler
