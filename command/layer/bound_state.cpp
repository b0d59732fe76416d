#include "command/layer/bound_state.h"

namespace lanewise::layer {
namespace {

using namespace calls;

constexpr VkShaderStageFlags kGraphicsStages =
    VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
constexpr VkShaderStageFlags kRayStages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                                          VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                                          VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;

VkShaderStageFlags stagesOf(VkPipelineBindPoint point) {
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) return kGraphicsStages;
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) return kRayStages;
  return point == VK_PIPELINE_BIND_POINT_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT : 0;
}

void addStages(BoundState::Point& point, const Object* owner) {
  if (owner == nullptr) return;
  for (const auto& shader : owner->shaders) point.stages.insert({shader->stage, {shader, owner}});
}

}  // namespace

std::vector<BoundState::Point*> BoundState::pointsOf(VkShaderStageFlags stages) {
  std::vector<Point*> points;
  if ((stages & kGraphicsStages) != 0) points.push_back(&graphics);
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) points.push_back(&compute);
  if ((stages & kRayStages) != 0) points.push_back(&rays);
  for (Point* point : points) point->hasChanged = true;
  return points;
}

void BoundState::apply(const Held& command) {
  if (const auto* bind = command.as<CmdBindPipeline>()) {
    for (Point* point : pointsOf(stagesOf(bind->pipelineBindPoint))) {
      point->stages.clear();
      addStages(*point, command.objectOf(bind->pipeline));
    }
  }
  if (const auto* bind = command.as<CmdBindShadersEXT>()) bindShaders(command, *bind);
  if (const auto* bind = command.as<CmdBindDescriptorSets>()) {
    bindSets(command, {{},
                       nullptr,
                       stagesOf(bind->pipelineBindPoint),
                       bind->layout,
                       bind->firstSet,
                       bind->descriptorSetCount,
                       bind->pDescriptorSets,
                       bind->dynamicOffsetCount,
                       bind->pDynamicOffsets});
  }
  if (const auto* bind = command.as<CmdBindDescriptorSets2>()) bindSets(command, *bind->pBindDescriptorSetsInfo);
  if (const auto* given = command.as<CmdPushDescriptorSet>()) {
    push(command, {{},
                   nullptr,
                   stagesOf(given->pipelineBindPoint),
                   given->layout,
                   given->set,
                   given->descriptorWriteCount,
                   given->pDescriptorWrites});
  }
  if (const auto* given = command.as<CmdPushDescriptorSet2>()) push(command, *given->pPushDescriptorSetInfo);
  if (command.as<CmdBindDescriptorBuffersEXT>() || command.as<CmdBindResourceHeapEXT>()) {
    for (Point* point : pointsOf(VK_SHADER_STAGE_ALL)) point->sets.clear();
  }
}

void BoundState::bindShaders(const Held& command, const CmdBindShadersEXT& bind) {
  for (uint32_t i = 0; i < bind.stageCount; ++i) {
    for (Point* point : pointsOf(bind.pStages[i])) {
      point->stages.erase(bind.pStages[i]);
      if (bind.pShaders != nullptr) addStages(*point, command.objectOf(bind.pShaders[i]));
    }
  }
}

void BoundState::bindSets(const Held& command, const VkBindDescriptorSetsInfo& bind) {
  for (Point* point : pointsOf(bind.stageFlags)) {
    uint32_t offsetsTaken = 0;
    for (uint32_t i = 0; i < bind.descriptorSetCount; ++i) {
      Set& set = point->sets[bind.firstSet + i] = {command.objectOf(bind.pDescriptorSets[i])};
      if (set.bound == nullptr || offsetsTaken == bind.dynamicOffsetCount) continue;
      for (const Slot slot : dynamicSlotsOf(layoutOfSet(*set.bound)))
        set.dynamicOffsets[slot] = bind.pDynamicOffsets[offsetsTaken++];
    }
  }
}

void BoundState::push(const Held& command, const VkPushDescriptorSetInfo& push) {
  const Object* layout = command.objectOf(push.layout);
  for (Point* point : pointsOf(layout != nullptr ? push.stageFlags : 0)) {
    Set& set = point->sets[push.set];
    if (set.bound != nullptr) set = {};
    for (const VkWriteDescriptorSet& write : std::span(push.pDescriptorWrites, push.descriptorWriteCount))
      set.pushed.write(objects_, layoutOfSet(*layout, push.set), write);
  }
}

}  // namespace lanewise::layer
