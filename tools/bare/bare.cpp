#include "tools/bare/bare.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/bare/lowering.h"
#include "tools/bare/probes.h"
#include "tools/bare/scalars.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using shader::InputError;
using spirv::Id;

std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("expected {}, but found '{}'", form, text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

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

// The validator may be older than the module's compiler, so what it cannot know is kept from it.
void validate(const spirv::Module& module, const shader::Spirv& words, const std::string& path) {
  Workload scratch;
  scratch.addShader(words);
  std::string unknown;
  for (const Requirement& requirement : scratch.requirements) {
    if (requirement.anyOf.empty()) unknown += (unknown.empty() ? "" : ", ") + requirement.reason;
  }
  if (!unknown.empty()) throw Unsupported(unknown + ", which Vulkan 1.3 does not define");
  spirv::Editor editor(module);
  for (spirv::Instruction& in : editor.preamble) {
    if (in.op == spv::OpSource && !in.operands.empty()) in.operands[0] = spv::SourceLanguageUnknown;
  }
  if (const auto violation = shader::findViolation(editor.finish())) {
    throw InputError(fmt::format("{}: not valid SPIR-V for Vulkan: {}", path, *violation));
  }
}

void lowerComputeShader(Lowering& lowering) {
  const spirv::Reflection& shader = lowering.shader;
  const std::array<uint32_t, 3> local = shader.workgroupSize();
  std::array<uint32_t, 3> groups = {1, 1, 1};
  if (!lowering.options.groups.empty()) {
    std::ranges::copy(parseIntegers(lowering.options.groups, ',', 3, "--groups X[,Y[,Z]]"), groups.begin());
  } else if (shader.reads(spv::BuiltInGlobalInvocationId) || shader.reads(spv::BuiltInWorkgroupId)) {
    // Workgroups that cannot tell each other apart would only race.
    groups = local[1] > 1 ? std::array{2u, 2u, 1u} : std::array{4u, 1u, 1u};
  }
  double invocations = 1;
  for (size_t i = 0; i < 3; ++i) invocations *= static_cast<double>(local[i]) * groups[i];
  lowering.invocations = static_cast<uint64_t>(std::min<double>(invocations, kMaxResourceBytes));
  lowering.pipeline.workgroupSize = local;
  lowering.pipeline.sharedBytes = shader.sharedBytes();
  bindResources(lowering);
  lowering.workload.commands.push_back({Dispatch{0, groups}});
}

std::string stageOf(spv::ExecutionModel model) {
  if (model <= spv::ExecutionModelGLCompute) return std::string(shader::stageName(static_cast<shader::Stage>(model)));
  return model >= spv::ExecutionModelRayGenerationKHR && model <= spv::ExecutionModelCallableKHR ? "ray tracing"
                                                                                                 : "mesh and task";
}

}  // namespace

Lowering::Lowering(const spirv::Module& module, const spirv::EntryPoint& entry, const Options& given)
    : shader(module, entry), integers(shader), options(given), editor(module) {
  for (const std::string& assignment : options.buffers) {
    constexpr std::string_view kForm = "--buffer [SET.]BINDING=VALUES";
    const auto [key, values] = splitAssignment(assignment, kForm);
    const std::vector<uint32_t> place = parseIntegers(key, '.', 2, kForm);
    bufferValues[{place.size() == 2 ? place[0] : 0, place.back()}] = Values::parse(values);
  }
  for (const std::string& assignment : options.inputs) {
    constexpr std::string_view kForm = "--input LOCATION=VALUES";
    const auto [key, values] = splitAssignment(assignment, kForm);
    inputValues[parseIntegers(key, ',', 1, kForm)[0]] = Values::parse(values);
  }
  // With several entry points, an option may be meant for another of them.
  const auto declares = [&](auto matches) { return std::ranges::any_of(module.all(spv::OpVariable), matches); };
  for (const auto& [slot, values] : bufferValues) {
    const Slot wanted = slot;
    if (!declares([&](auto* in) {
          return module.decoration(in->result, spv::DecorationBinding) && shader.slot(in->result) == wanted;
        })) {
      throw InputError(fmt::format("the shader has nothing at set {} binding {}", slot.first, slot.second));
    }
  }
  if (!options.push.empty() && !declares([](auto* in) { return (*in)[0] == spv::StorageClassPushConstant; })) {
    throw InputError("the shader has no push constants");
  }
  if (options.size.empty()) return;
  const std::vector<uint32_t> size = parseIntegers(options.size, 'x', 2, "--size WxH");
  width = size[0];
  height = size.back();
  if (std::min(width, height) == 0 || std::max(width, height) > 16384)
    throw InputError("--size takes 1 to 16384 pixels a side");
}

size_t Lowering::add(Resource resource, std::span<const Part> parts, const Values& values, IntegerRange range) {
  fill(resource.data, parts, values, Random(uint64_t{options.seed} << 32 | workload.resources.size()), range);
  return workload.addResource(std::move(resource));
}

size_t Lowering::addImage(const std::string& name, const ElementType& type, const ImageShape& shape) {
  Resource image{name, type, shape};
  if (image.imageBytes() > kMaxResourceBytes) throw InputError(fmt::format("{} would be larger than 2 GiB", name));
  image.data.resize(image.imageBytes());
  return workload.addResource(std::move(image));
}

Slot Lowering::freeSlot() const {
  std::set<Slot> taken;
  for (const spirv::Instruction* variable : shader.module.all(spv::OpVariable))
    taken.insert(shader.slot(variable->result));
  Slot slot;
  while (taken.contains(slot) || pipeline.bindings.contains(slot)) ++slot.second;
  return slot;
}

Field Lowering::fieldOf(Id scalarType) const { return bare::fieldOf(shader.module.definition(scalarType)); }

ElementType Lowering::texelTypeOf(Id scalarType) const {
  const Numeric numeric = fieldOf(scalarType).numeric;
  return *formatType(numeric == Numeric::Float  ? "R32G32B32A32_SFLOAT"
                     : numeric == Numeric::Sint ? "R32G32B32A32_SINT"
                                                : "R32G32B32A32_UINT");
}

std::string Lowering::nameOf(Id variable) const {
  std::string name = shader.module.name(variable);
  if (name.empty()) name = shader.module.name(shader.types.valueType(variable));
  if (name.empty() && shader.builtIn(variable) == spv::BuiltInPosition) name = "position";
  return name.empty() ? fmt::format("%{}", variable) : name;
}

bool Lowering::writesDescriptors() const {
  return std::ranges::any_of(shader.descriptorVariables(), [&](Id variable) { return shader.isWritten(variable); });
}

BareShader::BareShader(const shader::Source& source, Options options)
    : source_(source), options_(std::move(options)), words_(shader::compile(source)) {
  try {
    const spirv::Module module(words_);
    validate(module, words_, source.path);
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
  lowering.pipeline.stages.push_back({shaderIndex, static_cast<shader::Stage>(entry.model), entry.name});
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
