#include "command/vk/stages.h"

namespace lanewise::vk {
namespace {

using namespace workload;

void nameModule(const Device& device, VkShaderModule module, const std::string& name) {
  const auto setName = device.extension<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT");
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                           VK_OBJECT_TYPE_SHADER_MODULE, reinterpret_cast<uint64_t>(module),
                                           name.c_str()};
  if (setName != nullptr && !name.empty()) setName(device.handle(), &info);
}

}  // namespace

Stages::Stages(Context& context, const Pipeline& pipeline) {
  for (const ShaderStage& stage : pipeline.stages) add(context, stage);
}

void Stages::add(Context& context, const ShaderStage& stage) {
  Extras& extras = extras_.emplace_back();
  for (const auto& [id, value] : stage.specialization) {
    extras.entries.push_back({id, countOf(extras.values) * 4, 4});
    extras.values.push_back(value);
  }
  extras.specialization = {countOf(extras.entries), extras.entries.data(), extras.values.size() * 4,
                           extras.values.data()};
  const auto& sizes = context.device.features().subgroupSizes;
  extras.subgroup = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
                     stage.subgroupSize == ShaderStage::kSmallestSubgroup  ? sizes.minSubgroupSize
                     : stage.subgroupSize == ShaderStage::kLargestSubgroup ? sizes.maxSubgroupSize
                                                                           : stage.subgroupSize};
  const shader::Spirv& words = context.workload.shaders[stage.shader].words;
  const VkShaderModule module =
      context.device.make(vkCreateShaderModule, vkDestroyShaderModule,
                          {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * 4, words.data()},
                          "vkCreateShaderModule");
  nameModule(context.device, module, context.workload.shaders[stage.shader].name);
  infos.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   stage.subgroupSize != 0 ? &extras.subgroup : nullptr, stage.subgroupFlags, stage.bit(), module,
                   stage.entryPoint.c_str(), extras.entries.empty() ? nullptr : &extras.specialization});
}

}  // namespace lanewise::vk
