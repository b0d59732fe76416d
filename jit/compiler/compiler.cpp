// The whole way from SPIR-V to machine code. docs/architecture.md follows a shader through it.
#include "jit/compiler/compiler.h"

#include <cmath>
#include <stdexcept>

#include "jit/abi/float_mode.h"
#include "jit/abi/race_detection.h"
#include "jit/compiler/binary.h"
#include "jit/compiler/executable_memory.h"
#include "jit/compiler/kernel_cache.h"
#include "jit/compiler/monitor.h"
#include "jit/compiler/perf_map.h"
#include "jit/compiler/report.h"
#include "jit/compiler/speculation.h"
#include "jit/compiler/stack_room.h"
#include "jit/compiler/tiers.h"
#include "jit/compiler/timeline.h"
#include "jit/ir/text.h"
#include "jit/ir/verify.h"
#include "jit/llvm/backend.h"
#include "jit/passes/estimate.h"
#include "jit/passes/passes.h"
#include "jit/quick/quick.h"
#include "jit/stages/compute.h"

namespace lanewise::compiler {
namespace {

/// Each round unrolls one level of nested loops.
constexpr int kMaxUnrollRounds = 3;

/// The passes recurse as deep as a shader nests, and LLVM as deep as its chains of operations are long. `instructions`
/// is the size of the function that LLVM will see, if any. The work runs in the floating-point mode of kernels.
void onLargeStack(size_t instructions, const std::function<void()>& work) {
  constexpr size_t kStackBytes = 16 << 20;
  constexpr size_t kInstructionsPerStack = 16 << 10;
  const size_t bytes = kStackBytes * (1 + instructions / kInstructionsPerStack);
  const abi::RaceDetection hidden(false);
  const abi::FloatMode mode;
  // A nested call goes on with the stack of the outer one.
  hasStackRoom(bytes - kKernelStackBytes) ? work() : onNewStack(bytes, work);
}

/// A name that is missing from kSteps does not compile.
struct Step : std::string_view {
  consteval Step(const char* name) : std::string_view(name) {
    if (!isStep(name)) throw std::logic_error("kSteps lacks this name");
  }
};

bool isTraced(const Options& options, std::string_view step) {
  return options.trace && (options.traced == step || options.traced == "all");
}

bool showsMachineCode(const Options& options) { return isTraced(options, "llvm") || isTraced(options, "asm"); }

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

/// From the scalar kernel that a stage built to what the back ends take.
void widen(ir::Function& function, const Options& options) {
  Steps steps(function, options);
  steps.reached("stage");
  steps.optimize();
  if (passes::hasMatrices(function)) {
    function = passes::lowerMatrices(function, options.target->lanes);
    steps.reached("matrices");
  }
  steps.run("arrays", passes::placeArrays);
  steps.run("hoist", passes::hoist);
  steps.reached("scalar");
  trace(options, "report", [&] { return reportBranches(function); });

  steps.run("masks", passes::addMasks);
  steps.tidy();
  steps.run("barriers", passes::splitAtBarriers);
  if (function.stoppable) steps.run("stop-tests", passes::addStopTests);
  steps.tidy();
  if (!options.target->hasFma) {
    steps.run("fma", passes::speculateFma);
    steps.run("hoist", passes::hoist);
  }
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

Binary runLlvm(const ir::Function& wide, std::string_view name, const Options& options) {
  const TimedWork timed("LLVM", name);
  Binary binary{.scratchBytes = wide.scratchBytes, .cost = passes::estimate(wide).work};
  onLargeStack(wide.size(), [&] {
    const auto generated = [&](backend::Output output) {
      return backend::generate(wide, {options.target, options.regionInstructions, options.verify}, output);
    };
    trace(options, "llvm", [&] { return generated(backend::Output::LlvmIr).bytes; });
    trace(options, "asm", [&] { return generated(backend::Output::Assembly).bytes; });
    backend::Generated object = generated(backend::Output::Object);
    binary.object = std::move(object.bytes);
    binary.frameBytes = object.frameBytes;
  });
  return binary;
}

/// Runs LLVM, and gives the caches its result.
Kernel generate(const ir::Function& wide, const Digest& key, std::string_view name, const Options& options) {
  Binary binary = runLlvm(wide, name, options);
  binary.key = key;
  addToCaches(binary, name, options);
  return link(binary, wide.width, name, options);
}

std::optional<Kernel> linkFromCaches(const Digest& key, unsigned width, std::string_view name, const Options& options) {
  const std::optional<Binary> binary = findInCaches(key, name, options);
  return binary && mayRunMachineCode() ? std::optional(link(*binary, width, name, options)) : std::nullopt;
}

bool hasLoop(const ir::Function& function) {
  bool found = false;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) { found |= inst->op == ir::Op::Loop; });
  return found;
}

Kernel startInFirstTier(ir::Function function, const Digest& key, const std::string& name, const Options& options) {
  const auto wide = std::make_shared<const ir::Function>(std::move(function));
  const auto optimize = [=] { return generate(*wide, key, name, options); };
  return {.scratchBytes = wide->scratchBytes,
          .width = wide->width,
          .cost = passes::estimate(*wide).work,
          .tiered = std::make_shared<TieredKernel>(FirstTier::create(wide, name, options), optimize,
                                                   options.hotThreshold, options.background)};
}

bool hasTimeout(const Options& options) { return options.monitor && options.monitor->settings.timeout != 0; }

Options optionsFor(const ir::Shader& shader, Options options) {
  if (std::isinf(options.hotThreshold) || (options.hotThreshold == 0 && options.speculates == Speculates::WhenHot))
    options.speculates = Speculates::Never;
  // Machine code is shown as soon as there can be any, and not only for kernels that get hot.
  if (options.speculates == Speculates::WhenHot && showsMachineCode(options)) options.speculates = Speculates::Eagerly;
  // A call ends in the tier in which it began, and the interpreter is too slow for one that may loop for long.
  if (!quick::supports(*options.target) && std::isfinite(options.hotThreshold) && hasLoop(shader.function))
    options.hotThreshold = 0;
  return options;
}

Kernel speculateOrCompile(ir::Function function, const stages::ParameterLoads& loads, const ir::Shader& shader,
                          const Options& options) {
  const Options chosen = optionsFor(shader, options);
  if (loads.empty() || chosen.speculates == Speculates::Never || !mayRunMachineCode())
    return compile(std::move(function), shader, "", options);
  function.stoppable = hasTimeout(options);
  GeneralKernel general(std::move(function), loads);
  if (general.words().empty()) return compile(general.assuming({}), shader, "", options);
  const unsigned width = general.function().width;
  return {.width = width,
          .speculation = std::make_shared<Speculation>(std::move(general), shader, chosen),
          .shader = shader.description};
}

}  // namespace

Kernel link(const Binary& binary, unsigned width, std::string_view name, const Options& options) {
  const backend::LoadedKernel loaded = backend::load(binary.object, name);
  if (options.perfMap) addToPerfMap(reinterpret_cast<uintptr_t>(loaded.entry), loaded.codeBytes, name);
  return {.entry = loaded.entry,
          .scratchBytes = binary.scratchBytes,
          .frameBytes = binary.frameBytes,
          .width = width,
          .cost = binary.cost,
          .code = loaded.memory};
}

Binary compileToBinary(ir::Function function, std::string_view name, const Options& options) {
  onLargeStack(0, [&] { widen(function, options); });
  return runLlvm(function, name, options);
}

ir::Shader readShader(const frontend::Source& source, const Options& options) {
  const TimedWork timed("read shader", source.name);
  std::optional<ir::Shader> shader;
  onLargeStack(0, [&] {
    shader = translate(source, options.monitor.get());
    Steps steps(shader->function, options);
    steps.reached("frontend");
    steps.optimize();
    steps.reached("shader");
    checkPrivateMemory(*shader);
  });
  return std::move(*shader);
}

Kernel compile(ir::Function function, std::string_view name, const Options& options) {
  const TimedWork timed("build kernel", name);
  const Digest key = keyOf(function, options);
  if (const auto kernel = linkFromCaches(key, function.width, name, options)) return *kernel;
  Kernel kernel;
  onLargeStack(0, [&] {
    widen(function, options);
    kernel = (options.hotThreshold == 0 || showsMachineCode(options)) && mayRunMachineCode()
                 ? generate(function, key, name, options)
                 : startInFirstTier(std::move(function), key, std::string(name), options);
  });
  return kernel;
}

Kernel compile(ir::Function function, const ir::Shader& shader, std::string_view role, const Options& options) {
  function.stoppable = hasTimeout(options);
  Kernel kernel = compile(std::move(function), std::string(role) + shader.name, optionsFor(shader, options));
  kernel.monitor = options.monitor;
  kernel.shader = shader.description;
  return kernel;
}

Kernel compileCompute(const frontend::Source& source, const abi::Layout& layout, const Options& options) {
  return compileCompute(readShader(source, options), layout, options, nullptr);
}

Kernel compileCompute(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                      const stages::BoundImages* bound) {
  Kernel kernel;
  onLargeStack(0, [&] {
    const unsigned width = chooseWidth(shader, options);
    stages::ParameterLoads loads;
    ir::Function function = stages::buildCompute(shader, layout, width, bound, &loads);
    kernel = speculateOrCompile(std::move(function), loads, shader, options);
    kernel.invocations = stages::invocationsOf(shader);
    kernel.groupsPerBatch = stages::groupsPerBatchOf(shader, width);
    kernel.cost = passes::estimate(shader.function).work;
  });
  return kernel;
}

}  // namespace lanewise::compiler
