// The whole way from SPIR-V to machine code. docs/architecture.md follows a shader through it.
#include "jit/compiler/compiler.h"

#include <stdexcept>

#include "jit/compiler/kernel_cache.h"
#include "jit/compiler/large_stack.h"
#include "jit/compiler/monitor.h"
#include "jit/compiler/perf_map.h"
#include "jit/compiler/report.h"
#include "jit/compiler/tiers.h"
#include "jit/ir/text.h"
#include "jit/ir/verify.h"
#include "jit/llvm/backend.h"
#include "jit/passes/estimate.h"
#include "jit/passes/passes.h"
#include "jit/stages/compute.h"

namespace lanewise::compiler {
namespace {

/// Each round unrolls one level of nested loops.
constexpr int kMaxUnrollRounds = 3;

/// A name that is missing from kSteps does not compile.
struct Step : std::string_view {
  consteval Step(const char* name) : std::string_view(name) {
    if (!isStep(name)) throw std::logic_error("kSteps lacks this name");
  }
};

bool isTraced(const Options& options, std::string_view step) {
  return options.trace && (options.traced == step || options.traced == "all");
}

template <typename Text>
void trace(const Options& options, Step step, Text text) {
  if (isTraced(options, step)) options.trace(step, text());
}

/// Runs passes on a function, and verifies and prints it after each if asked to.
class Steps {
 public:
  Steps(ir::Function& function, const Options& options) : function_(function), options_(options) {}

  void run(Step name, ir::Function (*pass)(const ir::Function&)) {
    function_ = pass(function_);
    reached(name);
  }

  void reached(Step name) const {
    trace(options_, name, [&] { return ir::print(function_); });
    if (options_.verify) ir::verify(function_);
  }

  /// Clears away the variables and the idle control flow that other passes leave.
  void tidy() {
    run("promote", passes::promote);
    run("dead-code", passes::removeDeadCode);
    run("simplify", passes::simplify);
    run("dead-code", passes::removeDeadCode);
  }

  void optimize() {
    tidy();
    for (int round = 0; round < kMaxUnrollRounds && passes::canUnroll(function_); ++round) {
      run("unroll", passes::unroll);
      run("simplify", passes::simplify);
      tidy();
    }
    run("simplify", passes::simplify);
  }

 private:
  ir::Function& function_;
  const Options& options_;
};

/// From the scalar kernel that a stage built to what both back ends take.
void widen(ir::Function& function, const Options& options) {
  Steps steps(function, options);
  steps.reached("stage");
  steps.optimize();
  steps.run("arrays", passes::placeArrays);
  steps.run("hoist", passes::hoist);
  steps.reached("scalar");
  trace(options, "report", [&] { return reportBranches(function); });

  steps.run("masks", passes::addMasks);
  steps.tidy();
  steps.run("barriers", passes::splitAtBarriers);
  if (function.stoppable) steps.run("stop-tests", passes::addStopTests);
  steps.tidy();
  steps.reached("wide");
  trace(options, "report", [&] { return reportAccesses(function); });
}

ir::Shader translate(frontend::Source source, Monitor* monitor) {
  if (!monitor || !monitor->settings.checks) return frontend::translate(source);
  source.checks = true;
  if (const std::optional<std::string> violation = frontend::findViolation(source)) {
    monitor->reportOnce(*violation, [&] { return *violation; });
  }
  return frontend::translate(source);
}

Kernel link(const Binary& binary, unsigned width, std::string_view name, const Options& options) {
  const backend::LoadedKernel loaded = backend::load(binary.object, name);
  if (options.perfMap) addToPerfMap(reinterpret_cast<uintptr_t>(loaded.entry), loaded.codeBytes, name);
  return {loaded.entry, binary.scratchBytes, binary.frameBytes, width, binary.cost, loaded.memory};
}

/// Runs LLVM, and gives the caches its result.
Kernel generate(const ir::Function& wide, const Digest& key, std::string_view name, const Options& options) {
  Binary binary{.key = key, .scratchBytes = wide.scratchBytes, .cost = passes::estimate(wide).work};
  onLargeStack(wide.size(), [&] {
    const auto generated = [&](backend::Output output) {
      return backend::generate(wide, {options.isa, options.pieceInstructions, options.verify}, output);
    };
    trace(options, "llvm", [&] { return generated(backend::Output::LlvmIr).bytes; });
    trace(options, "asm", [&] { return generated(backend::Output::Assembly).bytes; });
    backend::Generated object = generated(backend::Output::Object);
    binary.object = std::move(object.bytes);
    binary.frameBytes = object.frameBytes;
  });
  addToCaches(binary, name, options);
  return link(binary, wide.width, name, options);
}

/// A remainder is masked already, so it is only tidied.
Kernel compileRemainder(ir::Function function, std::string_view name, const Options& options) {
  const Digest key = keyOf(function, options);
  if (const auto binary = findInCaches(key, name, options)) return link(*binary, function.width, name, options);
  Steps(function, options).tidy();
  return generate(function, key, name, options);
}

Kernel interpretFirst(ir::Function wide, const Digest& key, const std::string& name, const Options& options) {
  Kernel kernel{.scratchBytes = wide.scratchBytes, .width = wide.width, .cost = passes::estimate(wide).work};
  TieredKernel::Compilers compilers{
      [=](const ir::Function& whole) { return generate(whole, key, name, options); },
      [=](ir::Function remainder) { return compileRemainder(std::move(remainder), "rest of " + name, options); }};
  kernel.tiered = std::make_shared<TieredKernel>(std::move(wide), std::move(compilers), options.patience);
  return kernel;
}

}  // namespace

ir::Shader readShader(const frontend::Source& source, const Options& options) {
  std::optional<ir::Shader> shader;
  onLargeStack(0, [&] {
    shader = translate(source, options.monitor.get());
    Steps steps(shader->function, options);
    steps.reached("frontend");
    steps.optimize();
    steps.reached("shader");
  });
  return std::move(*shader);
}

Kernel compile(ir::Function function, std::string_view name, const Options& options) {
  const Digest key = keyOf(function, options);
  if (const auto binary = findInCaches(key, name, options)) return link(*binary, function.width, name, options);
  const bool showsMachineCode = isTraced(options, "llvm") || isTraced(options, "asm");
  Kernel kernel;
  onLargeStack(0, [&] {
    widen(function, options);
    kernel = options.patience == 0 || showsMachineCode
                 ? generate(function, key, name, options)
                 : interpretFirst(std::move(function), key, std::string(name), options);
  });
  return kernel;
}

Kernel compile(ir::Function function, const ir::Shader& shader, std::string_view role, const Options& options) {
  function.stoppable = options.monitor && options.monitor->settings.timeout != 0;
  Kernel kernel = compile(std::move(function), std::string(role) + shader.name, options);
  kernel.monitor = options.monitor;
  if (kernel.monitor) kernel.shader = shader.description;
  return kernel;
}

ComputeKernel compileCompute(const frontend::Source& source, const abi::Layout& layout, const Options& options) {
  return compileCompute(readShader(source, options), layout, options, nullptr);
}

ComputeKernel compileCompute(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                             const stages::BoundImages* bound) {
  ComputeKernel kernel;
  onLargeStack(0, [&] {
    const unsigned width = chooseWidth(shader, options);
    kernel = {compile(stages::buildCompute(shader, layout, width, bound), shader, "", options),
              stages::invocationsOf(shader), stages::groupsPerBatchOf(shader, width)};
    kernel.cost = passes::estimate(shader.function).work;
  });
  return kernel;
}

}  // namespace lanewise::compiler
