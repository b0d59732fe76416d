// Core Vulkan has commands for features that are optional. These answer for the ones that the driver does not offer.
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

// Without sparse resources these lists are empty.

void api::getPhysicalDeviceSparseImageFormatProperties(PhysicalDevice&, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                       VkImageUsageFlags, VkImageTiling,
                                                       Enumeration<VkSparseImageFormatProperties>&) {}
void api::getPhysicalDeviceSparseImageFormatProperties2(PhysicalDevice&, const VkPhysicalDeviceSparseImageFormatInfo2&,
                                                        Enumeration<VkSparseImageFormatProperties2>&) {}
void api::getImageSparseMemoryRequirements(Device&, Image&, Enumeration<VkSparseImageMemoryRequirements>&) {}
void api::getImageSparseMemoryRequirements2(Device&, const VkImageSparseMemoryRequirementsInfo2&,
                                            Enumeration<VkSparseImageMemoryRequirements2>&) {}
void api::getDeviceImageSparseMemoryRequirements(Device&, const VkDeviceImageMemoryRequirements&,
                                                 Enumeration<VkSparseImageMemoryRequirements2>&) {}

}  // namespace lanewise::vulkan
