#include "runtime/vulkan/pipelines/shader_programs.h"

#include "jit/ir/error.h"
#include "runtime/vulkan/pipelines/shader_object.h"

namespace lanewise::vulkan {

compiler::GraphicsProgram& ShaderPrograms::programOf(const BoundShaders& shaders) {
  const std::lock_guard lock(mutex_);
  if (const auto known = programs_.find(shaders); known != programs_.end()) return known->second;
  const Shader* first = shaders[shaders[ir::Stage::Mesh] != nullptr ? ir::Stage::Mesh : ir::Stage::Vertex];
  if (first == nullptr)
    throw ir::InputError("a draw has neither a graphics pipeline nor a vertex shader or a mesh shader");
  std::vector<compiler::SharedStage> stages;
  for (const Shader* shader : shaders) {
    if (shader == nullptr) continue;
    stages.push_back(shader->stage);
    uses_.emplace(shader, shaders);
  }
  return programs_.try_emplace(shaders, stages, ShaderReader(first->device, nullptr, 0).options()).first->second;
}

void ShaderPrograms::forget(const Shader& shader) noexcept {
  const std::lock_guard lock(mutex_);
  const auto firstUse = [&] { return uses_.lower_bound({&shader, {}}); };
  for (auto use = firstUse(); use != uses_.end() && use->first == &shader; use = firstUse()) {
    const BoundShaders shaders = use->second;
    programs_.erase(shaders);
    for (const Shader* member : shaders) uses_.erase({member, shaders});
  }
}

}  // namespace lanewise::vulkan
