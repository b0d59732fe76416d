// Descriptor buffers, in which the application lays out the same records that a set would hold.
#include "runtime/exec/dispatch.h"
#include "runtime/vulkan/descriptor_set.h"
#include "runtime/vulkan/image.h"
#include "runtime/vulkan/sampler.h"

namespace lanewise::vulkan {
namespace {

abi::BufferDescriptor describeBytes(const VkDescriptorAddressInfoEXT* info) {
  if (info == nullptr || info->address == 0) return {};
  const VkDeviceSize size = std::min<VkDeviceSize>(info->range, exec::kMaxBufferBytes);
  return {reinterpret_cast<std::byte*>(info->address), static_cast<uint32_t>(size)};
}

abi::TexelBufferDescriptor describeTexels(const VkDescriptorAddressInfoEXT* info) {
  if (info == nullptr || info->address == 0) return {};
  return abi::describeTexelBuffer(reinterpret_cast<std::byte*>(info->address), info->range, info->format);
}

abi::ImageDescriptor describeImage(const VkDescriptorImageInfo* info) {
  return descriptorOf(info != nullptr ? info->imageView : VK_NULL_HANDLE);
}

}  // namespace

void api::getDescriptorSetLayoutSize(Device&, DescriptorSetLayout& set, VkDeviceSize& size) {
  size = set.layout->recordBytes;
}

/// A binding without elements has the offset of the next.
void api::getDescriptorSetLayoutBindingOffset(Device&, DescriptorSetLayout& set, uint32_t number,
                                              VkDeviceSize& offset) {
  const auto found = std::ranges::lower_bound(set.layout->bindings, number, {}, &SetLayout::Binding::binding);
  offset = found != set.layout->bindings.end() ? found->offset : set.layout->recordBytes;
}

void api::getDescriptor(Device&, const VkDescriptorGetInfoEXT& info, std::span<std::byte> bytes) {
  std::byte* record = bytes.data();
  const VkDescriptorDataEXT& data = info.data;
  switch (info.type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: return store(record, descriptorOf(*data.pSampler));
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      store(record + sizeof(abi::ImageDescriptor), descriptorOf(data.pCombinedImageSampler->sampler));
      return store(record, describeImage(data.pCombinedImageSampler));
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE: return store(record, describeImage(data.pSampledImage));
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return store(record, describeImage(data.pStorageImage));
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return store(record, describeImage(data.pInputAttachmentImage));
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return store(record, describeTexels(data.pUniformTexelBuffer));
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return store(record, describeTexels(data.pStorageTexelBuffer));
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return store(record, describeBytes(data.pUniformBuffer));
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return store(record, describeBytes(data.pStorageBuffer));
    default: throw Error(VK_ERROR_UNKNOWN, "VkDescriptorType " + std::to_string(info.type) + " is not supported");
  }
}

}  // namespace lanewise::vulkan
