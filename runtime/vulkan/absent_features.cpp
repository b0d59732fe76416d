#include "runtime/vulkan/absent_features.h"

namespace lanewise::vulkan {
namespace {

[[noreturn]] void refuse(const std::string& feature) {
  throw Error(VK_ERROR_FEATURE_NOT_PRESENT, "the feature " + feature + " is not supported");
}

}  // namespace

SamplerYcbcrConversion::SamplerYcbcrConversion(Device&, const VkSamplerYcbcrConversionCreateInfo&) {
  refuse("samplerYcbcrConversion");
}

void api::queueBindSparse(Queue&, std::span<const VkBindSparseInfo>, Fence*) { refuse("sparseBinding"); }
void api::cmdSetPatchControlPoints(CommandBuffer&, uint32_t) { refuse("extendedDynamicState2PatchControlPoints"); }

// Without sparse resources these lists are empty, and without capture and replay these addresses are 0.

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
uint64_t api::getBufferOpaqueCaptureAddress(Device&, const VkBufferDeviceAddressInfo&) { return 0; }
uint64_t api::getDeviceMemoryOpaqueCaptureAddress(Device&, const VkDeviceMemoryOpaqueCaptureAddressInfo&) { return 0; }

}  // namespace lanewise::vulkan
