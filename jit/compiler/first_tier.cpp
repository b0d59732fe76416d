#include "jit/compiler/first_tier.h"

#include <fmt/core.h>

#include <map>

#include "jit/compiler/executable_memory.h"
#include "jit/compiler/perf_map.h"
#include "jit/interpreter/interpreter.h"
#include "jit/passes/strips.h"
#include "jit/quick/quick.h"

namespace lanewise::compiler {
namespace {

/// What LLVM takes for any kernel, for each instruction, and for each vector of one, as fitted to real programs on
/// Zen 5.
constexpr double kLlvmNanoseconds = 10e6;
constexpr double kLlvmNanosecondsPerInstruction = 50e3;
constexpr double kLlvmNanosecondsPerVector = 25e3;
/// The share of each tier's time that LLVM's code saves.
constexpr double kSavedOfQuick = 0.5;
constexpr double kSavedOfInterpreted = 0.95;

std::string describe(const quick::Code& code, std::string_view name, size_t instructions) {
  std::map<std::string, unsigned> counts;
  for (const ir::Inst* inst : code.interpreted) {
    ++counts[fmt::format("{} {}", infoOf(inst->op).name, nameOf(inst->type))];
  }
  std::string text = fmt::format("{}: {} instructions, {} bytes of code and {} of frame\n", name, instructions,
                                 code.codeBytes, code.frameBytes);
  for (const auto& [kind, count] : counts) text += fmt::format("  interpreted: {} {}\n", count, kind);
  return text;
}

class Quick : public FirstTier {
 public:
  explicit Quick(quick::Code code) : code_(std::move(code)) {}
  void run(const abi::KernelArguments& arguments) override { enter(code_.entry, code_.frameBytes, arguments); }

 private:
  const quick::Code code_;
};

class Interpreted : public FirstTier {
 public:
  explicit Interpreted(std::shared_ptr<const ir::Function> function) : program_(std::move(function)) {}
  void run(const abi::KernelArguments& arguments) override { program_.run(arguments); }

 private:
  const interpreter::Program program_;
};

}  // namespace

double llvmNanosecondsFor(const ir::Function& function, const target::Target& target) {
  const unsigned vectors = passes::runsInStrips(function, target) ? 1 : std::max(function.width / target.lanes, 1U);
  return kLlvmNanoseconds + (kLlvmNanosecondsPerInstruction + kLlvmNanosecondsPerVector * vectors) * function.size();
}

std::unique_ptr<FirstTier> FirstTier::create(std::shared_ptr<const ir::Function> function, std::string_view name,
                                             const Options& options) {
  const double llvm = llvmNanosecondsFor(*function, *options.target);
  const bool isQuick = !options.interprets && quick::supports(*options.target) && mayRunMachineCode();
  std::unique_ptr<FirstTier> tier;
  if (isQuick) {
    const size_t size = function->size();
    quick::Code code = quick::compile(std::move(function), *options.target);
    if (options.perfMap)
      addToPerfMap(reinterpret_cast<uintptr_t>(code.entry), code.codeBytes, fmt::format("quick {}", name));
    if (options.trace && (options.traced == "quick" || options.traced == "all")) {
      options.trace("quick", describe(code, name, size));
    }
    tier = std::make_unique<Quick>(std::move(code));
  } else {
    tier = std::make_unique<Interpreted>(std::move(function));
  }
  tier->hotNanoseconds_ = llvm / (isQuick ? kSavedOfQuick : kSavedOfInterpreted);
  return tier;
}

}  // namespace lanewise::compiler
