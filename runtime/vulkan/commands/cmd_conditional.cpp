// Commands that make draws, dispatches and clears of attachments depend on a word of memory.
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {
namespace {

struct BeginCondition {
  const std::byte* word;
  VkConditionalRenderingFlagsEXT flags;

  void run(Execution& execution) const {
    execution.awaitWrites();
    execution.predicate = (load<uint32_t>(word) != 0) != ((flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT) != 0);
  }
};

struct EndCondition {
  void run(Execution& execution) const { execution.predicate = true; }
};

}  // namespace

void api::cmdBeginConditionalRendering(CommandBuffer& commands, const VkConditionalRenderingBeginInfoEXT& info) {
  commands.record(BeginCondition{from(info.buffer)->memory + info.offset, info.flags});
}

void api::cmdBeginConditionalRendering2(CommandBuffer& commands, const VkConditionalRenderingBeginInfo2EXT& info) {
  commands.record(
      BeginCondition{exactBytesAt(commands.device, info.addressRange.address, sizeof(uint32_t)).data(), info.flags});
}

void api::cmdEndConditionalRendering(CommandBuffer& commands) { commands.record(EndCondition{}); }

}  // namespace lanewise::vulkan
