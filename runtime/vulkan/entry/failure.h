// Where exceptions stop. Each of these is called from a handler, tells the user, and gives the code to return.
#pragma once

#include "generated/api.h"

namespace lanewise::vulkan {

VkResult reportFailure(Instance* instance = nullptr) noexcept;
/// Tells the messengers that the chain describes.
VkResult reportFailure(const VkInstanceCreateInfo* info) noexcept;
VkResult reportFailure(PhysicalDevice* physicalDevice) noexcept;
VkResult reportFailure(Device* device) noexcept;
VkResult reportFailure(Queue* queue) noexcept;
/// Recording returns nothing, so the code is kept for vkEndCommandBuffer.
VkResult reportFailure(CommandBuffer* commands) noexcept;

}  // namespace lanewise::vulkan
