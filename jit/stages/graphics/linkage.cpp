#include "jit/stages/graphics/linkage.h"

#include <fmt/core.h>

#include "jit/abi/primitive_stages.h"
#include "jit/ir/error.h"
#include "jit/stages/graphics/mesh.h"

namespace lanewise::stages {

using namespace ir;

namespace {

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
    FeedbackLayout::Copy* last = layout.copies.empty() ? nullptr : &layout.copies.back();
    if (last && last->source + last->bytes == records.offsetOf(slot) && last->target + last->bytes == offset) {
      last->bytes += 4;
    } else {
      layout.copies.push_back({records.offsetOf(slot), offset, 4});
    }
  }
  return layout;
}

}  // namespace

Linkage::Linkage(const PerStage<const Shader*>& shaders) {
  const Shader* control = shaders[Stage::TessellationControl];
  const Shader* evaluation = shaders[Stage::TessellationEvaluation];
  const Shader* emitter = shaders[Stage::Geometry];
  fragment = ShaderUsage(*shaders[Stage::Fragment]);
  if (shaders[Stage::Mesh]) {
    if (shaders[Stage::Vertex] || control || evaluation || emitter)
      throw InputError("a graphics pipeline with a mesh shader takes no vertex, tessellation or geometry shader");
    mesh = linkMesh(shaders[Stage::Task], *shaders[Stage::Mesh], fragment.inputs);
    carried = fragment.inputs & ~mesh->primitive.carried;
    return;
  }
  if (shaders[Stage::Task]) throw InputError("a graphics pipeline with a task shader needs a mesh shader");
  if (!shaders[Stage::Vertex]) throw InputError("a graphics pipeline needs a vertex shader or a mesh shader");
  if (!control != !evaluation) throw InputError("a graphics pipeline takes both tessellation shaders, or neither");
  vertex = ShaderUsage(*shaders[Stage::Vertex]);
  if (control) tessellation = linkTessellation(*control, *evaluation);
  if (emitter) geometry = linkGeometry(*emitter);

  const auto& captures = (emitter ? emitter : evaluation ? evaluation : shaders[Stage::Vertex])->captures;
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
