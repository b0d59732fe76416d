#include "command/bare/bare.h"

#include <fmt/core.h>

#include <algorithm>

#include "command/bare/lowering.h"
#include "command/bare/probes.h"
#include "command/bare/scalars.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using shader::InputError;

// Makes the given values the defaults, so that reflection sees the array and workgroup sizes that follow from them.
shader::Spirv specialize(const spirv::Module& module, const std::vector<std::string>& assignments) {
  constexpr std::string_view kForm = "--constant ID=VALUE";
  spirv::Editor editor(module);
  for (const std::string& assignment : assignments) {
    const auto [key, text] = splitAssignment(assignment, kForm);
    const uint32_t id = parseIntegers(key, ',', 1, kForm)[0];
    const std::optional<Number> value = Number::parse(text);
    const auto constant = std::ranges::find_if(
        editor.globals, [&](const auto& in) { return module.decoration(in.result, spv::DecorationSpecId) == id; });
    if (!value) throw InputError(fmt::format("expected {}, but found '{}'", kForm, assignment));
    if (constant == editor.globals.end())
      throw InputError(fmt::format("the shader has no specialization constant {}", id));
    if (constant->op != spv::OpSpecConstant) {
      constant->op = value->real != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    } else {
      constant->operands = literalWords(module.definition(constant->type), *value);
    }
  }
  return editor.finish();
}

void validate(const shader::Spirv& words, const std::string& path) {
  Workload scratch;
  scratch.addShader(words);
  std::string unknown;
  for (const Requirement& requirement : scratch.requirements) {
    if (requirement.anyOf.empty()) unknown += (unknown.empty() ? "" : ", ") + requirement.reason;
  }
  if (!unknown.empty()) throw Unsupported(unknown + ", which Vulkan 1.4 does not define");
  if (const auto violation = shader::findViolation(words)) {
    throw InputError(fmt::format("{}: not valid SPIR-V for Vulkan: {}", path, *violation));
  }
}

std::string stageOf(spv::ExecutionModel model) {
  const std::optional<shader::Stage> stage = shader::stageOfModel(model);
  return stage ? std::string(shader::stageName(*stage)) : "vendors' mesh and task";
}

}  // namespace

BareShader::BareShader(const shader::Source& source, Options options)
    : source_(source), options_(std::move(options)), words_(shader::compile(source)) {
  try {
    const spirv::Module module(words_);
    validate(words_, source.path);
    if (!options_.constants.empty()) words_ = specialize(module, options_.constants);
  } catch (const spirv::Malformed& error) {
    throw InputError(fmt::format("{}: not valid SPIR-V: {}", source.path, error.what()));
  }
}

std::vector<BareShader::Entry> BareShader::entries() const {
  const std::vector<spirv::EntryPoint> points = spirv::Module(words_).entryPoints();
  std::vector<Entry> all;
  for (const spirv::EntryPoint& point : points) {
    std::string name = points.size() == 1 ? source_.path : fmt::format("{}:{}", source_.path, point.name);
    if (std::ranges::count(points, point.name, &spirv::EntryPoint::name) > 1)
      name += fmt::format(" ({})", stageOf(point.model));
    all.push_back({point.name, name});
  }
  return all;
}

Workload BareShader::lower(size_t index) const {
  const spirv::Module module(words_);
  const spirv::EntryPoint entry = module.entryPoints().at(index);
  Lowering lowering(module, entry, options_);
  Workload& workload = lowering.workload;
  switch (entry.model) {
    case spv::ExecutionModelGLCompute: lowerComputeShader(lowering); break;
    case spv::ExecutionModelVertex: lowerVertexShader(lowering); break;
    case spv::ExecutionModelFragment: lowerFragmentShader(lowering); break;
    default: throw Unsupported(fmt::format("{} shaders without a script", stageOf(entry.model)));
  }
  lowering.pipeline.distances = lowering.shader.clipAndCullDistances();
  const shader::Spirv words = lowering.editor.finish();
  const size_t shaderIndex = workload.addShader(words);
  lowering.pipeline.stages.push_back({shaderIndex, *shader::stageOfModel(entry.model), entry.name});
  workload.pipelines.push_back(std::move(lowering.pipeline));
  workload.probes = makeProbes(words, index, shaderIndex);
  workload.followsSubgroupSize =
      entry.model == spv::ExecutionModelGLCompute && workload.shaders[shaderIndex].usesSubgroups;
  // Seeded indices may overrun a resource. These features say what happens then.
  if (options_.robust)
    workload.requirements.push_back(
        {.anyOf = {"robustBufferAccess", "robustBufferAccess2", "robustImageAccess", "robustImageAccess2"},
         .optional = true});

  workload.path = source_.path;
  workload.name = entries()[index].workloadName;
  workload.addToIdentity(source_, words_);
  workload.addToIdentity(fmt::format("{} {} {} {}", index, entry.name, options_.groups, lowering.invocations));
  for (const std::string& constant : options_.constants) workload.addToIdentity(constant);
  return std::move(workload);
}

}  // namespace lanewise::bare
