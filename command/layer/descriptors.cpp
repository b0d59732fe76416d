#include "command/layer/descriptors.h"

#include <algorithm>
#include <cstring>

#include "command/calls/descriptor_types.h"
#include "command/layer/objects.h"

namespace lanewise::layer {
namespace {

std::span<const VkDescriptorSetLayoutBinding> bindingsOf(const Object& layout) {
  const auto& info = layout.info.get<VkDescriptorSetLayoutCreateInfo>();
  return {info.pBindings, info.bindingCount};
}

const Object& known(const Object* layout) {
  if (layout == nullptr) throw std::runtime_error("the program uses a descriptor set without a layout");
  return *layout;
}

}  // namespace

Slot advance(const Object& layout, Slot slot, uint32_t count) {
  slot.element += count;
  while (true) {
    uint32_t size = 0, following = UINT32_MAX;
    for (const VkDescriptorSetLayoutBinding& binding : bindingsOf(layout)) {
      if (binding.binding == slot.binding) size = binding.descriptorCount;
      if (binding.binding > slot.binding) following = std::min(following, binding.binding);
    }
    if (slot.element < size || following == UINT32_MAX) return slot;
    slot = {following, slot.element - size};
  }
}

bool Descriptor::isUsable() const {
  const auto isGone = [](const ObjectRef& object) { return object && !object->isAlive; };
  return !isGone(resource) && !isGone(sampler) && !(resource && std::ranges::any_of(resource->info.objects, isGone));
}

void DescriptorSet::write(const Objects& objects, const Object& layout, const VkWriteDescriptorSet& write) {
  const VkDescriptorType type = write.descriptorType;
  if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    const auto* given = calls::find<VkWriteDescriptorSetInlineUniformBlock>(
        write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    calls::Block& block = inlineBlocks[write.dstBinding];
    block.resize(std::max<size_t>(block.size(), write.dstArrayElement + given->dataSize));
    std::memcpy(&block[write.dstArrayElement], given->pData, given->dataSize);
    return;
  }
  for (uint32_t i = 0; i < write.descriptorCount; ++i) {
    Descriptor descriptor{type};
    if (calls::hasSampler(type)) descriptor.sampler = objects.find(write.pImageInfo[i].sampler);
    if (calls::hasImageInfo(type) && type != VK_DESCRIPTOR_TYPE_SAMPLER) {
      descriptor.resource = objects.find(write.pImageInfo[i].imageView);
      descriptor.layout = write.pImageInfo[i].imageLayout;
    } else if (calls::hasTexelBufferView(type)) {
      descriptor.resource = objects.find(write.pTexelBufferView[i]);
    } else if (calls::hasBufferInfo(type)) {
      const auto& [buffer, offset, range] = write.pBufferInfo[i];
      descriptor = {.type = type, .resource = objects.find(buffer), .offset = offset, .range = range};
    }
    descriptors.insert_or_assign(advance(layout, {write.dstBinding, write.dstArrayElement}, i), std::move(descriptor));
  }
}

const Object& layoutOfSet(const Object& set) {
  return known(set.info.objectOf(set.info.get<VkDescriptorSetAllocateInfo>().pSetLayouts[0]));
}

const Object& layoutOfSet(const Object& pipelineLayout, uint32_t set) {
  return known(pipelineLayout.info.objectOf(pipelineLayout.info.get<VkPipelineLayoutCreateInfo>().pSetLayouts[set]));
}

std::vector<Slot> dynamicSlotsOf(const Object& layout) {
  std::vector<Slot> slots;
  for (const VkDescriptorSetLayoutBinding& binding : bindingsOf(layout)) {
    for (uint32_t i = 0; calls::isDynamic(binding.descriptorType) && i < binding.descriptorCount; ++i)
      slots.push_back({binding.binding, i});
  }
  std::sort(slots.begin(), slots.end());
  return slots;
}

TemplateWrites::TemplateWrites(const Object& updateTemplate, const Object& layout, const void* data) {
  const auto& info = updateTemplate.info.get<VkDescriptorUpdateTemplateCreateInfo>();
  for (const auto& entry : std::span(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount)) {
    const bool isBlock = entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    for (uint32_t i = 0; i < (isBlock ? 1 : entry.descriptorCount); ++i) {
      const void* given = static_cast<const uint8_t*>(data) + entry.offset + i * entry.stride;
      const Slot slot = advance(layout, {entry.dstBinding, entry.dstArrayElement}, i);
      // The type chooses among the three pointers.
      VkWriteDescriptorSet& write = writes.emplace_back(VkWriteDescriptorSet{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, slot.binding, slot.element,
          isBlock ? entry.descriptorCount : 1, entry.descriptorType, static_cast<const VkDescriptorImageInfo*>(given),
          static_cast<const VkDescriptorBufferInfo*>(given), static_cast<const VkBufferView*>(given)});
      if (isBlock) {
        write.pNext = &blocks_.emplace_back(VkWriteDescriptorSetInlineUniformBlock{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, entry.descriptorCount, given});
      } else if (entry.descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
        write.pNext = &structures_.emplace_back(VkWriteDescriptorSetAccelerationStructureKHR{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1,
            static_cast<const VkAccelerationStructureKHR*>(given)});
      }
    }
  }
}

}  // namespace lanewise::layer
