#include "runtime/vulkan/sync/sync.h"

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

void changeEvent(Device& device, Event& event, bool isSet) {
  device.queue.tasks.signal([&] { event.isSet = isSet; });
}

struct ChangeEvent {
  Event* event;
  bool isSet;

  void run(Execution& execution) const {
    execution.finish();
    changeEvent(execution.device, *event, isSet);
  }
};

struct WaitForEvent {
  const Event* event;
  void run(Execution& execution) const {
    execution.finish();
    resultOf(execution.device.queue.tasks.waitUntil([this] { return event->isSet; }));
    execution.barrier();
  }
};

/// Layouts are all alike and memory is coherent, so a barrier only orders work. Its stages and resources are not
/// needed: the renderer knows what each phase of a pass touches, and nothing else has more than one stage.
struct Barrier {
  void run(Execution& execution) const {
    if (execution.renderer != nullptr) execution.renderer->barrier();
    execution.barrier();
  }
};

void recordWaits(CommandBuffer& commands, std::span<const VkEvent> events) {
  for (VkEvent event : events) commands.record(WaitForEvent{from(event)});
}

}  // namespace

VkResult api::getEventStatus(Device& device, Event& event) {
  const VkResult result = resultOf(device.queue.tasks.poll(&event, [&] { return event.isSet; }));
  return result == VK_SUCCESS ? VK_EVENT_SET : VK_EVENT_RESET;
}

void api::setEvent(Device& device, Event& event) { changeEvent(device, event, true); }
void api::resetEvent(Device& device, Event& event) { changeEvent(device, event, false); }

void api::cmdSetEvent2(CommandBuffer& commands, Event& event, const VkDependencyInfo&) {
  commands.record(ChangeEvent{&event, true});
}

void api::cmdResetEvent2(CommandBuffer& commands, Event& event, VkPipelineStageFlags2) {
  commands.record(ChangeEvent{&event, false});
}

void api::cmdWaitEvents2(CommandBuffer& commands, std::span<const VkEvent> events, std::span<const VkDependencyInfo>) {
  recordWaits(commands, events);
}

void api::cmdPipelineBarrier2(CommandBuffer& commands, const VkDependencyInfo&) { commands.record(Barrier{}); }

void api::cmdSetEvent(CommandBuffer& commands, Event& event, VkPipelineStageFlags) {
  cmdSetEvent2(commands, event, {});
}

void api::cmdResetEvent(CommandBuffer& commands, Event& event, VkPipelineStageFlags stages) {
  cmdResetEvent2(commands, event, stages);
}

void api::cmdWaitEvents(CommandBuffer& commands, std::span<const VkEvent> events, VkPipelineStageFlags,
                        VkPipelineStageFlags, std::span<const VkMemoryBarrier>, std::span<const VkBufferMemoryBarrier>,
                        std::span<const VkImageMemoryBarrier>) {
  recordWaits(commands, events);
}

void api::cmdPipelineBarrier(CommandBuffer& commands, VkPipelineStageFlags, VkPipelineStageFlags, VkDependencyFlags,
                             std::span<const VkMemoryBarrier>, std::span<const VkBufferMemoryBarrier>,
                             std::span<const VkImageMemoryBarrier>) {
  cmdPipelineBarrier2(commands, {});
}

}  // namespace lanewise::vulkan
