// The Vulkan objects that stand for one pipeline of a workload.
#pragma once

#include "command/vk/context.h"

namespace lanewise::vk {

// The write of one descriptor, with what it points to.
struct DescriptorWrite {
  VkWriteDescriptorSet head;
  VkDescriptorImageInfo image{};
  VkDescriptorBufferInfo buffer{};
  VkBufferView texels = VK_NULL_HANDLE;
  VkAccelerationStructureKHR structure = VK_NULL_HANDLE;
  mutable VkWriteDescriptorSetAccelerationStructureKHR chained{};

  // Valid while this object stays where it is.
  VkWriteDescriptorSet linked() const;
};

struct DescriptorSets {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> sets;
  std::vector<uint32_t> dynamicOffsets;
  std::vector<DescriptorWrite> pushed;  // The set after the last of `sets`, if it is pushed.
  VkShaderStageFlags stages = 0;
  uint32_t pushConstantBytes = 0;
};

// Two compatible passes over one framebuffer.
struct RenderPasses {
  VkRenderPass loading = VK_NULL_HANDLE, clearing = VK_NULL_HANDLE;
  VkFramebuffer framebuffer = VK_NULL_HANDLE;
  std::vector<size_t> attachments;  // Resources, in the framebuffer's order.
  uint32_t colorSlots = 0;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
};

struct BoundPipeline {
  const workload::Pipeline& pipeline;
  Layouts layouts;
  DescriptorSets descriptors;
  RenderPasses passes;
};

DescriptorSets makeDescriptorSets(Context& context, const workload::Pipeline& pipeline, const Layouts& layouts);
void bindDescriptorSets(Device& device, const DescriptorSets& sets, VkPipelineBindPoint point);
VkSampler makeSampler(Context& context, size_t index);
RenderPasses makeRenderPasses(Context& context, const workload::Targets& targets, const Layouts& layouts);

VkPipeline makeComputePipeline(Context& context, const BoundPipeline& bound);
// A script gives the topology and the vertex layout with each draw, so those come from `draw`.
VkPipeline makeGraphicsPipeline(Context& context, const BoundPipeline& bound, const workload::Draw& draw);

// Binds the draw's buffers and records it, inside a render pass and with its pipeline bound.
void recordDraw(Context& context, const workload::Draw& draw);

}  // namespace lanewise::vk
