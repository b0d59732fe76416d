// A pipeline's layout, its descriptor sets, and the samplers in them.
#include "command/vk/bound_pipeline.h"

namespace lanewise::vk {
namespace {

using namespace workload;

// Every device with mutable descriptors allows these in one binding.
constexpr VkDescriptorType kMutableTypes[] = {
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,  VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

VkDescriptorType typeInLayout(const Binding& binding) {
  return binding.isMutable ? VK_DESCRIPTOR_TYPE_MUTABLE_EXT : binding.type;
}

VkDescriptorSetLayout makeSetLayout(Device& device, std::span<const VkDescriptorSetLayoutBinding> bindings,
                                    bool pushed) {
  VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                       countOf(bindings), bindings.data()};
  if (pushed) info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  std::vector<VkMutableDescriptorTypeListEXT> lists(bindings.size());
  const VkMutableDescriptorTypeCreateInfoEXT mutables{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT,
                                                      nullptr, countOf(lists), lists.data()};
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i].descriptorType != VK_DESCRIPTOR_TYPE_MUTABLE_EXT) continue;
    lists[i] = {countOf(kMutableTypes), kMutableTypes};
    info.pNext = &mutables;
  }
  return device.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, info, "vkCreateDescriptorSetLayout");
}

std::vector<VkDescriptorSetLayout> makeSetLayouts(Device& device, const Pipeline& pipeline, VkShaderStageFlags stages) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const auto& [slot, binding] : pipeline.bindings) {
    sets.resize(slot.first + 1);
    const bool fragmentOnly = binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    sets.back().push_back({slot.second, typeInLayout(binding), countOf(binding.descriptors),
                           fragmentOnly ? VkShaderStageFlags{VK_SHADER_STAGE_FRAGMENT_BIT} : stages});
  }
  std::vector<VkDescriptorSetLayout> layouts;
  layouts.reserve(sets.size());
  for (const auto& bindings : sets)
    layouts.push_back(makeSetLayout(device, bindings, pipeline.pushesLastSet && &bindings == &sets.back()));
  return layouts;
}

std::vector<VkDescriptorSet> allocateSets(Device& device, const Pipeline& pipeline,
                                          std::span<const VkDescriptorSetLayout> layouts) {
  if (layouts.empty()) return {};
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(pipeline.bindings.size());
  for (const auto& [slot, binding] : pipeline.bindings)
    sizes.push_back({typeInLayout(binding), countOf(binding.descriptors)});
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

DescriptorWrite describeWrite(Context& context, const VkWriteDescriptorSet& head, const Descriptor& descriptor,
                              const Layouts& layouts) {
  DescriptorWrite write{.head = head, .buffer = {.range = VK_WHOLE_SIZE}};
  if (descriptor.sampler) write.image.sampler = context.samplers[*descriptor.sampler];
  if (descriptor.structure) write.structure = context.structures->handle(*descriptor.structure);
  if (descriptor.resource) {
    Storage& storage = context.storage[*descriptor.resource];
    const Usage usage = usageOf(head.descriptorType);
    if (usage.image) {
      write.image.imageView = storage.makeShaderView(descriptor.baseLevel, usage.image != VK_IMAGE_USAGE_SAMPLED_BIT);
      write.image.imageLayout = layouts.at(*descriptor.resource);
    } else if (usage.bufferFeatures) {
      write.texels = storage.makeTexelView();
    } else {
      // A dynamic offset moves the whole range, which must still end inside the buffer.
      const uint64_t rest = storage.hostBytes().size() - descriptor.offset - descriptor.dynamicOffset;
      write.buffer = {storage.buffer(), descriptor.offset, std::min(descriptor.range, rest)};
    }
  }
  return write;
}

}  // namespace

VkWriteDescriptorSet DescriptorWrite::linked() const {
  VkWriteDescriptorSet write = head;
  write.pImageInfo = &image;
  write.pBufferInfo = &buffer;
  write.pTexelBufferView = &texels;
  chained = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &structure};
  if (head.descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) write.pNext = &chained;
  return write;
}

DescriptorSets makeDescriptorSets(Context& context, const Pipeline& pipeline, const Layouts& layouts) {
  DescriptorSets result;
  result.stages = pipeline.rays ? VK_SHADER_STAGE_RAYGEN_BIT_KHR : 0;  // A library may have no shader at all.
  for (const Pipeline* part : context.workload.withLibraries(pipeline)) {
    for (const ShaderStage& stage : part->stages) result.stages |= stage.bit();
  }
  if (pipeline.pushConstants) {
    result.pushConstantBytes = (countOf(context.workload.resources[*pipeline.pushConstants].data) + 3) / 4 * 4;
  }
  const std::vector<VkDescriptorSetLayout> setLayouts = makeSetLayouts(context.device, pipeline, result.stages);
  const VkPushConstantRange range{result.stages, 0, result.pushConstantBytes};
  result.layout = context.device.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, countOf(setLayouts),
                                       setLayouts.data(), range.size > 0 ? 1u : 0u, &range},
                                      "vkCreatePipelineLayout");
  result.sets =
      allocateSets(context.device, pipeline, std::span(setLayouts).first(setLayouts.size() - pipeline.pushesLastSet));
  for (const auto& [slot, binding] : pipeline.bindings) {
    const VkDescriptorSet set = slot.first < result.sets.size() ? result.sets[slot.first] : VK_NULL_HANDLE;
    VkWriteDescriptorSet head{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, slot.second, 0, 1, binding.type};
    for (const Descriptor& descriptor : binding.descriptors) {
      const DescriptorWrite write = describeWrite(context, head, descriptor, layouts);
      if (set) {
        const VkWriteDescriptorSet linked = write.linked();
        vkUpdateDescriptorSets(context.device.handle(), 1, &linked, 0, nullptr);
      } else {
        result.pushed.push_back(write);
      }
      ++head.dstArrayElement;
      if (isDynamic(binding.type)) result.dynamicOffsets.push_back(descriptor.dynamicOffset);
    }
  }
  return result;
}

void bindDescriptorSets(Device& device, const DescriptorSets& sets, VkPipelineBindPoint point) {
  if (!sets.sets.empty()) {
    vkCmdBindDescriptorSets(device.commands(), point, sets.layout, 0, countOf(sets.sets), sets.sets.data(),
                            countOf(sets.dynamicOffsets), sets.dynamicOffsets.data());
  }
  if (sets.pushed.empty()) return;
  std::vector<VkWriteDescriptorSet> writes(sets.pushed.size());
  std::ranges::transform(sets.pushed, writes.begin(), &DescriptorWrite::linked);
  device.extension<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR")(
      device.commands(), point, sets.layout, countOf(sets.sets), countOf(writes), writes.data());
}

VkSampler makeSampler(Context& context, size_t index) {
  VkSamplerCreateInfo info = context.workload.samplers[index];
  VkSamplerCustomBorderColorCreateInfoEXT border{VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
  if (context.workload.customBorders.contains(index)) {
    border.customBorderColor = context.workload.customBorders.at(index);
    extend(info, border);
  }
  return context.device.make(vkCreateSampler, vkDestroySampler, info, "vkCreateSampler");
}

}  // namespace lanewise::vk
