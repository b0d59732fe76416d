#include "command/layer/staging.h"

#include <algorithm>
#include <utility>

#include "command/layer/device.h"

namespace lanewise::layer {
namespace {

constexpr VkDeviceSize kUsualBytes = VkDeviceSize{64} << 20;
// A multiple of the size of every texel.
constexpr VkDeviceSize kAlignment = 768;

uint32_t findMemoryType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed) {
  constexpr VkMemoryPropertyFlags kNeeded = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted : {kNeeded | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kNeeded}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw std::runtime_error("the device has no memory that the host can read");
}

}  // namespace

StagingBuffer::StagingBuffer(const Device& device, VkDeviceSize bytes) : size(bytes) {
  const calls::Functions& next = device.next;
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  require(next.CreateBuffer(device.handle, &info, nullptr, &start.buffer), "vkCreateBuffer");
  buffer_ = device.own(start.buffer, next.DestroyBuffer);
  VkMemoryRequirements needs;
  next.GetBufferMemoryRequirements(device.handle, start.buffer, &needs);
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                        findMemoryType(device.memory, needs.memoryTypeBits)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  require(next.AllocateMemory(device.handle, &allocation, nullptr, &memory), "vkAllocateMemory");
  memory_ = device.own(memory, next.FreeMemory);
  require(next.BindBufferMemory(device.handle, start.buffer, memory, 0), "vkBindBufferMemory");
  require(next.MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&start.mapped)),
          "vkMapMemory");
}

Staging::~Staging() { std::ranges::move(buffers_, std::back_inserter(pool_.idle)); }

calls::StagingPlace Staging::take(VkDeviceSize bytes) {
  if (buffers_.empty() || used_ + bytes > buffers_.back()->size) {
    auto& idle = pool_.idle;
    const auto found = std::ranges::find_if(idle, [&](const auto& buffer) { return buffer->size >= bytes; });
    buffers_.push_back(found != idle.end()
                           ? std::move(*found)
                           : std::make_unique<StagingBuffer>(pool_.device, std::max(bytes, kUsualBytes)));
    if (found != idle.end()) idle.erase(found);
    used_ = 0;
  }
  const calls::StagingPlace& start = buffers_.back()->start;
  const VkDeviceSize offset = std::exchange(used_, used_ + (bytes + kAlignment - 1) / kAlignment * kAlignment);
  return {start.buffer, offset, start.mapped + offset};
}

}  // namespace lanewise::layer
