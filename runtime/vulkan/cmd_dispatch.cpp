// Commands that run compute shaders.
#include <bit>
#include <cstring>

#include "jit/compiler/compute_program.h"
#include "runtime/exec/dispatch.h"
#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"

namespace lanewise::vulkan {
namespace {

constexpr int kComputeInvocations =
    std::countr_zero<uint32_t>(VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT);

struct Dispatch {
  exec::Grid grid;

  void run(Execution& execution) const {
    if (!execution.predicate || execution.compute == nullptr) return;
    const abi::Bindings& bindings = execution.bindings[VK_PIPELINE_BIND_POINT_COMPUTE];
    const compiler::ComputeKernel& kernel = execution.compute->kernelFor(bindings);
    exec::dispatch(execution.workers, kernel, bindings, grid);
    if (uint64_t* statistics = execution.drawState.queries.statistics) {
      statistics[kComputeInvocations] += uint64_t{kernel.invocations} * grid.count[0] * grid.count[1] * grid.count[2];
    }
  }
};

struct DispatchIndirect {
  const std::byte* counts;

  void run(Execution& execution) const {
    Dispatch dispatch;
    std::memcpy(dispatch.grid.count.data(), counts, sizeof(VkDispatchIndirectCommand));
    dispatch.run(execution);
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

}  // namespace lanewise::vulkan
