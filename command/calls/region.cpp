#include "command/calls/region.h"

#include "command/calls/functions.h"

namespace lanewise::calls {
namespace {

constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkAccessFlags kAccesses = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

bool isForOneAspect(VkImageLayout layout) {
  return layout >= VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL && layout <= VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
}

}  // namespace

void recordBarrier(const Functions& functions, VkCommandBuffer commands) {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            kAccesses | VK_ACCESS_HOST_READ_BIT};
  functions.CmdPipelineBarrier(commands, kAll, kAll | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
}

void recordTransition(const Functions& functions, VkCommandBuffer commands, const Region& region, VkImageLayout from,
                      VkImageLayout to) {
  if (!region.isImage() || from == to) return;
  const auto& [aspect, level, firstLayer, layers] = region.texels.imageSubresource;
  const VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = kAccesses,
      .oldLayout = from,
      .newLayout = to,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = reinterpret_cast<VkImage>(region.resource),
      .subresourceRange = {isForOneAspect(from) || isForOneAspect(to) ? aspect : region.imageAspects, level, 1,
                           firstLayer, layers}};
  functions.CmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void recordTransfer(const Functions& functions, VkCommandBuffer commands, Direction direction, const Region& region,
                    VkImageLayout layout, const StagingPlace& staging) {
  const bool uploads = direction == Direction::Upload;
  if (!region.isImage()) {
    const auto buffer = reinterpret_cast<VkBuffer>(region.resource);
    const VkBufferCopy range{uploads ? staging.offset : region.offset, uploads ? region.offset : staging.offset,
                             region.bytes};
    return functions.CmdCopyBuffer(commands, uploads ? staging.buffer : buffer, uploads ? buffer : staging.buffer, 1,
                                   &range);
  }
  const auto image = reinterpret_cast<VkImage>(region.resource);
  const VkImageLayout during = layout == VK_IMAGE_LAYOUT_GENERAL ? layout
                               : uploads                         ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL
                                                                 : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  VkBufferImageCopy texels = region.texels;
  texels.bufferOffset = staging.offset;
  recordTransition(functions, commands, region, layout, during);
  uploads ? functions.CmdCopyBufferToImage(commands, staging.buffer, image, during, 1, &texels)
          : functions.CmdCopyImageToBuffer(commands, image, during, staging.buffer, 1, &texels);
  recordTransition(functions, commands, region, during, layout);
}

}  // namespace lanewise::calls
