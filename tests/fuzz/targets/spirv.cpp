// A module goes through the front end, its stage and all passes. A compute shader is then interpreted as well.
#include <cmath>
#include <cstring>
#include <set>

#include "command/amber/amber.h"
#include "jit/abi/float_mode.h"
#include "jit/abi/host_calls.h"
#include "jit/compiler/alone.h"
#include "jit/compiler/graphics.h"
#include "jit/compiler/image_routines.h"
#include "jit/compiler/monitor.h"
#include "jit/ir/error.h"
#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {
namespace {

using compiler::Options;
using compiler::SharedStage;

/// The generator's word of the header, which means nothing to the front end, chooses the options.
constexpr size_t kOptionsWord = 2;
/// Larger shaders are valid, but their time would be the fuzzer's.
constexpr size_t kMostInstructions = 20'000;
constexpr size_t kMostScratchBytes = 1 << 20;

Options optionsOf(uint32_t choice) {
  const compiler::Monitor::Settings settings{.checks = (choice & 4) != 0,
                                             .timeout = 0.002,
                                             .report = [](const std::string&) {},
                                             .addresses = std::make_shared<compiler::AddressSpace>()};
  return {.width = 8U << choice % 4,
          .verify = true,
          .hotThreshold = HUGE_VAL,
          .interprets = true,
          .monitor = std::make_shared<compiler::Monitor>(settings)};
}

struct Needs {
  abi::Layout layout;
  bool usesImages = false;
  bool prints = false;
  bool tracesRays = false;
};

/// Every binding is an array of two, and they all are the same two records.
Needs needsOf(const ir::Shader& shader) {
  Needs needs;
  std::set<uint64_t> seen;
  ir::forEachInst(shader.function.root(), [&](const ir::Inst* inst) {
    needs.usesImages |= inst->op == ir::Op::Descriptor;
    needs.tracesRays |= inst->op == ir::Op::FindHits;
    needs.prints |= inst->op == ir::Op::Call && inst->args[0]->isConst(uint64_t(abi::HostCall::EndMessage));
    if (!stages::namesBinding(inst->op) || !seen.insert(inst->imm).second) return;
    const auto [binding, set] = ir::fromImm<ir::Binding>(inst->imm);
    needs.layout.push_back({.set = set, .binding = binding, .stride = sizeof(abi::BufferDescriptor), .count = 2});
  });
  return needs;
}

void compute(const ir::Shader& shader, const Options& options) {
  const Needs needs = needsOf(shader);
  const compiler::Kernel kernel = compiler::compileCompute(shader, needs.layout, options, nullptr);
  if (needs.prints || needs.tracesRays || kernel.scratchBytes > kMostScratchBytes) return;

  std::vector<std::byte> contents(256, std::byte{1});
  const std::array<abi::BufferDescriptor, 2> records{{{contents.data(), 256}, {contents.data() + 248, 8}}};
  static auto* const kImageRoutines = new compiler::ImageRoutines({.hotThreshold = HUGE_VAL, .interprets = true});
  abi::Bindings bindings{.imageCalls = kImageRoutines};
  // With no records, images are null descriptors.
  if (!needs.usesImages) bindings.sets.fill({std::as_bytes(std::span(records)).data(), nullptr, sizeof records});
  struct alignas(64) Line {};
  std::vector<Line> scratch(kernel.scratchBytes / sizeof(Line));
  const abi::DispatchArguments arguments{&bindings, {1, 1, 1}};
  const abi::FloatMode mode;
  try {
    kernel.run(reinterpret_cast<std::byte*>(scratch.data()), &arguments, 0, 1);
  } catch (const compiler::ShaderTimeout&) {  // NOLINT(bugprone-empty-catch): an endless loop is valid input.
  }
}

/// A shader that stands in for a stage which the input needs beside it.
SharedStage standIn(shader::Stage stage, const char* glsl) {
  const shader::Spirv words = shader::compileGlsl(stage, std::string("#version 450\n") + glsl);
  return std::make_shared<compiler::CompiledStage>(compiler::readShader({.words = words}, {}), abi::Layout(),
                                                   Options());
}

void graphics(ir::Shader read, const Options& options) {
  using enum shader::Stage;
  static const std::array kStandIns{standIn(Vertex, "void main() {}"),
                                    standIn(TessellationControl, "layout(vertices = 3) out; void main() {}"),
                                    standIn(TessellationEvaluation, "layout(triangles) in; void main() {}")};
  const ir::Stage stage = read.stage;
  const abi::Layout layout = needsOf(read).layout;
  std::vector shaders{std::make_shared<compiler::CompiledStage>(std::move(read), layout, options)};
  if (stage != ir::Stage::Vertex) shaders.push_back(kStandIns[0]);
  if (stage == ir::Stage::TessellationEvaluation) shaders.push_back(kStandIns[1]);
  if (stage == ir::Stage::TessellationControl) shaders.push_back(kStandIns[2]);
  compiler::GraphicsProgram program(shaders, options);
  if (stage == ir::Stage::Fragment) {
    constexpr uint32_t kRgba8 = 37;
    program.fragmentKernels({.colors = {{{.format = kRgba8, .blend = {.writeMask = 15}}}}}, {}).quads->get();
    return;
  }
  const compiler::GeometryKernels kernels = program.geometryKernels({}, {});
  std::array{kernels.vertex, kernels.control, kernels.evaluation, kernels.geometry}[size_t(stage)]->get();
}

bool read(std::string_view input) try {
  std::vector<uint32_t> words(input.size() / 4);
  std::copy_n(input.begin(), 4 * words.size(), reinterpret_cast<char*>(words.data()));
  const Options options = optionsOf(words.size() > kOptionsWord ? words[kOptionsWord] : 0);
  ir::Shader shader = compiler::readShader({.words = words}, options);
  if (shader.function.size() > kMostInstructions) return true;
  if (shader.stage == ir::Stage::Compute) {
    compute(shader, options);
  } else if (shader.stage <= ir::Stage::Fragment) {
    graphics(std::move(shader), options);
  } else {
    compiler::compileAlone({.words = words}, needsOf(shader).layout, options);
  }
  return true;
} catch (const ir::InputError&) {
  return false;
}

std::vector<std::string> seeds() {
  std::vector<std::string> modules;
  for (const std::string& script : seedScripts()) {
    for (const workload::Shader& shader : amber::parse(script, "seed.amber").shaders) {
      shader::Spirv words = modules.size() % 3 == 0 ? shader::optimize(shader.words, {"--ssa-rewrite"}) : shader.words;
      words[kOptionsWord] = modules.size();
      modules.emplace_back(reinterpret_cast<const char*>(words.data()), 4 * words.size());
    }
  }
  return modules;
}

}  // namespace

Target spirvTarget() { return {"spirv", seeds, read}; }

}  // namespace lanewise::fuzz
