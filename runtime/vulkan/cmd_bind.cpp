// Commands that give shaders their descriptors and push constants.
#include <cstring>

#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/descriptor_set.h"

namespace lanewise::vulkan {
namespace {

template <typename Visit>
void forEachBindPoint(VkShaderStageFlags stages, const Visit& visit) {
  if ((stages & VK_SHADER_STAGE_ALL_GRAPHICS) != 0) visit(VK_PIPELINE_BIND_POINT_GRAPHICS);
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) visit(VK_PIPELINE_BIND_POINT_COMPUTE);
}

struct BindSet {
  VkPipelineBindPoint bindPoint;
  uint32_t index;
  abi::BoundSet set;
  void run(Execution& execution) const { execution.bindings[bindPoint].sets[index] = set; }
};

struct PushConstants {
  VkShaderStageFlags stages;
  uint32_t offset;
  std::span<const std::byte> bytes;

  void run(Execution& execution) const {
    forEachBindPoint(stages, [&](VkPipelineBindPoint bindPoint) {
      std::memcpy(execution.bindings[bindPoint].pushConstants.data() + offset, bytes.data(), bytes.size());
    });
  }
};

abi::BoundSet bound(std::span<const std::byte> records, std::span<const abi::BufferDescriptor> dynamicBuffers) {
  return {records.data(), dynamicBuffers.data(), static_cast<uint32_t>(records.size()),
          static_cast<uint32_t>(dynamicBuffers.size_bytes())};
}

/// The set lives in the command buffer, and starts with null descriptors.
Descriptors bindNewSet(CommandBuffer& commands, VkPipelineBindPoint bindPoint, const PipelineLayout& layout,
                       uint32_t index) {
  const SetLayout& setLayout = *layout.sets[index];
  const Descriptors set{&setLayout, commands.make<std::byte>(setLayout.recordBytes), {}};
  commands.record(BindSet{bindPoint, index, bound(set.records, {})});
  return set;
}

/// Each push makes a new set, which starts as a copy of the last one. The layout is compatible with that one's
/// whenever the application relies on what was there.
Descriptors pushSet(CommandBuffer& commands, VkPipelineBindPoint bindPoint, const PipelineLayout& layout,
                    uint32_t index) {
  const Descriptors set = bindNewSet(commands, bindPoint, layout, index);
  const std::span<const std::byte> last = std::exchange(commands.recording.pushedDescriptors[bindPoint], set.records);
  if (last.size() == set.records.size()) std::ranges::copy(last, set.records.begin());
  set.writeImmutableSamplers();
  return set;
}

}  // namespace

void api::cmdBindDescriptorSets(CommandBuffer& commands, VkPipelineBindPoint bindPoint, PipelineLayout&, uint32_t index,
                                std::span<const VkDescriptorSet> sets, std::span<const uint32_t> dynamicOffsets) {
  auto offset = dynamicOffsets.begin();
  for (VkDescriptorSet handle : sets) {
    if (handle == VK_NULL_HANDLE) {
      ++index;
      continue;
    }
    const Descriptors& set = from(handle)->descriptors;
    const auto dynamicBuffers = commands.make<abi::BufferDescriptor>(set.dynamicBuffers.size());
    for (size_t i = 0; i < dynamicBuffers.size(); ++i, ++offset) {
      dynamicBuffers[i] = set.dynamicBuffers[i];
      if (dynamicBuffers[i].base != nullptr) dynamicBuffers[i].base += *offset;
    }
    commands.record(BindSet{bindPoint, index++, bound(set.records, dynamicBuffers)});
  }
}

void api::cmdPushConstants(CommandBuffer& commands, PipelineLayout&, VkShaderStageFlags stages, uint32_t offset,
                           std::span<const std::byte> bytes) {
  commands.record(PushConstants{stages, offset, commands.keep(bytes)});
}

void api::cmdPushDescriptorSet(CommandBuffer& commands, VkPipelineBindPoint bindPoint, PipelineLayout& layout,
                               uint32_t index, std::span<const VkWriteDescriptorSet> writes) {
  const Descriptors set = pushSet(commands, bindPoint, layout, index);
  for (const VkWriteDescriptorSet& write : writes) set.write(write);
}

void api::cmdPushDescriptorSetWithTemplate(CommandBuffer& commands, DescriptorUpdateTemplate& updates,
                                           PipelineLayout& layout, uint32_t index, const void* data) {
  const Descriptors set = pushSet(commands, updates.bindPoint, layout, index);
  for (const VkDescriptorUpdateTemplateEntry& entry : updates.entries) set.write(entry, data);
}

void api::cmdBindDescriptorBuffers(CommandBuffer& commands, std::span<const VkDescriptorBufferBindingInfoEXT> buffers) {
  commands.recording.descriptorBuffers = commands.keep(buffers);
}

void api::cmdSetDescriptorBufferOffsets(CommandBuffer& commands, VkPipelineBindPoint bindPoint, PipelineLayout& layout,
                                        uint32_t index, std::span<const uint32_t> buffers,
                                        std::span<const VkDeviceSize> offsets) {
  for (size_t i = 0; i < buffers.size(); ++i, ++index) {
    if (layout.sets[index] == nullptr) continue;
    const VkDeviceAddress address = commands.recording.descriptorBuffers[buffers[i]].address + offsets[i];
    const std::span records(reinterpret_cast<const std::byte*>(address), layout.sets[index]->recordBytes);
    commands.record(BindSet{bindPoint, index, bound(records, {})});
  }
}

void api::cmdBindDescriptorBufferEmbeddedSamplers(CommandBuffer& commands, VkPipelineBindPoint bindPoint,
                                                  PipelineLayout& layout, uint32_t index) {
  bindNewSet(commands, bindPoint, layout, index).writeImmutableSamplers();
}

// The second forms name stages in place of a bind point.

void api::cmdBindDescriptorSets2(CommandBuffer& commands, const VkBindDescriptorSetsInfoKHR& info) {
  forEachBindPoint(info.stageFlags, [&](VkPipelineBindPoint bindPoint) {
    cmdBindDescriptorSets(commands, bindPoint, *from(info.layout), info.firstSet,
                          items(info.pDescriptorSets, info.descriptorSetCount),
                          items(info.pDynamicOffsets, info.dynamicOffsetCount));
  });
}

void api::cmdPushConstants2(CommandBuffer& commands, const VkPushConstantsInfoKHR& info) {
  cmdPushConstants(commands, *from(info.layout), info.stageFlags, info.offset,
                   items(static_cast<const std::byte*>(info.pValues), info.size));
}

void api::cmdPushDescriptorSet2(CommandBuffer& commands, const VkPushDescriptorSetInfoKHR& info) {
  forEachBindPoint(info.stageFlags, [&](VkPipelineBindPoint bindPoint) {
    cmdPushDescriptorSet(commands, bindPoint, *from(info.layout), info.set,
                         items(info.pDescriptorWrites, info.descriptorWriteCount));
  });
}

void api::cmdPushDescriptorSetWithTemplate2(CommandBuffer& commands,
                                            const VkPushDescriptorSetWithTemplateInfoKHR& info) {
  cmdPushDescriptorSetWithTemplate(commands, *from(info.descriptorUpdateTemplate), *from(info.layout), info.set,
                                   info.pData);
}

void api::cmdSetDescriptorBufferOffsets2(CommandBuffer& commands, const VkSetDescriptorBufferOffsetsInfoEXT& info) {
  forEachBindPoint(info.stageFlags, [&](VkPipelineBindPoint bindPoint) {
    cmdSetDescriptorBufferOffsets(commands, bindPoint, *from(info.layout), info.firstSet,
                                  items(info.pBufferIndices, info.setCount), items(info.pOffsets, info.setCount));
  });
}

void api::cmdBindDescriptorBufferEmbeddedSamplers2(CommandBuffer& commands,
                                                   const VkBindDescriptorBufferEmbeddedSamplersInfoEXT& info) {
  forEachBindPoint(info.stageFlags, [&](VkPipelineBindPoint bindPoint) {
    cmdBindDescriptorBufferEmbeddedSamplers(commands, bindPoint, *from(info.layout), info.set);
  });
}

}  // namespace lanewise::vulkan
