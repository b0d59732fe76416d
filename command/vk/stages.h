// The create infos of a pipeline's stages, and what they point to.
#pragma once

#include <deque>

#include "command/vk/context.h"

namespace lanewise::vk {

class Stages {
 public:
  Stages(Context& context, const workload::Pipeline& pipeline);
  Stages(const Stages&) = delete;

  std::vector<VkPipelineShaderStageCreateInfo> infos;

 private:
  struct Extras {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    VkSpecializationInfo specialization;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup;
  };

  void add(Context& context, const workload::ShaderStage& stage);

  std::deque<Extras> extras_;
};

}  // namespace lanewise::vk
