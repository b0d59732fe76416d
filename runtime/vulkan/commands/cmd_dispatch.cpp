// Commands that run compute shaders.
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {
namespace {

struct Dispatch {
  exec::Grid grid;
  void run(Execution& execution) const { execution.dispatch(grid); }
};

struct DispatchIndirect {
  const std::byte* counts;

  void run(Execution& execution) const {
    execution.awaitWrites();
    execution.dispatch({load<decltype(exec::Grid::count)>(counts)});
  }
};

}  // namespace

void api::cmdDispatchBase(CommandBuffer& commands, uint32_t baseX, uint32_t baseY, uint32_t baseZ, uint32_t x,
                          uint32_t y, uint32_t z) {
  commands.record(Dispatch{{.count = {x, y, z}, .base = {baseX, baseY, baseZ}}});
}

void api::cmdDispatch(CommandBuffer& commands, uint32_t x, uint32_t y, uint32_t z) {
  cmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

void api::cmdDispatchIndirect(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset) {
  commands.record(DispatchIndirect{buffer.memory + offset});
}

void api::cmdDispatchIndirect2(CommandBuffer& commands, const VkDispatchIndirect2InfoKHR& info) {
  commands.record(DispatchIndirect{
      exactBytesAt(commands.device, info.addressRange.address, sizeof(VkDispatchIndirectCommand)).data()});
}

}  // namespace lanewise::vulkan
