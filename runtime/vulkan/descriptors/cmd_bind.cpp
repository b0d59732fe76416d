// Commands that give shaders their descriptors and push constants.
#include <fmt/core.h>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/descriptors/descriptor_set.h"
#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

BindPoint bindPointOf(VkPipelineBindPoint name) {
  for (const BindPointInfo& info : kBindPoints) {
    if (info.name == name) return info.point;
  }
  throw Error(VK_ERROR_UNKNOWN, fmt::format("VkPipelineBindPoint {} is not supported", static_cast<uint32_t>(name)));
}

template <typename Visit>
void forEachBindPoint(VkShaderStageFlags stages, const Visit& visit) {
  for (const BindPointInfo& info : kBindPoints) {
    if ((stages & info.stages) != 0) visit(info.name);
  }
}

struct BindSet {
  BindPoint bindPoint;
  uint32_t index;
  abi::BoundSet set;
  void run(Execution& execution) const { execution.bindings[bindPoint].sets[index] = set; }
};

struct PushConstants {
  VkShaderStageFlags stages;
  uint32_t offset;
  std::span<const std::byte> bytes;
  void run(Execution& execution) const { execution.pushConstants(stages, offset, bytes); }
};

abi::BoundSet bound(std::span<const std::byte> records, std::span<const abi::BufferDescriptor> dynamicBuffers) {
  return {records.data(), dynamicBuffers.data(), static_cast<uint32_t>(records.size()),
          static_cast<uint32_t>(dynamicBuffers.size_bytes())};
}

/// The set lives in the command buffer, and starts with no descriptor written.
Descriptors bindNewSet(CommandBuffer& commands, VkPipelineBindPoint bindPoint, const PipelineLayout& layout,
                       uint32_t index) {
  const SetLayout& setLayout = *layout.sets[index];
  const Descriptors set{&setLayout, commands.make<std::byte>(setLayout.recordBytes), {}};
  commands.record(BindSet{bindPointOf(bindPoint), index, bound(set.records, {})});
  return set;
}

/// Each push makes a new set, which starts as a copy of the last one if that had the same number and layout.
Descriptors pushSet(CommandBuffer& commands, VkPipelineBindPoint bindPoint, const PipelineLayout& layout,
                    uint32_t index) {
  const Descriptors set = bindNewSet(commands, bindPoint, layout, index);
  const size_t signature = set.layout->signature;
  const auto last =
      std::exchange(commands.recording.pushedSets[bindPointOf(bindPoint)], {set.records, index, signature});
  if (last.index == index && last.signature == signature && last.records.size() == set.records.size()) {
    std::ranges::copy(last.records, set.records.begin());
  }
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
    commands.record(BindSet{bindPointOf(bindPoint), index++, bound(set.records, dynamicBuffers)});
  }
}

void api::cmdPushConstants(CommandBuffer& commands, PipelineLayout&, VkShaderStageFlags stages, uint32_t offset,
                           std::span<const std::byte> bytes) {
  commands.record(PushConstants{stages, offset, commands.keep(bytes)});
}

void api::cmdPushData(CommandBuffer& commands, const VkPushDataInfoEXT& info) {
  const std::span bytes(static_cast<const std::byte*>(info.data.address), info.data.size);
  commands.record(PushConstants{VK_SHADER_STAGE_ALL, info.offset, commands.keep(bytes)});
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
  struct UseDescriptorBuffers {
    void run(Execution& execution) const { execution.hasDescriptorsInBuffers = true; }
  };
  commands.recording.descriptorBuffers = commands.keep(buffers);
  commands.record(UseDescriptorBuffers{});
}

void api::cmdSetDescriptorBufferOffsets(CommandBuffer& commands, VkPipelineBindPoint bindPoint, PipelineLayout& layout,
                                        uint32_t index, std::span<const uint32_t> buffers,
                                        std::span<const VkDeviceSize> offsets) {
  for (size_t i = 0; i < buffers.size(); ++i, ++index) {
    if (layout.sets[index] == nullptr) continue;
    const VkDeviceAddress address = commands.recording.descriptorBuffers[buffers[i]].address + offsets[i];
    const std::span records = commands.device.addresses.bytesAt(address, layout.sets[index]->recordBytes);
    commands.record(BindSet{bindPointOf(bindPoint), index, bound(records, {})});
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
  const std::span bytes = items(static_cast<const std::byte*>(info.pValues), info.size);
  commands.record(PushConstants{info.stageFlags, info.offset, commands.keep(bytes)});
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
