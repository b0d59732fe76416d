// Commands of transform feedback.
#include <algorithm>

#include "runtime/raster/renderer.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {
namespace {

/// Where the offset into each buffer is kept, or null.
using Counters = std::array<std::byte*, raster::kMaxFeedbackBuffers>;

Counters countersOf(uint32_t first, std::span<const VkBuffer> buffers, std::span<const VkDeviceSize> offsets) {
  Counters counters{};
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (const Buffer* buffer = from(buffers[i])) {
      counters.at(first + i) = buffer->memory + (offsets.empty() ? 0 : offsets[i]);
    }
  }
  return counters;
}

std::byte* counterAt(const Device& device, const VkBindTransformFeedbackBuffer2InfoEXT& info) {
  const auto [address, size] = info.addressRange;
  return size != 0 ? exactBytesAt(device, address, sizeof(uint32_t)).data() : nullptr;
}

Counters countersAt(const Device& device, uint32_t first,
                    std::span<const VkBindTransformFeedbackBuffer2InfoEXT> infos) {
  Counters counters{};
  for (const auto& info : infos) counters.at(first++) = counterAt(device, info);
  return counters;
}

uint32_t readCounter(const std::byte* counter) { return counter != nullptr ? load<uint32_t>(counter) : 0; }

void captureInto(Execution& execution, raster::FeedbackBuffer* buffers) {
  execution.drawState.queries.feedback = buffers;
  execution.drawStateChanged = true;
}

struct BindBuffer {
  uint32_t index;
  raster::FeedbackBuffer buffer;
  void run(Execution& execution) const { execution.feedback.at(index) = buffer; }
};

struct BeginFeedback {
  Counters counters;

  void run(Execution& execution) const {
    execution.awaitWrites();
    for (size_t i = 0; i < counters.size(); ++i) execution.feedback[i].offset = readCounter(counters[i]);
    captureInto(execution, execution.feedback.data());
  }
};

struct EndFeedback {
  Counters counters;

  void run(Execution& execution) const {
    execution.activeRenderer().flush();
    execution.finish();
    for (size_t i = 0; i < counters.size(); ++i) {
      if (counters[i] != nullptr) store<uint32_t>(counters[i], execution.feedback[i].offset);
    }
    captureInto(execution, nullptr);
  }
};

struct DrawByteCount {
  raster::Draw draw;
  const std::byte* counter;
  uint32_t skippedBytes;
  uint32_t stride;

  void run(Execution& execution) const {
    execution.awaitWrites();
    raster::Draw counted = draw;
    counted.count = (std::max(readCounter(counter), skippedBytes) - skippedBytes) / std::max(stride, 1U);
    execution.draw(counted);
  }
};

}  // namespace

void api::cmdBindTransformFeedbackBuffers(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> buffers,
                                          std::span<const VkDeviceSize> offsets, std::span<const VkDeviceSize> sizes) {
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    const auto range = describeBuffer(from(buffers[i]), offsets[i], sizes.empty() ? VK_WHOLE_SIZE : sizes[i]);
    commands.record(BindBuffer{first + i, {range.base, range.size}});
  }
}

void api::cmdBeginTransformFeedback(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> counters,
                                    std::span<const VkDeviceSize> offsets) {
  commands.record(BeginFeedback{countersOf(first, counters, offsets)});
}

void api::cmdEndTransformFeedback(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> counters,
                                  std::span<const VkDeviceSize> offsets) {
  commands.record(EndFeedback{countersOf(first, counters, offsets)});
}

void api::cmdDrawIndirectByteCount(CommandBuffer& commands, uint32_t instances, uint32_t firstInstance, Buffer& counter,
                                   VkDeviceSize offset, uint32_t skippedBytes, uint32_t stride) {
  commands.record(DrawByteCount{
      {.instanceCount = instances, .firstInstance = firstInstance}, counter.memory + offset, skippedBytes, stride});
}

void api::cmdBindTransformFeedbackBuffers2(CommandBuffer& commands, uint32_t first,
                                           std::span<const VkBindTransformFeedbackBuffer2InfoEXT> infos) {
  for (const auto& info : infos) {
    const auto range = describeRange(commands.device, info.addressRange.address, info.addressRange.size);
    commands.record(BindBuffer{first++, {range.base, range.size}});
  }
}

void api::cmdBeginTransformFeedback2(CommandBuffer& commands, uint32_t first,
                                     std::span<const VkBindTransformFeedbackBuffer2InfoEXT> counters) {
  commands.record(BeginFeedback{countersAt(commands.device, first, counters)});
}

void api::cmdEndTransformFeedback2(CommandBuffer& commands, uint32_t first,
                                   std::span<const VkBindTransformFeedbackBuffer2InfoEXT> counters) {
  commands.record(EndFeedback{countersAt(commands.device, first, counters)});
}

void api::cmdDrawIndirectByteCount2(CommandBuffer& commands, uint32_t instances, uint32_t firstInstance,
                                    const VkBindTransformFeedbackBuffer2InfoEXT& counter, uint32_t skippedBytes,
                                    uint32_t stride) {
  commands.record(DrawByteCount{{.instanceCount = instances, .firstInstance = firstInstance},
                                counterAt(commands.device, counter),
                                skippedBytes,
                                stride});
}

}  // namespace lanewise::vulkan
