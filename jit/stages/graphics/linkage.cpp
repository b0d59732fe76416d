#include "jit/stages/graphics/linkage.h"

#include <fmt/core.h>

#include "jit/abi/primitive_stages.h"
#include "jit/ir/error.h"

namespace lanewise::stages {

using namespace ir;

namespace {

bool hasLocation(const Varyings& varyings, uint32_t location) {
  return (varyings >> location * 4 & Varyings(15)).any();
}

void checkCount(uint32_t count, uint32_t least, uint32_t most, const char* what) {
  if (count < least || count > most)
    throw InputError(fmt::format("{} is {}, and must be from {} to {}", what, count, least, most));
}

template <typename Mode>
Mode statedIn(Mode first, Mode second) {
  return first != Mode{} ? first : second;
}

TessellationLinkage linkTessellation(const Shader& control, const Shader& evaluation) {
  TessellationLinkage linked{ShaderUsage(control), ShaderUsage(evaluation)};
  const TessellationModes& first = control.tessellation;
  const TessellationModes& second = evaluation.tessellation;
  linked.modes = {statedIn(first.domain, second.domain), statedIn(first.spacing, second.spacing),
                  statedIn(first.winding, second.winding), first.pointMode || second.pointMode};
  if (linked.modes.domain == Domain::Unstated) {
    throw InputError("neither tessellation shader says whether the domain is Triangles, Quads or Isolines");
  }
  linked.inputs.carried = linked.control.inputs;

  PatchLayout& patch = linked.patch;
  patch.vertexCount = statedIn(control.outputVertices, evaluation.outputVertices);
  checkCount(patch.vertexCount, 1, abi::kMaxPatchVertices, "the number of a patch's output vertices");
  const Varyings read = linked.evaluation.inputs | linked.control.outputsRead;
  for (uint32_t slot = 0; slot < kVaryingCount; ++slot) {
    const bool isLevel = isPatchSlot(slot) && slot < kFirstPatchSlot;
    (isPatchSlot(slot) ? patch.own : patch.vertex).carried[slot] = read[slot] || isLevel;
  }
  return linked;
}

GeometryLinkage linkGeometry(const Shader& shader) {
  checkCount(shader.invocations, 1, abi::kMaxGeometryInvocations, "the number of a geometry shader's invocations");
  checkCount(shader.outputVertices, 0, abi::kMaxGeometryVertices, "the number of a geometry shader's output vertices");
  const ShaderUsage usage(shader);
  return {usage, {usage.inputs}, shader.invocations, shader.outputVertices, shader.outputCorners};
}

FeedbackLayout feedbackOf(const Capture& capture, const RecordLayout& records) {
  FeedbackLayout layout{capture.stream, capture.stride};
  for (const auto [slot, offset] : capture.words) {
    if (uint64_t{offset} + 4 > capture.stride) throw InputError("a captured output lies beyond its buffer's XfbStride");
    FeedbackLayout::Run* last = layout.runs.empty() ? nullptr : &layout.runs.back();
    if (last && last->source + last->bytes == records.offsetOf(slot) && last->target + last->bytes == offset) {
      last->bytes += 4;
    } else {
      layout.runs.push_back({records.offsetOf(slot), offset, 4});
    }
  }
  return layout;
}

}  // namespace

bool takesDerivatives(const ImageOp& op) {
  const bool hasLevel = op.countOf(ImageOperand::Lod) + op.countOf(ImageOperand::GradientX) != 0;
  return op.action == ImageAction::QueryLod || (op.action == ImageAction::Sample && !hasLevel);
}

std::optional<uint32_t> varyingOf(BuiltInSlot slot) {
  const bool isDistance = slot.builtIn == BuiltIn::ClipDistance || slot.builtIn == BuiltIn::CullDistance;
  return isDistance && slot.component < abi::kMaxDistances ? slotOf(slot) : std::nullopt;
}

ShaderUsage::ShaderUsage(const Shader& shader)
    : earlyFragmentTests(shader.earlyFragmentTests), runsPerSample(shader.runsPerSample) {
  if (shader.clipDistances + shader.cullDistances > abi::kMaxDistances) {
    throw InputError(fmt::format("the shader has more than {} clip and cull distances", abi::kMaxDistances));
  }
  usesOtherLanes = shader.subgroupSize != 0 && shader.stage != Stage::Fragment;
  forEachInst(shader.function.root(), [&](const Inst* inst) { note(shader.function, *inst); });
  if (writes(BuiltIn::ClipDistance)) clipDistances = shader.clipDistances;
  if (writes(BuiltIn::CullDistance)) cullDistances = shader.cullDistances;
}

bool ShaderUsage::usesInputAt(uint32_t location) const { return hasLocation(inputs, location); }
bool ShaderUsage::usesOutputAt(uint32_t location) const { return hasLocation(outputs, location); }

void ShaderUsage::note(const Function& function, const Inst& inst) {
  const Op op = inst.op;
  usesDescriptors |= namesBinding(op);
  usesPushConstants |= op == Op::PushBase;
  usesOtherLanes |= op == Op::Shuffle || op == Op::Ballot || op == Op::Any;
  hasLoops |= op == Op::Loop;
  discards |= op == Op::Demote;
  if (isAccess(op)) {
    hasSideEffects |= op != Op::Load && inst.access().space == Space::Global;
    usesRawPointers |= inst.access().bounds == Bounds::Raw;
  } else if (op == Op::Image) {
    hasSideEffects |= function.imageOps[inst.imm].writes();
    usesOtherLanes |= takesDerivatives(function.imageOps[inst.imm]);
  } else if (op == Op::Input) {
    const auto input = fromImm<InputSlot>(inst.imm);
    inputs.set(input.slot);
    if (input.interpolation == Interpolation::NoPerspective) inputs.set(kClipWVarying);
    readsCoverage |= input.position == Position::Centroid;
  } else if (op == Op::Output) {
    outputs.set(inst.imm);
  } else if (op == Op::LoadOutput) {
    outputsRead.set(inst.imm);
  } else if (op == Op::BuiltIn) {
    const auto slot = fromImm<BuiltInSlot>(inst.imm);
    if (const auto varying = varyingOf(slot)) inputs.set(*varying);
    readsCoverage |= slot.builtIn == BuiltIn::SampleMask;
  } else if (op == Op::SetBuiltIn) {
    builtInsWritten |= uint64_t{1} << static_cast<uint32_t>(fromImm<BuiltInSlot>(inst.imm).builtIn);
  }
}

Linkage::Linkage(std::span<const Shader* const> shaders) {
  const auto shaderOf = [&](Stage stage) { return shaders[static_cast<size_t>(stage)]; };
  const Shader* control = shaderOf(Stage::TessellationControl);
  const Shader* evaluation = shaderOf(Stage::TessellationEvaluation);
  const Shader* emitter = shaderOf(Stage::Geometry);
  if (!shaderOf(Stage::Vertex)) throw InputError("a graphics pipeline needs a vertex shader");
  if (!control != !evaluation) throw InputError("a graphics pipeline takes both tessellation shaders, or neither");
  vertex = ShaderUsage(*shaderOf(Stage::Vertex));
  if (control) tessellation = linkTessellation(*control, *evaluation);
  if (emitter) geometry = linkGeometry(*emitter);
  fragment = ShaderUsage(*shaderOf(Stage::Fragment));

  const auto& captures = (emitter ? emitter : evaluation ? evaluation : shaderOf(Stage::Vertex))->captures;
  carried = fragment.inputs;
  for (const Capture& capture : captures) {
    for (const Capture::Word& word : capture.words) carried.set(word.slot);
  }
  for (size_t buffer = 0; buffer < captures.size(); ++buffer) feedback[buffer] = feedbackOf(captures[buffer], *this);
}

const RecordLayout& Linkage::recordsOf(Stage stage) const {
  if (stage == Stage::Vertex && tessellation) return tessellation->inputs;
  if (stage != Stage::Geometry && geometry) return geometry->inputs;
  return *this;
}

}  // namespace lanewise::stages
