#include "command/vk/scopes.h"

namespace lanewise::vk {

Scopes::Scopes(Context& context, const workload::Command& command) : context_(context), command_(command) {
  if (!command.query) return;
  pool_ = context.device.make(
      vkCreateQueryPool, vkDestroyQueryPool,
      {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, command.query->type, 1, command.query->statistic},
      "vkCreateQueryPool");
}

void Scopes::begin() {
  if (empty()) return;
  Device& device = context_.device;
  device.barrier();
  if (const auto& query = command_.query) {
    const VkQueryControlFlags flags = query->type == VK_QUERY_TYPE_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT : 0;
    vkCmdResetQueryPool(device.commands(), pool_, 0, 1);
    if (query->stream == 0) {
      vkCmdBeginQuery(device.commands(), pool_, 0, flags);
    } else {
      device.extension<PFN_vkCmdBeginQueryIndexedEXT>("vkCmdBeginQueryIndexedEXT")(device.commands(), pool_, 0, flags,
                                                                                   query->stream);
    }
  }
  if (const auto& condition = command_.condition) {
    const VkConditionalRenderingBeginInfoEXT info{
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = context_.storage[condition->resource].buffer(),
        .offset = condition->byteOffset,
        .flags = condition->inverted ? VkFlags{VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT} : 0};
    device.extension<PFN_vkCmdBeginConditionalRenderingEXT>("vkCmdBeginConditionalRenderingEXT")(device.commands(),
                                                                                                 &info);
  }
}

void Scopes::end() {
  Device& device = context_.device;
  if (command_.condition)
    device.extension<PFN_vkCmdEndConditionalRenderingEXT>("vkCmdEndConditionalRenderingEXT")(device.commands());
  const auto& query = command_.query;
  if (!query) return;
  if (query->stream == 0) {
    vkCmdEndQuery(device.commands(), pool_, 0);
  } else {
    device.extension<PFN_vkCmdEndQueryIndexedEXT>("vkCmdEndQueryIndexedEXT")(device.commands(), pool_, 0,
                                                                             query->stream);
  }
  Storage& result = context_.storage[query->resource];
  device.barrier();
  vkCmdCopyQueryPoolResults(device.commands(), pool_, 0, 1, result.buffer(), query->byteOffset, query->byteSize(),
                            VK_QUERY_RESULT_WAIT_BIT);
  result.noteWrite(Form::Buffer);
}

}  // namespace lanewise::vk
