#include "tools/vk/bound_pipeline.h"

namespace lanewise::vk {
namespace {

using namespace workload;

std::vector<VkDescriptorSetLayout> makeSetLayouts(Device& device, const Pipeline& pipeline, VkShaderStageFlags stages) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const auto& [slot, binding] : pipeline.bindings) {
    sets.resize(slot.first + 1);
    const bool fragmentOnly = binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    sets.back().push_back({slot.second, binding.type, countOf(binding.descriptors),
                           fragmentOnly ? VkShaderStageFlags{VK_SHADER_STAGE_FRAGMENT_BIT} : stages});
  }
  std::vector<VkDescriptorSetLayout> layouts;
  layouts.reserve(sets.size());
  for (const auto& bindings : sets) {
    layouts.push_back(device.make(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, countOf(bindings), bindings.data()},
        "vkCreateDescriptorSetLayout"));
  }
  return layouts;
}

std::vector<VkDescriptorSet> allocateSets(Device& device, const Pipeline& pipeline,
                                          std::span<const VkDescriptorSetLayout> layouts) {
  if (layouts.empty()) return {};
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(pipeline.bindings.size());
  for (const auto& [slot, binding] : pipeline.bindings) sizes.push_back({binding.type, countOf(binding.descriptors)});
  const VkDescriptorPool pool = device.make(
      vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, countOf(layouts), countOf(sizes), sizes.data()},
      "vkCreateDescriptorPool");
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                         countOf(layouts), layouts.data()};
  std::vector<VkDescriptorSet> sets(layouts.size());
  check(vkAllocateDescriptorSets(device.handle(), &info, sets.data()), "vkAllocateDescriptorSets");
  return sets;
}

void writeDescriptor(Context& context, VkWriteDescriptorSet write, const Descriptor& descriptor,
                     const Layouts& layouts) {
  VkDescriptorImageInfo image{};
  VkDescriptorBufferInfo buffer{};
  VkBufferView texels = VK_NULL_HANDLE;
  if (descriptor.sampler) image.sampler = context.samplers[*descriptor.sampler];
  if (descriptor.resource) {
    Storage& storage = context.storage[*descriptor.resource];
    const Usage usage = usageOf(write.descriptorType);
    if (usage.image) {
      image.imageView = storage.makeShaderView(descriptor.baseLevel, usage.image != VK_IMAGE_USAGE_SAMPLED_BIT);
      image.imageLayout = layouts.at(*descriptor.resource);
    } else if (usage.bufferFeatures) {
      texels = storage.makeTexelView();
    } else {
      // A dynamic offset moves the whole range, which must still end inside the buffer.
      const uint64_t rest = storage.hostBytes().size() - descriptor.offset - descriptor.dynamicOffset;
      buffer = {storage.buffer(), descriptor.offset, std::min(descriptor.range, rest)};
    }
  }
  write.pImageInfo = &image;
  write.pBufferInfo = &buffer;
  write.pTexelBufferView = &texels;
  vkUpdateDescriptorSets(context.device.handle(), 1, &write, 0, nullptr);
}

}  // namespace

DescriptorSets makeDescriptorSets(Context& context, const Pipeline& pipeline, const Layouts& layouts) {
  DescriptorSets result;
  for (const ShaderStage& stage : pipeline.stages) result.stages |= 1u << int(stage.stage);
  if (pipeline.pushConstants) {
    result.pushConstantBytes = (countOf(context.workload.resources[*pipeline.pushConstants].data) + 3) / 4 * 4;
  }
  const std::vector<VkDescriptorSetLayout> setLayouts = makeSetLayouts(context.device, pipeline, result.stages);
  const VkPushConstantRange range{result.stages, 0, result.pushConstantBytes};
  result.layout = context.device.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, countOf(setLayouts),
                                       setLayouts.data(), range.size > 0 ? 1u : 0u, &range},
                                      "vkCreatePipelineLayout");
  result.sets = allocateSets(context.device, pipeline, setLayouts);
  for (const auto& [slot, binding] : pipeline.bindings) {
    VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, result.sets[slot.first], slot.second, 0, 1, binding.type};
    for (const Descriptor& descriptor : binding.descriptors) {
      writeDescriptor(context, write, descriptor, layouts);
      ++write.dstArrayElement;
      if (binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          binding.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
        result.dynamicOffsets.push_back(descriptor.dynamicOffset);
      }
    }
  }
  return result;
}

}  // namespace lanewise::vk
