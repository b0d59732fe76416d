#include "runtime/rays/program.h"

#include <fmt/core.h>

#include "jit/ir/error.h"

namespace lanewise::rays {

using ir::Stage;

void Program::addShader(std::shared_ptr<compiler::CompiledStage> compiled) {
  const ir::Shader& shader = compiled->shader();
  if (!isRayStage(shader.stage))
    throw ir::InputError(fmt::format("a ray-tracing pipeline cannot take the {}", shader.description));
  attributeRows_ = std::max(attributeRows_, shader.frame.attributeRows);
  shaders_.emplace_back(std::move(compiled));
}

void Program::addGroup(Group group) {
  const auto check = [&](uint32_t index, std::string_view role, std::initializer_list<Stage> allowed) {
    if (index == kNoShader || (index < shaders_.size() && std::ranges::count(allowed, shaders_[index].stage()) != 0))
      return;
    throw ir::InputError(
        fmt::format("group {} names stage {} as its {} shader, but that is none", groups_.size(), index, role));
  };
  check(group.general, "general", {Stage::RayGeneration, Stage::Miss, Stage::Callable});
  check(group.closestHit, "closest-hit", {Stage::ClosestHit});
  check(group.anyHit, "any-hit", {Stage::AnyHit});
  check(group.intersection, "intersection", {Stage::Intersection});

  // Names start far from the small numbers that a stray record is likely to hold.
  static std::atomic<uint64_t> nextName = 0x4c57'0000'0000'0001;
  group.name = nextName++;
  append(group);
}

uint32_t Program::addShadersOf(const Program& library) {
  const size_t first = shaders_.size();
  shaders_.insert(shaders_.end(), library.shaders_.begin(), library.shaders_.end());
  attributeRows_ = std::max(attributeRows_, library.attributeRows_);
  return first;
}

void Program::addGroupsOf(const Program& library, uint32_t firstShader) {
  for (Group group : library.groups_) {
    for (uint32_t* index : {&group.general, &group.closestHit, &group.anyHit, &group.intersection}) {
      if (*index != kNoShader) *index += firstShader;
    }
    append(group);
  }
}

void Program::append(const Group& group) {
  groupIndices_.try_emplace(group.name, groups_.size());
  groups_.push_back(group);
}

const Group* Program::findGroup(uint64_t name) const {
  const auto found = groupIndices_.find(name);
  return found != groupIndices_.end() ? &groups_[found->second] : nullptr;
}

}  // namespace lanewise::rays
