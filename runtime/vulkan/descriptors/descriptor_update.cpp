// Writes and copies descriptors. A record is a copy of what its view, sampler or buffer holds, so nothing is compiled.
#include <cstring>

#include "runtime/vulkan/descriptors/descriptor_set.h"
#include "runtime/vulkan/resources/acceleration_structure.h"
#include "runtime/vulkan/resources/buffer.h"
#include "runtime/vulkan/resources/image.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

/// Walks the elements of a set. An update that runs past the end of a binding goes on in the next.
class Cursor {
 public:
  Cursor(const Descriptors& set, uint32_t binding, uint32_t element)
      : set_(set),
        binding_(std::ranges::lower_bound(set.layout->bindings, binding, {}, &SetLayout::Binding::binding)),
        end_(set.layout->bindings.end()) {
    advance(element);
  }

  /// False past the end of the set, which a variable count may have cut short.
  bool isValid() const { return binding_ != end_ && offset() < storage().size(); }
  const SetLayout::Binding& binding() const { return *binding_; }
  std::byte* record() const { return storage().data() + offset(); }

  /// Null unless the binding has one.
  std::byte* writtenFlag() const { return binding_->hasWrittenFlag ? &storage()[binding_->offset - 1] : nullptr; }
  /// Whether the next `count` elements are the whole of the binding, or more.
  bool coversBinding(uint32_t count) const { return element_ == 0 && count >= binding_->count; }

  void advance(uint32_t elements = 1) {
    for (element_ += elements; binding_ != end_ && element_ >= binding_->count; ++binding_) element_ -= binding_->count;
  }

 private:
  size_t offset() const { return binding_->offset + size_t{element_} * binding_->stride; }
  std::span<std::byte> storage() const {
    const bool dynamic = binding_->place == abi::BindingPlace::DynamicBuffers;
    return dynamic ? std::as_writable_bytes(set_.dynamicBuffers) : set_.records;
  }

  const Descriptors& set_;
  std::vector<SetLayout::Binding>::const_iterator binding_;
  std::vector<SetLayout::Binding>::const_iterator end_;
  uint32_t element_ = 0;
};

enum class Source : uint8_t { Bytes, Buffer, BufferView, Image, Structure };

Source sourceOf(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return Source::Bytes;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return Source::BufferView;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return Source::Buffer;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return Source::Structure;
    default: return Source::Image;
  }
}

/// A mutable element has its sampler both where a sampler alone is and where a combined one is.
void writeSampler(const SetLayout::Binding& binding, std::byte* record, const abi::SamplerDescriptor& sampler) {
  store(record, sampler);
  store(record + binding.samplerOffset, sampler);
}

/// The members of the info that the type does not use may hold anything.
void writeImage(const SetLayout::Binding& binding, VkDescriptorType type, std::byte* record,
                const VkDescriptorImageInfo& info) {
  const bool takesSampler = binding.immutableSamplers.empty();
  if (type == VK_DESCRIPTOR_TYPE_SAMPLER) {
    if (takesSampler) writeSampler(binding, record, descriptorOf(info.sampler));
    return;
  }
  store(record,
        type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? storageDescriptorOf(info.imageView) : descriptorOf(info.imageView));
  if (type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && takesSampler) {
    store(record + binding.samplerOffset, descriptorOf(info.sampler));
  }
}

void writeElement(const SetLayout::Binding& binding, VkDescriptorType type, std::byte* record, const std::byte* data) {
  switch (sourceOf(type)) {
    case Source::Bytes: return store(record, *data);
    case Source::BufferView: return store(record, descriptorOf(load<VkBufferView>(data)));
    case Source::Image: return writeImage(binding, type, record, load<VkDescriptorImageInfo>(data));
    case Source::Structure:
      return store(record, describeStructure(rangeOf(load<VkAccelerationStructureKHR>(data)).address));
    case Source::Buffer: {
      const auto info = load<VkDescriptorBufferInfo>(data);
      if (info.buffer == VK_NULL_HANDLE) return store(record, writtenNull<abi::BufferDescriptor>());
      return store(record, describeBuffer(from(info.buffer), info.offset, info.range));
    }
  }
}

void copyDescriptors(const VkCopyDescriptorSet& copy) {
  Cursor source(from(copy.srcSet)->descriptors, copy.srcBinding, copy.srcArrayElement);
  Cursor target(from(copy.dstSet)->descriptors, copy.dstBinding, copy.dstArrayElement);
  for (uint32_t i = 0; i < copy.descriptorCount && source.isValid() && target.isValid(); ++i) {
    const SetLayout::Binding& binding = target.binding();
    // An immutable sampler, which ends its record, stays as it is.
    const size_t copiedBytes = binding.immutableSamplers.empty() ? binding.stride : binding.samplerOffset;
    if (source.binding().type == VK_DESCRIPTOR_TYPE_SAMPLER && copiedBytes != 0) {
      writeSampler(binding, target.record(), load<abi::SamplerDescriptor>(source.record()));
    } else {
      std::memmove(target.record(), source.record(), std::min<size_t>(copiedBytes, source.binding().stride));
    }
    if (std::byte* flag = target.writtenFlag(); flag != nullptr && source.writtenFlag() != nullptr) {
      *flag = *source.writtenFlag() | (target.coversBinding(copy.descriptorCount - i) ? std::byte{} : *flag);
    }
    source.advance();
    target.advance();
  }
}

template <typename Part>
const Part& partOf(const VkWriteDescriptorSet& info) {
  if (const Part* part = find<Part>(info.pNext)) return *part;
  throw Error(VK_ERROR_UNKNOWN, "the pNext chain of a VkWriteDescriptorSet lacks the structure that its type needs");
}

}  // namespace

abi::ImageDescriptor storageDescriptorOf(VkImageView handle) {
  const ImageView* view = from(handle);
  return view != nullptr && view->sliced ? *view->sliced : descriptorOf(handle);
}

void Descriptors::writeImmutableSamplers() const {
  for (const SetLayout::Binding& binding : layout->bindings) {
    for (uint32_t i = 0; i < binding.immutableSamplers.size(); ++i) {
      const size_t offset = binding.offset + size_t{i} * binding.stride + binding.samplerOffset;
      if (offset < records.size()) store(&records[offset], binding.immutableSamplers[i]);
    }
  }
}

void Descriptors::write(const VkDescriptorUpdateTemplateEntry& entry, const void* data) const {
  const size_t stride = sourceOf(entry.descriptorType) == Source::Bytes ? 1 : entry.stride;
  Cursor cursor(*this, entry.dstBinding, entry.dstArrayElement);
  for (uint32_t i = 0; i < entry.descriptorCount && cursor.isValid(); ++i, cursor.advance()) {
    writeElement(cursor.binding(), entry.descriptorType, cursor.record(),
                 static_cast<const std::byte*>(data) + entry.offset + i * stride);
    if (std::byte* flag = cursor.writtenFlag()) *flag = std::byte{1};
  }
}

void Descriptors::write(const VkWriteDescriptorSet& info) const {
  const auto writeFrom = [&](const void* data, size_t stride) {
    write({info.dstBinding, info.dstArrayElement, info.descriptorCount, info.descriptorType, 0, stride}, data);
  };
  switch (sourceOf(info.descriptorType)) {
    case Source::Bytes: return writeFrom(partOf<VkWriteDescriptorSetInlineUniformBlock>(info).pData, 1);
    case Source::Buffer: return writeFrom(info.pBufferInfo, sizeof(VkDescriptorBufferInfo));
    case Source::BufferView: return writeFrom(static_cast<const void*>(info.pTexelBufferView), sizeof(VkBufferView));
    case Source::Image: return writeFrom(info.pImageInfo, sizeof(VkDescriptorImageInfo));
    case Source::Structure:
      return writeFrom(
          static_cast<const void*>(partOf<VkWriteDescriptorSetAccelerationStructureKHR>(info).pAccelerationStructures),
          sizeof(VkAccelerationStructureKHR));
  }
}

void api::updateDescriptorSets(Device&, std::span<const VkWriteDescriptorSet> writes,
                               std::span<const VkCopyDescriptorSet> copies) {
  for (const VkWriteDescriptorSet& write : writes) from(write.dstSet)->descriptors.write(write);
  for (const VkCopyDescriptorSet& copy : copies) copyDescriptors(copy);
}

void api::updateDescriptorSetWithTemplate(Device&, DescriptorSet& set, DescriptorUpdateTemplate& updates,
                                          const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : updates.entries) set.descriptors.write(entry, data);
}

}  // namespace lanewise::vulkan
