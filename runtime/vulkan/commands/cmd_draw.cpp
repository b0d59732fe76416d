// Commands that draw and clear inside a pass.
#include "runtime/vulkan/commands/cmd_draw.h"

#include <bit>

#include "runtime/raster/renderer.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/buffer.h"
#include "runtime/vulkan/resources/image.h"

namespace lanewise::vulkan {
namespace {

struct BindIndices {
  raster::IndexBuffer indices;
  void run(Execution& execution) const { execution.indices = indices; }
};

/// It lasts until an index buffer is bound.
struct SetRestartIndex {
  uint32_t index;
  void run(Execution& execution) const { execution.indices.restartIndex = index; }
};

struct ClearAttachment {
  uint32_t attachment;
  raster::ClearValue value;
  VkClearRect where;

  void run(Execution& execution) const {
    if (!execution.predicate) return;
    execution.activeRenderer().clear(attachment, value, std::bit_cast<raster::Rect>(where.rect), where.baseArrayLayer,
                                     where.layerCount);
  }
};

template <typename Parameters>
void recordDrawsAt(CommandBuffer& commands, const VkStridedDeviceAddressRangeKHR& records, uint32_t mostDraws,
                   const VkDeviceAddressRangeKHR* count = nullptr) {
  commands.record(DrawIndirect<Parameters>{
      commands.device.addresses.bytesAt(records.address, records.size), static_cast<uint32_t>(records.stride),
      mostDraws, count != nullptr ? exactBytesAt(commands.device, count->address, sizeof(uint32_t)).data() : nullptr});
}

}  // namespace

void api::cmdBindIndexBuffer3(CommandBuffer& commands, const VkBindIndexBuffer3InfoKHR& info) {
  const auto [address, size] = info.addressRange;
  commands.record(BindIndices{indexBufferOf(commands.device.addresses.bytesAt(address, size), info.indexType)});
}

void api::cmdBindIndexBuffer2(CommandBuffer& commands, Buffer* buffer, VkDeviceSize offset, VkDeviceSize size,
                              VkIndexType type) {
  commands.record(
      BindIndices{indexBufferOf(buffer != nullptr ? buffer->range(offset, size) : std::span<std::byte>(), type)});
}

void api::cmdBindIndexBuffer(CommandBuffer& commands, Buffer* buffer, VkDeviceSize offset, VkIndexType type) {
  cmdBindIndexBuffer2(commands, buffer, offset, VK_WHOLE_SIZE, type);
}

void api::cmdSetPrimitiveRestartIndex(CommandBuffer& commands, uint32_t index) {
  commands.record(SetRestartIndex{index});
}

void api::cmdDraw(CommandBuffer& commands, uint32_t count, uint32_t instances, uint32_t first, uint32_t firstInstance) {
  commands.record(Draw<VkDrawIndirectCommand>{{count, instances, first, firstInstance}});
}

void api::cmdDrawIndexed(CommandBuffer& commands, uint32_t count, uint32_t instances, uint32_t first,
                         int32_t vertexOffset, uint32_t firstInstance) {
  commands.record(Draw<VkDrawIndexedIndirectCommand>{{count, instances, first, vertexOffset, firstInstance}});
}

void api::cmdDrawMulti(CommandBuffer& commands, std::span<const VkMultiDrawInfoEXT> draws, uint32_t instances,
                       uint32_t firstInstance, uint32_t stride) {
  for (uint32_t i = 0; i < draws.size(); ++i) {
    const auto [first, count] = load<VkMultiDrawInfoEXT>(std::as_bytes(draws).data() + size_t{i} * stride);
    commands.record(Draw<VkDrawIndirectCommand>{{count, instances, first, firstInstance}, i});
  }
}

void api::cmdDrawMultiIndexed(CommandBuffer& commands, std::span<const VkMultiDrawIndexedInfoEXT> draws,
                              uint32_t instances, uint32_t firstInstance, uint32_t stride,
                              const int32_t* sharedOffset) {
  for (uint32_t i = 0; i < draws.size(); ++i) {
    const std::byte* record = std::as_bytes(draws).data() + size_t{i} * stride;
    // With a shared offset the records may be packed so tightly that the last one has none of its own.
    const auto [first, count] = load<VkMultiDrawInfoEXT>(record);
    const int32_t offset =
        sharedOffset != nullptr ? *sharedOffset : load<VkMultiDrawIndexedInfoEXT>(record).vertexOffset;
    commands.record(Draw<VkDrawIndexedIndirectCommand>{{count, instances, first, offset, firstInstance}, i});
  }
}

void api::cmdDrawIndirect(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, uint32_t draws,
                          uint32_t stride) {
  commands.record(DrawIndirect<VkDrawIndirectCommand>{buffer.range(offset), stride, draws});
}

void api::cmdDrawIndexedIndirect(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, uint32_t draws,
                                 uint32_t stride) {
  commands.record(DrawIndirect<VkDrawIndexedIndirectCommand>{buffer.range(offset), stride, draws});
}

void api::cmdDrawIndirectCount(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, Buffer& count,
                               VkDeviceSize countOffset, uint32_t mostDraws, uint32_t stride) {
  commands.record(
      DrawIndirect<VkDrawIndirectCommand>{buffer.range(offset), stride, mostDraws, count.memory + countOffset});
}

void api::cmdDrawIndexedIndirectCount(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, Buffer& count,
                                      VkDeviceSize countOffset, uint32_t mostDraws, uint32_t stride) {
  commands.record(
      DrawIndirect<VkDrawIndexedIndirectCommand>{buffer.range(offset), stride, mostDraws, count.memory + countOffset});
}

void api::cmdDrawIndirect2(CommandBuffer& commands, const VkDrawIndirect2InfoKHR& info) {
  recordDrawsAt<VkDrawIndirectCommand>(commands, info.addressRange, info.drawCount);
}

void api::cmdDrawIndexedIndirect2(CommandBuffer& commands, const VkDrawIndirect2InfoKHR& info) {
  recordDrawsAt<VkDrawIndexedIndirectCommand>(commands, info.addressRange, info.drawCount);
}

void api::cmdDrawIndirectCount2(CommandBuffer& commands, const VkDrawIndirectCount2InfoKHR& info) {
  recordDrawsAt<VkDrawIndirectCommand>(commands, info.addressRange, info.maxDrawCount, &info.countAddressRange);
}

void api::cmdDrawIndexedIndirectCount2(CommandBuffer& commands, const VkDrawIndirectCount2InfoKHR& info) {
  recordDrawsAt<VkDrawIndexedIndirectCommand>(commands, info.addressRange, info.maxDrawCount, &info.countAddressRange);
}

void api::cmdDrawMeshTasks(CommandBuffer& commands, uint32_t x, uint32_t y, uint32_t z) {
  commands.record(Draw<VkDrawMeshTasksIndirectCommandEXT>{{x, y, z}});
}

void api::cmdDrawMeshTasksIndirect(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, uint32_t draws,
                                   uint32_t stride) {
  commands.record(DrawIndirect<VkDrawMeshTasksIndirectCommandEXT>{buffer.range(offset), stride, draws});
}

void api::cmdDrawMeshTasksIndirectCount(CommandBuffer& commands, Buffer& buffer, VkDeviceSize offset, Buffer& count,
                                        VkDeviceSize countOffset, uint32_t mostDraws, uint32_t stride) {
  commands.record(DrawIndirect<VkDrawMeshTasksIndirectCommandEXT>{buffer.range(offset), stride, mostDraws,
                                                                  count.memory + countOffset});
}

void api::cmdDrawMeshTasksIndirect2(CommandBuffer& commands, const VkDrawIndirect2InfoKHR& info) {
  recordDrawsAt<VkDrawMeshTasksIndirectCommandEXT>(commands, info.addressRange, info.drawCount);
}

void api::cmdDrawMeshTasksIndirectCount2(CommandBuffer& commands, const VkDrawIndirectCount2InfoKHR& info) {
  recordDrawsAt<VkDrawMeshTasksIndirectCommandEXT>(commands, info.addressRange, info.maxDrawCount,
                                                   &info.countAddressRange);
}

void api::cmdClearAttachments(CommandBuffer& commands, std::span<const VkClearAttachment> clears,
                              std::span<const VkClearRect> rects) {
  for (const VkClearAttachment& clear : clears) {
    forEachAspect(clear.aspectMask, [&](abi::Aspect aspect) {
      const uint32_t attachment = aspect == abi::Aspect::Color   ? clear.colorAttachment
                                  : aspect == abi::Aspect::Depth ? raster::kDepthAttachment
                                                                 : raster::kStencilAttachment;
      for (const VkClearRect& rect : rects) {
        commands.record(ClearAttachment{attachment, clearBits(clear.clearValue, aspect), rect});
      }
    });
  }
}

}  // namespace lanewise::vulkan
