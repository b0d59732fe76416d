// Records each form of draw.
#include "command/vk/bound_pipeline.h"

namespace lanewise::vk {
namespace {

using namespace workload;

void bindBuffers(Context& context, const Draw& draw) {
  const VkCommandBuffer commands = context.device.commands();
  for (uint32_t i = 0; i < draw.inputs.size(); ++i) {
    const VkBuffer buffer = context.storage[draw.inputs[i].resource].buffer();
    const VkDeviceSize offset = draw.inputs[i].offset;
    vkCmdBindVertexBuffers(commands, i, 1, &buffer, &offset);
  }
  if (!draw.indices) return;
  const uint32_t bytes = context.workload.resources[*draw.indices].type.stride;
  vkCmdBindIndexBuffer(commands, context.storage[*draw.indices].buffer(), 0,
                       bytes == 1   ? VK_INDEX_TYPE_UINT8_EXT
                       : bytes == 2 ? VK_INDEX_TYPE_UINT16
                                    : VK_INDEX_TYPE_UINT32);
}

void drawIndirect(Context& context, const Draw& draw) {
  const VkCommandBuffer commands = context.device.commands();
  const VkBuffer buffer = context.storage[*draw.indirect].buffer();
  const uint32_t stride = draw.indirectStride(),
                 most = countOf(context.workload.resources[*draw.indirect].data) / stride;
  if (!draw.drawCount) {
    const auto record = draw.meshGroups ? LANEWISE_EXTENSION(context.device, vkCmdDrawMeshTasksIndirectEXT)
                        : draw.indices  ? vkCmdDrawIndexedIndirect
                                        : vkCmdDrawIndirect;
    return record(commands, buffer, 0, most, stride);
  }
  const auto record = draw.meshGroups ? LANEWISE_EXTENSION(context.device, vkCmdDrawMeshTasksIndirectCountEXT)
                      : draw.indices  ? vkCmdDrawIndexedIndirectCount
                                      : vkCmdDrawIndirectCount;
  record(commands, buffer, 0, context.storage[*draw.drawCount].buffer(), 0, most, stride);
}

void drawRanges(Device& device, const Draw& draw) {
  if (!draw.indices) {
    return device.extension<PFN_vkCmdDrawMultiEXT>("vkCmdDrawMultiEXT")(device.commands(), countOf(draw.ranges),
                                                                        draw.ranges.data(), draw.instanceCount,
                                                                        draw.firstInstance, sizeof(draw.ranges[0]));
  }
  std::vector<VkMultiDrawIndexedInfoEXT> ranges;
  ranges.reserve(draw.ranges.size());
  for (const VkMultiDrawInfoEXT& range : draw.ranges) ranges.push_back({range.firstVertex, range.vertexCount, 0});
  device.extension<PFN_vkCmdDrawMultiIndexedEXT>("vkCmdDrawMultiIndexedEXT")(
      device.commands(), countOf(ranges), ranges.data(), draw.instanceCount, draw.firstInstance, sizeof(ranges[0]),
      nullptr);
}

void drawPrimitives(Context& context, const Draw& draw) {
  const VkCommandBuffer commands = context.device.commands();
  if (draw.indirect) return drawIndirect(context, draw);
  if (const auto& groups = draw.meshGroups)
    return LANEWISE_EXTENSION(context.device, vkCmdDrawMeshTasksEXT)(commands, (*groups)[0], (*groups)[1],
                                                                     (*groups)[2]);
  if (!draw.ranges.empty()) return drawRanges(context.device, draw);
  if (!draw.indices) return vkCmdDraw(commands, draw.count, draw.instanceCount, draw.first, draw.firstInstance);
  vkCmdDrawIndexed(commands, draw.count, draw.instanceCount, draw.first, 0, draw.firstInstance);
}

}  // namespace

void recordDraw(Context& context, const Draw& draw) {
  Device& device = context.device;
  const auto& feedback = context.workload.pipelines[draw.pipeline].feedback;
  bindBuffers(context, draw);
  if (feedback.empty()) return drawPrimitives(context, draw);
  for (const auto& [binding, resource] : feedback) {
    const VkBuffer buffer = context.storage[resource].buffer();
    const VkDeviceSize offset = 0, size = context.workload.resources[resource].data.size();
    device.extension<PFN_vkCmdBindTransformFeedbackBuffersEXT>("vkCmdBindTransformFeedbackBuffersEXT")(
        device.commands(), binding, 1, &buffer, &offset, &size);
    context.storage[resource].noteWrite(Form::Buffer);
  }
  device.extension<PFN_vkCmdBeginTransformFeedbackEXT>("vkCmdBeginTransformFeedbackEXT")(device.commands(), 0, 0,
                                                                                         nullptr, nullptr);
  drawPrimitives(context, draw);
  device.extension<PFN_vkCmdEndTransformFeedbackEXT>("vkCmdEndTransformFeedbackEXT")(device.commands(), 0, 0, nullptr,
                                                                                     nullptr);
}

}  // namespace lanewise::vk
