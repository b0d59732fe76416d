#include "runtime/vulkan/commands/command_buffer.h"

namespace lanewise::vulkan {
namespace {

/// The state that a secondary buffer starts with and leaves behind is undefined, so it can share the primary's.
struct Execute {
  const CommandBuffer* secondary;
  void run(Execution& execution) const { secondary->run(execution); }
};

}  // namespace

CommandPool::CommandPool(Device& parent, const VkCommandPoolCreateInfo&) : device(parent) {}
CommandPool::~CommandPool() = default;

void CommandBuffer::reset() {
  result = VK_SUCCESS;
  recording = {};
  arena_.release();
  first_ = nullptr;
  end_ = &first_;
}

void api::resetCommandPool(Device&, CommandPool& pool, VkCommandPoolResetFlags) {
  for (CommandBuffer* commands : pool.buffers) commands->reset();
}

void api::trimCommandPool(Device&, CommandPool&, VkCommandPoolTrimFlags) {}

void api::allocateCommandBuffers(Device&, const VkCommandBufferAllocateInfo& info, VkCommandBuffer* handles) {
  CommandPool& pool = *from(info.commandPool);
  pool.buffers.allocate(items(handles, info.commandBufferCount),
                        [&](size_t) { return create<CommandBuffer>(nullptr, pool); });
}

void api::freeCommandBuffers(Device&, CommandPool& pool, std::span<const VkCommandBuffer> handles) {
  pool.buffers.free(handles);
}

void api::beginCommandBuffer(CommandBuffer& commands, const VkCommandBufferBeginInfo&) { commands.reset(); }
void api::resetCommandBuffer(CommandBuffer& commands, VkCommandBufferResetFlags) { commands.reset(); }

void api::endCommandBuffer(CommandBuffer& commands) {
  if (commands.result != VK_SUCCESS) throw Error(commands.result);
}

void api::cmdExecuteCommands(CommandBuffer& commands, std::span<const VkCommandBuffer> secondaries) {
  for (VkCommandBuffer secondary : secondaries) {
    if (from(secondary)->result != VK_SUCCESS)
      throw Error(VK_ERROR_UNKNOWN, "a command buffer that failed is executed");
    commands.record(Execute{from(secondary)});
  }
}

void api::cmdSetDeviceMask(CommandBuffer&, uint32_t) {}

}  // namespace lanewise::vulkan
