// Commands that run ray-tracing pipelines.
#include "runtime/rays/launch.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/pipelines/ray_tracing_pipeline.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {
namespace {

using Region = VkStridedDeviceAddressRegionKHR;
using Size = std::array<uint32_t, 3>;

struct Tables {
  Region generation;
  Region miss;
  Region hit;
  Region callable;
};

/// Conditional rendering does not apply to it.
void trace(Execution& execution, const Tables& tables, const Size& size) {
  if (execution.rayTracing == nullptr) throw Error(VK_ERROR_UNKNOWN, "rays are traced with no ray-tracing pipeline");
  Device& device = execution.device;
  const auto tableOf = [&](const Region& region) {
    return rays::RecordTable{device.addresses.bytesAt(region.deviceAddress), region.stride, region.size};
  };
  // The ray generation record is read now, and commands may have written it.
  execution.awaitWrites();
  rays::start(execution.workers,
              {&execution.rayTracing->program(), execution.bindings[BindPoint::RayTracing], tableOf(tables.generation),
               tableOf(tables.miss), tableOf(tables.hit), tableOf(tables.callable), size, device.monitor.get()});
}

struct TraceRays {
  Tables tables;
  Size size;
  void run(Execution& execution) const { trace(execution, tables, size); }
};

struct TraceRaysIndirect {
  Tables tables;
  const std::byte* size;

  void run(Execution& execution) const {
    execution.awaitWrites();
    trace(execution, tables, load<Size>(size));
  }
};

struct TraceRaysIndirect2 {
  const std::byte* command;

  void run(Execution& execution) const {
    execution.awaitWrites();
    const auto given = load<VkTraceRaysIndirectCommand2KHR>(command);
    trace(execution,
          {{given.raygenShaderRecordAddress, 0, given.raygenShaderRecordSize},
           {given.missShaderBindingTableAddress, given.missShaderBindingTableStride, given.missShaderBindingTableSize},
           {given.hitShaderBindingTableAddress, given.hitShaderBindingTableStride, given.hitShaderBindingTableSize},
           {given.callableShaderBindingTableAddress, given.callableShaderBindingTableStride,
            given.callableShaderBindingTableSize}},
          {given.width, given.height, given.depth});
  }
};

}  // namespace

void api::cmdTraceRays(CommandBuffer& commands, const Region& generation, const Region& miss, const Region& hit,
                       const Region& callable, uint32_t width, uint32_t height, uint32_t depth) {
  commands.record(TraceRays{{generation, miss, hit, callable}, {width, height, depth}});
}

void api::cmdTraceRaysIndirect(CommandBuffer& commands, const Region& generation, const Region& miss, const Region& hit,
                               const Region& callable, VkDeviceAddress size) {
  commands.record(
      TraceRaysIndirect{{generation, miss, hit, callable}, exactBytesAt(commands.device, size, sizeof(Size)).data()});
}

void api::cmdTraceRaysIndirect2(CommandBuffer& commands, VkDeviceAddress command) {
  commands.record(
      TraceRaysIndirect2{exactBytesAt(commands.device, command, sizeof(VkTraceRaysIndirectCommand2KHR)).data()});
}

}  // namespace lanewise::vulkan
