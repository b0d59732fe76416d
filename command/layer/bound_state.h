// Follows the commands that bind shaders and descriptor sets.
#pragma once

#include <memory>

#include "command/layer/objects.h"

namespace lanewise::layer {

class BoundState {
 public:
  struct Stage {
    std::shared_ptr<Shader> shader;
    const Object* owner;  // The pipeline or the shader object.
  };
  struct Set {
    const DescriptorSet& contents() const { return bound != nullptr ? bound->descriptors : pushed; }

    const Object* bound = nullptr;
    DescriptorSet pushed;
    std::map<Slot, uint32_t> dynamicOffsets;
  };
  struct Point {
    std::multimap<VkShaderStageFlagBits, Stage> stages;
    std::map<uint32_t, Set> sets;
    bool hasChanged = false;
  };

  explicit BoundState(const Objects& objects) : objects_(objects) {}

  void apply(const Held& command);

  Point graphics, compute, rays;

 private:
  std::vector<Point*> pointsOf(VkShaderStageFlags stages);
  void bindShaders(const Held& command, const calls::CmdBindShadersEXT& bind);
  void bindSets(const Held& command, const VkBindDescriptorSetsInfo& bind);
  void push(const Held& command, const VkPushDescriptorSetInfo& push);

  const Objects& objects_;
};

}  // namespace lanewise::layer
