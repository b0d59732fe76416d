#include "command/vk/device.h"

namespace lanewise::vk {
namespace {

constexpr VkBufferUsageFlags kTransfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

struct QueueFamily {
  uint32_t index, timestampBits;
};

QueueFamily findQueueFamily(VkPhysicalDevice physical, bool graphics) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  const VkQueueFlags needed = VK_QUEUE_COMPUTE_BIT | (graphics ? VK_QUEUE_GRAPHICS_BIT : 0);
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & needed) == needed) return {i, families[i].timestampValidBits};
  }
  throw workload::Unsupported(graphics ? "a graphics queue" : "a compute queue");
}

}  // namespace

Device::Device(VkPhysicalDevice physical, Features& features, bool graphics) : features_(features) {
  vkGetPhysicalDeviceMemoryProperties(physical, &memory_);
  const auto [family, timestampBits] = findQueueFamily(physical, graphics);
  timestampBits_ = timestampBits;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const std::vector<const char*> extensions = features.enabledExtensions();
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features.enabledChain(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = countOf(extensions),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device_), "vkCreateDevice");
  vkGetDeviceQueue(device_, family, 0, &queue_);

  fence_ = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "vkCreateFence");
  const VkCommandPool pool = make(
      vkCreateCommandPool, vkDestroyCommandPool,
      {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family},
      "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo one{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &one, &commands_), "vkAllocateCommandBuffers");
}

Device::~Device() {
  for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
  freeLocalMemory();
  vkDestroyDevice(device_, nullptr);
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                                VkMemoryPropertyFlags preferred, const void* next) {
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (uint32_t type = 0; type < memory_.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1) == 0 || (memory_.memoryTypes[type].propertyFlags & wanted) != wanted)
        continue;
      const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, needs.size, type};
      VkDeviceMemory memory = VK_NULL_HANDLE;
      check(vkAllocateMemory(device_, &info, nullptr, &memory), "vkAllocateMemory");
      return memory;
    }
  }
  throw std::runtime_error("the device has no suitable memory type");
}

VkDeviceMemory Device::allocateLocal(const VkMemoryRequirements& needs, const void* next) {
  return localMemory_.emplace_back(allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, next));
}

void Device::freeLocalMemory() {
  for (const VkDeviceMemory memory : std::exchange(localMemory_, {})) vkFreeMemory(device_, memory, nullptr);
}

VkBuffer Device::makeBuffer(const VkBufferCreateInfo& info, VkMemoryRequirements& needs) {
  const VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer, info, "vkCreateBuffer");
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  return buffer;
}

Buffer Device::makeStagingBuffer(VkDeviceSize size) {
  VkMemoryRequirements needs;
  const VkBuffer buffer =
      makeBuffer({.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = kTransfers}, needs);
  const VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
               VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  own(memory, vkFreeMemory);
  check(vkBindBufferMemory(device_, buffer, memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  return {buffer, static_cast<uint8_t*>(mapped)};
}

Buffer Device::makeLocalBuffer(VkDeviceSize size, VkBufferUsageFlags usage) {
  return {makeLocalBuffer({.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage | kTransfers})};
}

VkBuffer Device::makeLocalBuffer(const VkBufferCreateInfo& info) {
  VkMemoryRequirements needs;
  const VkBuffer buffer = makeBuffer(info, needs);
  const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkDeviceMemory memory =
      allocateLocal(needs, info.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressable : nullptr);
  check(vkBindBufferMemory(device_, buffer, memory, 0), "vkBindBufferMemory");
  return buffer;
}

Addressable Device::makeAddressable(VkDeviceSize size, VkBufferUsageFlags usage, VkDeviceSize alignment) {
  const VkBuffer buffer = makeLocalBuffer(size + alignment, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT).handle;
  const VkDeviceAddress start = addressOf(buffer), aligned = (start + alignment - 1) / alignment * alignment;
  return {buffer, aligned - start, aligned};
}

Addressable Device::upload(std::span<const uint8_t> bytes, VkBufferUsageFlags usage, VkDeviceSize alignment) {
  const Addressable place = makeAddressable(bytes.size(), usage, alignment);
  if (bytes.empty()) return place;
  const Buffer staging = makeStagingBuffer(bytes.size());
  std::ranges::copy(bytes, staging.mapped);
  const VkBufferCopy whole{0, place.offset, bytes.size()};
  vkCmdCopyBuffer(commands(), staging.handle, place.buffer, 1, &whole);
  return place;
}

VkDeviceAddress Device::addressOf(VkBuffer buffer) const {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
  return vkGetBufferDeviceAddress(device_, &info);
}

VkImage Device::makeImage(const VkImageCreateInfo& info) {
  const VkImage image = make(vkCreateImage, vkDestroyImage, info, "vkCreateImage");
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  check(vkBindImageMemory(device_, image, allocateLocal(needs), 0), "vkBindImageMemory");
  return image;
}

VkCommandBuffer Device::commands() {
  if (!recording_) {
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(commands_, &info), "vkBeginCommandBuffer");
    recording_ = true;
    if (timestamps_) {
      vkCmdResetQueryPool(commands_, timestamps_, 0, 2);
      vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps_, 0);
    }
  }
  return commands_;
}

void Device::barrier() {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
}

void Device::submitAndWait() {
  if (!recording_) return;
  if (timestamps_) vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 1);
  const VkMemoryBarrier toHost{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &toHost, 0,
                       nullptr, 0, nullptr);
  recording_ = false;
  check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &info, fence_), "vkQueueSubmit");
  check(vkWaitForFences(device_, 1, &fence_, VK_TRUE, UINT64_MAX), "vkWaitForFences");
  check(vkResetFences(device_, 1, &fence_), "vkResetFences");
  if (!timestamps_) return;
  std::array<uint64_t, 2> ticks{};
  check(vkGetQueryPoolResults(device_, timestamps_, 0, 2, sizeof(ticks), ticks.data(), sizeof(ticks[0]),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  const uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - timestampBits_);
  busySeconds_ += static_cast<double>(elapsed) * features_.properties.limits.timestampPeriod * 1e-9;
}

void Device::startTimestamps() {
  if (timestampBits_ == 0) return;
  timestamps_ =
      make(vkCreateQueryPool, vkDestroyQueryPool,
           {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2},
           "vkCreateQueryPool");
}

}  // namespace lanewise::vk
