#include <fmt/core.h>

#include <algorithm>

#include "command/cli/command.h"
#include "command/shader/source.h"
#include "jit/compiler/alone.h"
#include "jit/ir/error.h"
#include "target/cpu.h"

namespace lanewise::cli {
namespace {

/// With no pipeline layout at hand, each binding that the shader uses gets records of its own.
abi::Layout inventLayout(const ir::Function& function) {
  constexpr uint32_t kRecordBytes = 512;
  constexpr uint32_t kArrayLength = 64;
  abi::Layout layout;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (inst->op != ir::Op::BufferBase && inst->op != ir::Op::Descriptor) return;
    const auto [binding, set] = ir::fromImm<ir::Binding>(inst->imm);
    layout.push_back({.set = set,
                      .binding = binding,
                      .offset = binding * kArrayLength * kRecordBytes,
                      .stride = kRecordBytes,
                      .count = kArrayLength,
                      .samplerOffset = kRecordBytes / 2});
  });
  return layout;
}

class Inspect : public Command {
 public:
  std::vector<Option> options() override {
    return {
        {"shader", &path_,
         "A .spv, .spvasm, GLSL (.comp, .frag, .mesh, .rgen and so on), HLSL (.comp.hlsl), WGSL or Slang file", true},
        {"--entry", &entry_, "The entry point; the first, if not given"},
        {"--ir", &ir_, "Print the wide IR, with its masks (the default)"},
        {"--llvm", &llvm_, "Print the LLVM IR"},
        {"--asm", &assembly_, "Print the assembly"},
        {"--after", &step_, "Print the IR after a step: frontend, shader, stage, scalar, a pass, or all"},
        {"--isa", &isa_, "A level that LANEWISE_ISA takes, whatever this CPU has"},
        {"--width", &options_.width, "8, 16, 32 or 64 lanes"}};
  }

  int run() override {
    readTarget();
    shader::Source file = shader::readSource(path_);
    file.lineNumbers = true;
    if (!entry_.empty()) file.entryPoint = entry_;
    const shader::Spirv words = shader::compile(file);
    const frontend::Source source{.words = words, .entryPoint = file.language == shader::Language::Glsl ? "" : entry_};
    try {
      inspect(source, inventLayout(compiler::readShader(source, options_).function));
    } catch (const ir::InputError& error) {
      throw shader::InputError(fmt::format("{}: {}", path_, error.what()));
    }
    return 0;
  }

 private:
  void readTarget() {
    options_.target = target::find(isa_);
    if (!options_.target)
      throw std::invalid_argument(fmt::format("--isa must be {}, not {}", target::kLevelNames, isa_));
    if (std::ranges::count(std::array{0U, 8U, 16U, 32U, 64U}, options_.width) == 0) {
      throw std::invalid_argument(fmt::format("--width must be 8, 16, 32 or 64, not {}", options_.width));
    }
  }

  void inspect(const frontend::Source& source, const abi::Layout& layout) {
    std::vector<std::string> steps;
    if (!step_.empty()) steps.push_back(step_);
    if (ir_ || (steps.empty() && !llvm_ && !assembly_)) steps.emplace_back("wide");
    if (llvm_) steps.emplace_back("llvm");
    if (assembly_) steps.emplace_back("asm");
    if (step_ != "all" && step_ != "report") steps.emplace_back("report");
    for (const std::string& step : steps) {
      bool found = false;
      options_.traced = step;
      options_.trace = [&](std::string_view name, const std::string& text) {
        found = true;
        // The report goes to stderr, so that the code can be piped on alone.
        fmt::print(name == "report" ? stderr : stdout, "{}{}", step == step_ ? fmt::format("; after {}\n", name) : "",
                   text);
        std::fflush(stdout);
      };
      compiler::compileAlone(source, layout, options_);
      if (!found) throw std::invalid_argument(fmt::format("no step '{}' ran; --after all shows those that do", step));
    }
  }

  std::string path_, entry_, step_;
  std::string isa_{target::host().name};
  bool ir_ = false, llvm_ = false, assembly_ = false;
  compiler::Options options_{.verify = true};
};

const Registration<Inspect> kInspect(
    "inspect", "Show what the compiler makes of a shader, and where it will be slow",
    {{"blur.comp", "Print the wide IR, the accesses that became gathers and the branches that diverge"},
     {"blur.comp --asm --isa baseline --width 16", "Print the machine code for 16 lanes on the oldest CPUs"}});

}  // namespace
}  // namespace lanewise::cli
