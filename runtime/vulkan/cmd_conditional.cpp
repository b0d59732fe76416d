// Commands that make draws, dispatches and clears of attachments depend on a word of memory.
#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"

namespace lanewise::vulkan {
namespace {

struct BeginCondition {
  const std::byte* word;
  bool inverted;
  void run(Execution& execution) const { execution.predicate = (load<uint32_t>(word) != 0) != inverted; }
};

struct EndCondition {
  void run(Execution& execution) const { execution.predicate = true; }
};

}  // namespace

void api::cmdBeginConditionalRendering(CommandBuffer& commands, const VkConditionalRenderingBeginInfoEXT& info) {
  const bool inverted = (info.flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT) != 0;
  commands.record(BeginCondition{from(info.buffer)->memory + info.offset, inverted});
}

void api::cmdEndConditionalRendering(CommandBuffer& commands) { commands.record(EndCondition{}); }

}  // namespace lanewise::vulkan
