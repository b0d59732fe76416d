// VkDescriptorSet, the pool that owns it, and the templates that fill it.
#pragma once

#include "jit/abi/image_descriptor.h"
#include "runtime/vulkan/descriptors/descriptor_layout.h"
#include "runtime/vulkan/entry/pooled.h"

namespace lanewise::vulkan {

/// The null descriptor, as the application writes it.
template <typename Record>
Record writtenNull() {
  if constexpr (std::is_same_v<Record, abi::SamplerDescriptor>) {
    return {};
  } else if constexpr (std::is_same_v<Record, abi::ImageDescriptor>) {
    return {.texels = writtenNull<abi::TexelBufferDescriptor>()};
  } else {
    return {.base = reinterpret_cast<std::byte*>(abi::kWrittenNullBase)};
  }
}

/// The record of a view or a sampler, or the null descriptor.
template <typename Handle>
auto descriptorOf(Handle handle) {
  return handle != VK_NULL_HANDLE ? from(handle)->descriptor : writtenNull<decltype(from(handle)->descriptor)>();
}

/// As a storage image, a view of a 3D image may be limited to some slices.
abi::ImageDescriptor storageDescriptorOf(VkImageView handle);

/// The memory of a set, whether allocated from a pool or pushed into a command buffer.
struct Descriptors {
  void writeImmutableSamplers() const;
  void write(const VkWriteDescriptorSet& write) const;
  /// Every kind of write comes down to this one: elements at `data + entry.offset + i * entry.stride`.
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data) const;

  const SetLayout* layout = nullptr;
  std::span<std::byte> records;
  std::span<abi::BufferDescriptor> dynamicBuffers;
};

struct DescriptorSet : PooledObject {
  DescriptorSet(DescriptorPool&, std::shared_ptr<const SetLayout> setLayout, uint32_t variableCount);

  std::shared_ptr<const SetLayout> layout;
  /// From calloc, so that the pages of a huge set cost nothing until they are written.
  std::unique_ptr<void, void (*)(void*)> memory;
  Descriptors descriptors;
};

/// Sets come from the heap, so a pool never fragments, and only its number of sets can run out.
struct DescriptorPool : Object {
  DescriptorPool(Device&, const VkDescriptorPoolCreateInfo& info) : maxSets(info.maxSets) {}

  uint32_t maxSets;
  Pooled<DescriptorSet> sets;
};

struct DescriptorUpdateTemplate : Object {
  DescriptorUpdateTemplate(Device&, const VkDescriptorUpdateTemplateCreateInfo& info);

  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bindPoint;
};

}  // namespace lanewise::vulkan
