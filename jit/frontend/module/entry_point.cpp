#include "jit/frontend/module/entry_point.h"

#include <fmt/core.h>

#include "jit/abi/mesh.h"
#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

struct StageName {
  spv::ExecutionModel model;
  ir::Stage stage;
  std::string_view name;
};
constexpr StageName kStages[] = {
    {spv::ExecutionModel::Vertex, ir::Stage::Vertex, "vertex"},
    {spv::ExecutionModel::TessellationControl, ir::Stage::TessellationControl, "tessellation control"},
    {spv::ExecutionModel::TessellationEvaluation, ir::Stage::TessellationEvaluation, "tessellation evaluation"},
    {spv::ExecutionModel::Geometry, ir::Stage::Geometry, "geometry"},
    {spv::ExecutionModel::Fragment, ir::Stage::Fragment, "fragment"},
    {spv::ExecutionModel::TaskEXT, ir::Stage::Task, "task"},
    {spv::ExecutionModel::MeshEXT, ir::Stage::Mesh, "mesh"},
    {spv::ExecutionModel::GLCompute, ir::Stage::Compute, "compute"},
    {spv::ExecutionModel::RayGenerationKHR, ir::Stage::RayGeneration, "ray generation"},
    {spv::ExecutionModel::IntersectionKHR, ir::Stage::Intersection, "intersection"},
    {spv::ExecutionModel::AnyHitKHR, ir::Stage::AnyHit, "any-hit"},
    {spv::ExecutionModel::ClosestHitKHR, ir::Stage::ClosestHit, "closest-hit"},
    {spv::ExecutionModel::MissKHR, ir::Stage::Miss, "miss"},
    {spv::ExecutionModel::CallableKHR, ir::Stage::Callable, "callable"}};
static_assert(std::size(kStages) == ir::kStageCount);

std::string_view nameOf(ir::Stage stage) { return std::ranges::find(kStages, stage, &StageName::stage)->name; }

EntryPoint readEntryPoint(const Instruction& instruction) {
  const std::string_view name = instruction.string(2);
  const StageName* known = std::ranges::find(kStages, instruction.as<spv::ExecutionModel>(0), &StageName::model);
  return {&instruction, known != std::end(kStages) ? std::optional(known->stage) : std::nullopt, instruction.word(1),
          name, instruction.from(3 + name.size() / 4)};
}

std::string describe(std::optional<ir::Stage> stage, std::string_view name) {
  std::string text = stage ? fmt::format("{} entry point", nameOf(*stage)) : "entry point";
  return name.empty() ? text : fmt::format("{} \"{}\"", text, name);
}

/// The modes of the stages that work on whole primitives.
void applyPrimitiveMode(ir::Shader& shader, const Instruction& mode) {
  ir::TessellationModes& tessellation = shader.tessellation;
  using enum spv::ExecutionMode;
  switch (mode.as<spv::ExecutionMode>(1)) {
    case Xfb: shader.usesFeedback = true; break;
    case Invocations: shader.invocations = std::max(mode.word(2), 1U); break;
    case OutputVertices: shader.outputVertices = mode.word(2); break;
    case OutputPrimitivesEXT: shader.outputPrimitives = mode.word(2); break;
    case OutputLinesEXT:
    case OutputLineStrip: shader.outputCorners = 2; break;
    case OutputTrianglesEXT:
    case OutputTriangleStrip: shader.outputCorners = 3; break;
    case Triangles: tessellation.domain = ir::Domain::Triangles; break;
    case Quads: tessellation.domain = ir::Domain::Quads; break;
    case Isolines: tessellation.domain = ir::Domain::Isolines; break;
    case SpacingEqual: tessellation.spacing = ir::Spacing::Equal; break;
    case SpacingFractionalEven: tessellation.spacing = ir::Spacing::FractionalEven; break;
    case SpacingFractionalOdd: tessellation.spacing = ir::Spacing::FractionalOdd; break;
    case VertexOrderCw: tessellation.winding = ir::Winding::Clockwise; break;
    case VertexOrderCcw: tessellation.winding = ir::Winding::CounterClockwise; break;
    case PointMode: tessellation.pointMode = true; break;
    default: break;  // The others ask for what always holds, or permit what is never done.
  }
}

void applyMode(Context& context, const Instruction& mode) {
  ir::Shader& shader = context.shader;
  using enum spv::ExecutionMode;
  switch (mode.as<spv::ExecutionMode>(1)) {
    case LocalSize: shader.workgroupSize = {mode.word(2), mode.word(3), mode.word(4)}; break;
    case LocalSizeId:
      for (size_t axis = 0; axis < 3; ++axis) shader.workgroupSize[axis] = context.constant(mode.word(2 + axis));
      break;
    case FPFastMathDefault:
      context.fastMath[context.types[mode.word(2)].component] = context.constant(mode.word(3));
      break;
    case EarlyFragmentTests: shader.earlyFragmentTests = true; break;
    case PostDepthCoverage: shader.postDepthCoverage = true; break;
    case DepthGreater: shader.depthLayout = ir::DepthLayout::Greater; break;
    case DepthLess: shader.depthLayout = ir::DepthLayout::Less; break;
    case DepthUnchanged: shader.depthLayout = ir::DepthLayout::Unchanged; break;
    // Samples are always shaded in turn.
    case PixelInterlockOrderedEXT:
    case PixelInterlockUnorderedEXT: shader.interlocks = true; break;
    case DerivativeGroupLinearKHR: shader.derivativeGroup = ir::DerivativeGroup::Linear; break;
    case DerivativeGroupQuadsKHR: shader.derivativeGroup = ir::DerivativeGroup::Quads; break;
    case DenormFlushToZero: unsupported("the execution mode DenormFlushToZero");
    case RoundingModeRTZ: unsupported("the execution mode RoundingModeRTZ");
    default: applyPrimitiveMode(shader, mode);
  }
}

void settleWorkgroupSize(Context& context) {
  std::array<uint32_t, 3>& size = context.shader.workgroupSize;
  const Id builtIn = context.module.workgroupSize();
  if (builtIn != 0 && context.module.definition(builtIn).opcode != spv::Op::OpVariable) {
    for (size_t axis = 0; axis < 3; ++axis) size[axis] = context.object(builtIn).scalars.at(axis)->imm;
  }
  uint64_t invocations = 1;
  for (const uint32_t extent : size) {
    invocations *= extent;
    require(invocations != 0, "its workgroup is empty");
    checkLimit(invocations, kMaxInvocations, "the number of invocations in a workgroup");
  }
  const ir::DerivativeGroup group = context.shader.derivativeGroup;
  require(group != ir::DerivativeGroup::Linear || invocations % 4 == 0, "its workgroup is not made of whole quads");
  require(group != ir::DerivativeGroup::Quads || (size[0] | size[1]) % 2 == 0,
          "its workgroup is not made of whole quads");
}

}  // namespace

EntryPoint findEntryPoint(const Module& module, const Source& source) {
  std::string others;
  for (const Instruction* instruction : module.entryPoints()) {
    const EntryPoint entry = within(*instruction, [&] { return readEntryPoint(*instruction); });
    const bool isNamed = source.entryPoint.empty() || entry.name == source.entryPoint;
    if (isNamed && (!source.stage || entry.stage == source.stage)) return entry;
    others += fmt::format("{} the {}", others.empty() ? "; it has" : ",", describe(entry.stage, entry.name));
  }
  throw ir::InputError(fmt::format("the module has no {}{}", describe(source.stage, source.entryPoint), others));
}

std::string describeShader(const Module& module, const EntryPoint& entry, const Source& source) {
  std::string text = entry.stage ? fmt::format("{} shader", nameOf(*entry.stage)) : "shader";
  const std::string_view name = source.name.empty() ? module.sourceFile() : source.name;
  text +=
      name.empty() ? fmt::format(" {:08x}", static_cast<uint32_t>(module.fingerprint())) : fmt::format(" \"{}\"", name);
  return entry.name == "main" ? text : fmt::format("{} (entry point \"{}\")", text, entry.name);
}

void readExecutionModes(Context& context, const EntryPoint& entry) {
  if (!entry.stage) unsupported(fmt::format("the stage of the {}", describe(entry.stage, entry.name)));
  context.shader.stage = *entry.stage;
  context.shader.name = entry.name;
  for (const Instruction* mode : context.module.executionModes()) {
    within(*mode, [&] {
      if (mode->word(0) == entry.function) applyMode(context, *mode);
    });
  }
  if (hasWorkgroups(*entry.stage)) settleWorkgroupSize(context);
  if (entry.stage != ir::Stage::Mesh) return;
  checkLimit(context.shader.outputVertices, abi::kMaxMeshVertices, "the number of a mesh's vertices");
  checkLimit(context.shader.outputPrimitives, abi::kMaxMeshPrimitives, "the number of a mesh's primitives");
}

}  // namespace lanewise::frontend
