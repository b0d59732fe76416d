// Descriptor sets, and their updates.
#include <algorithm>

#include "command/layer/device.h"

namespace lanewise::layer {
namespace {

// Each set's record holds the allocate info of that set alone.
VkResult allocateSets(VkDevice handle, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.AllocateDescriptorSets(handle, info, sets);
  if (result != VK_SUCCESS) return result;
  constexpr auto kCountsType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO;
  const auto* counts = calls::find<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info->pNext, kCountsType);
  const bool hasCounts = counts != nullptr && counts->descriptorSetCount != 0;
  device.track([&] {
    for (uint32_t i = 0; i < info->descriptorSetCount; ++i) {
      const VkDescriptorSetVariableDescriptorCountAllocateInfo count{
          kCountsType, nullptr, 1, hasCounts ? &counts->pDescriptorCounts[i] : nullptr};
      const VkDescriptorSetAllocateInfo own{info->sType, hasCounts ? &count : nullptr, VK_NULL_HANDLE, 1,
                                            &info->pSetLayouts[i]};
      device.objects.add(sets[i], calls::Copy(&own));
      device.objects.setsOfPools[info->descriptorPool].insert(sets[i]);
    }
  });
  return result;
}

VkResult freeSets(VkDevice handle, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  Device& device = deviceOf(handle);
  device.track([&] {
    for (VkDescriptorSet set : std::span(sets, count)) {
      device.objects.remove(set);
      device.objects.setsOfPools[pool].erase(set);
    }
  });
  return device.next.FreeDescriptorSets(handle, pool, count, sets);
}

template <auto Next, class Result, class Last>
Result emptyPool(VkDevice handle, VkDescriptorPool pool, Last last) {
  Device& device = deviceOf(handle);
  device.track([&] {
    for (VkDescriptorSet set : device.objects.setsOfPools[pool]) device.objects.remove(set);
    device.objects.setsOfPools.erase(pool);
  });
  return (device.next.*Next)(handle, pool, last);
}

void copyDescriptors(const Objects& objects, const VkCopyDescriptorSet& copy) {
  const ObjectRef source = objects.find(copy.srcSet), target = objects.find(copy.dstSet);
  if (!source || !target) return;
  const DescriptorSet& from = source->descriptors;
  if (const auto block = from.inlineBlocks.find(copy.srcBinding); block != from.inlineBlocks.end()) {
    calls::Block bytes = block->second;
    bytes.resize(std::max<size_t>(bytes.size(), copy.srcArrayElement + copy.descriptorCount));
    calls::Block& written = target->descriptors.inlineBlocks[copy.dstBinding];
    written.resize(std::max<size_t>(written.size(), copy.dstArrayElement + copy.descriptorCount));
    std::copy_n(&bytes[copy.srcArrayElement], copy.descriptorCount, &written[copy.dstArrayElement]);
    return;
  }
  for (uint32_t i = 0; i < copy.descriptorCount; ++i) {
    const auto found = from.descriptors.find(advance(layoutOfSet(*source), {copy.srcBinding, copy.srcArrayElement}, i));
    const Slot slot = advance(layoutOfSet(*target), {copy.dstBinding, copy.dstArrayElement}, i);
    found == from.descriptors.end() ? void(target->descriptors.descriptors.erase(slot))
                                    : void(target->descriptors.descriptors.insert_or_assign(slot, found->second));
  }
}

void updateSets(VkDevice handle, uint32_t writeCount, const VkWriteDescriptorSet* writes, uint32_t copyCount,
                const VkCopyDescriptorSet* copies) {
  Device& device = deviceOf(handle);
  device.track([&] {
    for (const VkWriteDescriptorSet& write : std::span(writes, writeCount)) {
      if (const ObjectRef set = device.objects.find(write.dstSet))
        set->descriptors.write(device.objects, layoutOfSet(*set), write);
    }
    for (const VkCopyDescriptorSet& copy : std::span(copies, copyCount)) copyDescriptors(device.objects, copy);
  });
  device.next.UpdateDescriptorSets(handle, writeCount, writes, copyCount, copies);
}

void updateWithTemplate(VkDevice handle, VkDescriptorSet target, VkDescriptorUpdateTemplate entries, const void* data) {
  Device& device = deviceOf(handle);
  device.track([&] {
    const ObjectRef set = device.objects.find(target), updateTemplate = device.objects.find(entries);
    if (!set || !updateTemplate) return;
    const TemplateWrites update(*updateTemplate, layoutOfSet(*set), data);
    for (const VkWriteDescriptorSet& write : update.writes)
      set->descriptors.write(device.objects, layoutOfSet(*set), write);
  });
  device.next.UpdateDescriptorSetWithTemplate(handle, target, entries, data);
}

}  // namespace

std::span<const Hook> descriptorHooks() {
  using calls::Functions;
  static const Hook kHooks[] = {LANEWISE_HOOK(AllocateDescriptorSets, allocateSets),
                                LANEWISE_HOOK(FreeDescriptorSets, freeSets),
                                LANEWISE_HOOK(ResetDescriptorPool, emptyPool<&Functions::ResetDescriptorPool>),
                                LANEWISE_HOOK(DestroyDescriptorPool, emptyPool<&Functions::DestroyDescriptorPool>),
                                LANEWISE_HOOK(UpdateDescriptorSets, updateSets),
                                LANEWISE_HOOK(UpdateDescriptorSetWithTemplate, updateWithTemplate),
                                LANEWISE_CREATE_HOOK(CreateDescriptorSetLayout),
                                LANEWISE_CREATE_HOOK(CreateDescriptorUpdateTemplate),
                                LANEWISE_DESTROY_HOOK(DestroyDescriptorSetLayout),
                                LANEWISE_DESTROY_HOOK(DestroyDescriptorUpdateTemplate)};
  return kHooks;
}

}  // namespace lanewise::layer
