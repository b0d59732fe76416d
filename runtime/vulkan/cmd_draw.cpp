// Commands that draw and clear inside a pass.
#include <bit>

#include "runtime/raster/renderer.h"
#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/image.h"

namespace lanewise::vulkan {
namespace {

raster::Draw drawOf(const VkDrawIndirectCommand& draw, const Execution&) {
  return {.count = draw.vertexCount,
          .instanceCount = draw.instanceCount,
          .first = draw.firstVertex,
          .firstInstance = draw.firstInstance};
}

raster::Draw drawOf(const VkDrawIndexedIndirectCommand& draw, const Execution& execution) {
  return {.indices = execution.indices,
          .count = draw.indexCount,
          .instanceCount = draw.instanceCount,
          .first = draw.firstIndex,
          .vertexOffset = draw.vertexOffset,
          .firstInstance = draw.firstInstance};
}

template <typename Parameters>
struct Draw {
  Parameters parameters;
  uint32_t index = 0;  ///< Among the draws of one command.

  void run(Execution& execution) const {
    raster::Draw draw = drawOf(parameters, execution);
    draw.drawIndex = index;
    execution.draw(draw);
  }
};

template <typename Parameters>
struct DrawIndirect {
  std::span<const std::byte> records;
  uint32_t stride;
  uint32_t mostDraws;
  const std::byte* count = nullptr;

  void run(Execution& execution) const {
    const uint32_t draws = count != nullptr ? std::min(load<uint32_t>(count), mostDraws) : mostDraws;
    for (uint32_t index = 0; index < draws; ++index) {
      const size_t offset = size_t{index} * stride;
      if (offset + sizeof(Parameters) > records.size()) break;
      Draw<Parameters>{load<Parameters>(&records[offset]), index}.run(execution);
    }
  }
};

struct BindIndices {
  raster::IndexBuffer indices;
  void run(Execution& execution) const { execution.indices = indices; }
};

struct ClearAttachment {
  uint32_t attachment;
  raster::ClearValue value;
  VkClearRect where;

  void run(Execution& execution) const {
    if (!execution.predicate) return;
    execution.renderer->clear(attachment, value, std::bit_cast<raster::Rect>(where.rect), where.baseArrayLayer,
                              where.layerCount);
  }
};

}  // namespace

void api::cmdBindIndexBuffer(CommandBuffer& commands, Buffer* buffer, VkDeviceSize offset, VkIndexType type) {
  const std::span<std::byte> bytes = buffer != nullptr ? buffer->range(offset) : std::span<std::byte>();
  const uint32_t indexBytes = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
  commands.record(BindIndices{{bytes.data(), bytes.size(), indexBytes}});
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
