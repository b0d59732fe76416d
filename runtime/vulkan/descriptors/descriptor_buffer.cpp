// Descriptor buffers, in which the application lays out the same records that a set would hold.
#include "runtime/vulkan/descriptors/descriptor_buffer.h"

#include "runtime/exec/dispatch.h"
#include "runtime/vulkan/descriptors/descriptor_set.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/acceleration_structure.h"
#include "runtime/vulkan/resources/image.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

/// A range is cut at the end of its allocation, so a wrong address gives the null descriptor.
std::span<std::byte> rangeOf(const Device& device, const VkDescriptorAddressInfoEXT* info) {
  return info != nullptr ? device.addresses.bytesAt(info->address, info->range) : std::span<std::byte>();
}

abi::TexelBufferDescriptor texelsOf(const Device& device, const VkDescriptorAddressInfoEXT* info) {
  return describeTexels(rangeOf(device, info), info != nullptr ? info->format : VK_FORMAT_UNDEFINED);
}

abi::ImageDescriptor describeImage(const VkDescriptorImageInfo* info) {
  return descriptorOf(info != nullptr ? info->imageView : VK_NULL_HANDLE);
}

}  // namespace

abi::BufferDescriptor describeBytes(std::span<std::byte> bytes) {
  if (bytes.empty()) return writtenNull<abi::BufferDescriptor>();
  return {bytes.data(), static_cast<uint32_t>(std::min<VkDeviceSize>(bytes.size(), exec::kMaxBufferBytes))};
}

abi::TexelBufferDescriptor describeTexels(std::span<std::byte> bytes, VkFormat format) {
  if (bytes.empty()) return writtenNull<abi::TexelBufferDescriptor>();
  return abi::describeTexelBuffer(bytes.data(), bytes.size(), format);
}

void api::getDescriptorSetLayoutSize(Device&, DescriptorSetLayout& set, VkDeviceSize& size) {
  size = set.layout->recordBytes;
}

/// A binding without elements has the offset of the next.
void api::getDescriptorSetLayoutBindingOffset(Device&, DescriptorSetLayout& set, uint32_t number,
                                              VkDeviceSize& offset) {
  const auto found = std::ranges::lower_bound(set.layout->bindings, number, {}, &SetLayout::Binding::binding);
  offset = found != set.layout->bindings.end() ? found->offset : set.layout->recordBytes;
}

void api::getDescriptor(Device& device, const VkDescriptorGetInfoEXT& info, std::span<std::byte> bytes) {
  std::byte* record = bytes.data();
  const VkDescriptorDataEXT& data = info.data;
  switch (info.type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: return store(record, descriptorOf(*data.pSampler));
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      store(record + sizeof(abi::ImageDescriptor), descriptorOf(data.pCombinedImageSampler->sampler));
      return store(record, describeImage(data.pCombinedImageSampler));
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE: return store(record, describeImage(data.pSampledImage));
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      return store(record,
                   storageDescriptorOf(data.pStorageImage != nullptr ? data.pStorageImage->imageView : VK_NULL_HANDLE));
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return store(record, describeImage(data.pInputAttachmentImage));
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return store(record, texelsOf(device, data.pUniformTexelBuffer));
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return store(record, texelsOf(device, data.pStorageTexelBuffer));
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return store(record, describeBytes(rangeOf(device, data.pUniformBuffer)));
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return store(record, describeBytes(rangeOf(device, data.pStorageBuffer)));
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
      return store(record, describeStructure(data.accelerationStructure));
    default: throw Error(VK_ERROR_UNKNOWN, "VkDescriptorType " + std::to_string(info.type) + " is not supported");
  }
}

}  // namespace lanewise::vulkan
