#include "runtime/vulkan/descriptors/descriptor_set.h"

#include <cstdlib>

#include "runtime/vulkan/device/limits.h"

namespace lanewise::vulkan {

DescriptorSet::DescriptorSet(DescriptorPool&, std::shared_ptr<const SetLayout> setLayout, uint32_t variableCount)
    : layout(std::move(setLayout)), memory(nullptr, std::free) {
  static_assert(sizeof(abi::BufferDescriptor) % kBindingAlignment == 0);
  const size_t dynamicBytes = layout->dynamicBufferCount * sizeof(abi::BufferDescriptor);
  const size_t recordBytes = layout->recordBytesWith(variableCount);
  memory.reset(std::calloc(std::max<size_t>(dynamicBytes + recordBytes, 1), 1));
  if (!memory) throw std::bad_alloc();
  descriptors = {layout.get(),
                 {static_cast<std::byte*>(memory.get()) + dynamicBytes, recordBytes},
                 {static_cast<abi::BufferDescriptor*>(memory.get()), layout->dynamicBufferCount}};
  descriptors.writeImmutableSamplers();
}

DescriptorUpdateTemplate::DescriptorUpdateTemplate(Device&, const VkDescriptorUpdateTemplateCreateInfo& info)
    : entries(info.pDescriptorUpdateEntries, info.pDescriptorUpdateEntries + info.descriptorUpdateEntryCount),
      bindPoint(info.pipelineBindPoint) {}

void api::resetDescriptorPool(Device&, DescriptorPool& pool, VkDescriptorPoolResetFlags) { pool.sets.clear(); }

void api::allocateDescriptorSets(Device&, const VkDescriptorSetAllocateInfo& info, VkDescriptorSet* handles) {
  DescriptorPool& pool = *from(info.descriptorPool);
  const auto* variable = find<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info.pNext);
  const bool hasCounts = variable != nullptr && variable->descriptorSetCount != 0;
  pool.sets.allocate(items(handles, info.descriptorSetCount), [&](size_t i) {
    if (pool.sets.size() >= pool.maxSets) throw Error(VK_ERROR_OUT_OF_POOL_MEMORY);
    const uint32_t count = hasCounts ? variable->pDescriptorCounts[i] : 0;
    return create<DescriptorSet>(nullptr, pool, from(info.pSetLayouts[i])->layout, count);
  });
}

void api::freeDescriptorSets(Device&, DescriptorPool& pool, std::span<const VkDescriptorSet> handles) {
  pool.sets.free(handles);
}

}  // namespace lanewise::vulkan
