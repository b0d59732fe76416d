#include "jit/compiler/alone.h"

#include <deque>
#include <utility>

#include "jit/compiler/ray_stage.h"
#include "jit/compiler/stage.h"
#include "jit/ir/builder.h"
#include "jit/stages/graphics/mesh.h"

namespace lanewise::compiler {
namespace {

using ir::Stage;

constexpr uint32_t kFourFloats = 109;  ///< VK_FORMAT_R32G32B32A32_SFLOAT

ir::Shader emptyShader(Stage stage) {
  ir::Shader shader{.function = ir::Function(), .stage = stage};
  ir::Builder(shader.function).finish();
  return shader;
}

/// As if a fragment shader read every output.
stages::Linkage linkMeshAlone(const ir::Shader& shader) {
  const stages::Varyings outputs = stages::ShaderUsage(shader).outputs;
  const stages::Varyings locations = ~stages::Varyings() >> (ir::kVaryingCount - ir::kSlotCount);
  stages::Linkage linkage;
  linkage.mesh = shader.stage == Stage::Task
                     ? stages::linkMesh(&shader, emptyShader(Stage::Mesh), {})
                     : stages::linkMesh(nullptr, shader, (outputs & locations) | outputs >> ir::kFirstPatchSlot);
  return linkage;
}

stages::Linkage linkAlone(const ir::Shader& shader) {
  if (hasWorkgroups(shader.stage)) return linkMeshAlone(shader);
  const bool tessellates = shader.stage == Stage::TessellationControl || shader.stage == Stage::TessellationEvaluation;
  std::deque<ir::Shader> empty;
  ir::PerStage<const ir::Shader*> shaders{};
  for (const Stage stage :
       {Stage::Vertex, Stage::Fragment, Stage::TessellationControl, Stage::TessellationEvaluation}) {
    if (!tessellates && stage != Stage::Vertex && stage != Stage::Fragment) continue;
    ir::Shader& neighbour = empty.emplace_back(emptyShader(stage));
    if (shader.tessellation.domain == ir::Domain::Unstated) neighbour.tessellation.domain = ir::Domain::Triangles;
    if (shader.outputVertices == 0) neighbour.outputVertices = 3;
    shaders[stage] = &neighbour;
  }
  shaders[shader.stage] = &shader;
  stages::Linkage linkage(shaders);
  const stages::Varyings outputs = stages::ShaderUsage(shader).outputs;
  for (uint32_t slot = 0; slot < outputs.size(); ++slot) {
    if (!outputs[slot]) continue;
    if (shader.stage == Stage::TessellationControl) {
      (ir::isPatchSlot(slot) ? linkage.tessellation->patch.own : linkage.tessellation->patch.vertex).carried.set(slot);
    } else if (shader.stage != Stage::Fragment && slot < ir::kPositionSlot) {
      linkage.carried.set(slot);
    }
  }
  return linkage;
}

stages::VertexKey plainAttributes(const stages::ShaderUsage& usage) {
  stages::VertexKey key;
  for (uint32_t location = 0, offset = 0; location < key.attributes.size(); ++location) {
    if (usage.usesInputAt(location)) key.attributes[location] = {kFourFloats, 0, std::exchange(offset, offset + 16)};
  }
  return key;
}

stages::FragmentKey plainAttachments(const stages::ShaderUsage& usage) {
  stages::FragmentKey key;
  for (uint32_t location = 0, word = 0; location < key.colors.size(); ++location) {
    if (usage.usesOutputAt(location))
      key.colors[location] = {kFourFloats, std::exchange(word, word + 4), location, {.writeMask = 15}};
  }
  return key;
}

}  // namespace

void compileAlone(const frontend::Source& source, const abi::Layout& layout, const Options& options) {
  ir::Shader shader = readShader(source, options);
  if (shader.stage == Stage::Compute) return void(compileCompute(shader, layout, options, nullptr));
  if (isRayStage(shader.stage)) return compileEverySite(shader, layout, options);
  CompiledStage stage(std::move(shader), layout, options);
  CompiledStage::Key key{stage.share(linkAlone(stage.shader()))};
  if (stage.shader().stage == Stage::Vertex) key.state = plainAttributes(key.linkage->vertex);
  if (stage.shader().stage == Stage::Fragment) key.state = plainAttachments(key.linkage->fragment);
  stage.kernel(key).get();
}

}  // namespace lanewise::compiler
