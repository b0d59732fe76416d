#include "runtime/vulkan/descriptors/descriptor_layout.h"

#include <algorithm>

#include "jit/abi/image_descriptor.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

abi::BindingLayout recordOf(VkDescriptorType type) {
  using abi::BindingPlace;
  switch (type) {
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return {.stride = sizeof(abi::BufferDescriptor)};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      return {.place = BindingPlace::DynamicBuffers, .stride = sizeof(abi::BufferDescriptor)};
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return {.stride = sizeof(abi::TexelBufferDescriptor)};
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return {.stride = sizeof(abi::ImageDescriptor)};
    case VK_DESCRIPTOR_TYPE_SAMPLER: return {.stride = sizeof(abi::SamplerDescriptor)};
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      return {.stride = sizeof(abi::ImageDescriptor) + sizeof(abi::SamplerDescriptor),
              .samplerOffset = sizeof(abi::ImageDescriptor)};
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return {.place = BindingPlace::InlineBlock, .stride = 1};
    default: throw Error(VK_ERROR_UNKNOWN, "VkDescriptorType " + std::to_string(type) + " is not supported");
  }
}

/// The types that the elements of a binding may have: its own, or those listed for a mutable one.
std::span<const VkDescriptorType> typesOf(const VkDescriptorSetLayoutCreateInfo& info, uint32_t index) {
  const VkDescriptorType& type = info.pBindings[index].descriptorType;
  if (type != VK_DESCRIPTOR_TYPE_MUTABLE_EXT) return {&type, 1};
  const auto* lists = find<VkMutableDescriptorTypeCreateInfoEXT>(info.pNext);
  if (lists == nullptr || index >= lists->mutableDescriptorTypeListCount) return {};
  const VkMutableDescriptorTypeListEXT& list = lists->pMutableDescriptorTypeLists[index];
  return items(list.pDescriptorTypes, list.descriptorTypeCount);
}

/// The largest of their records.
abi::BindingLayout recordOf(std::span<const VkDescriptorType> types) {
  abi::BindingLayout largest;
  for (const VkDescriptorType type : types) {
    if (const abi::BindingLayout record = recordOf(type); record.stride > largest.stride) largest = record;
  }
  return largest;
}

/// A sampler that the application stores itself is in one place only, so a shader has to know which.
bool canFindSamplers(const VkDescriptorSetLayoutCreateInfo& info) {
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) == 0) return true;
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    const auto has = [&](VkDescriptorType type) { return std::ranges::count(typesOf(info, i), type) != 0; };
    if (has(VK_DESCRIPTOR_TYPE_SAMPLER) && has(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)) return false;
  }
  return true;
}

SetLayout::Binding readBinding(const VkDescriptorSetLayoutBinding& info, std::span<const VkDescriptorType> types) {
  SetLayout::Binding binding{recordOf(types), info.descriptorType};
  binding.binding = info.binding;
  binding.count = info.descriptorCount;
  if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER || binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
    for (VkSampler sampler : items(info.pImmutableSamplers, binding.count)) {
      binding.immutableSamplers.push_back(from(sampler)->descriptor);
    }
  }
  return binding;
}

bool hasFlag(const VkDescriptorSetLayoutCreateInfo& info, uint32_t index, VkDescriptorBindingFlagBits flag) {
  const auto* flags = find<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext);
  return flags != nullptr && index < flags->bindingCount && (flags->pBindingFlags[index] & flag) != 0;
}

const VkDescriptorSetLayoutBinding* variableBinding(const VkDescriptorSetLayoutCreateInfo& info) {
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    if (hasFlag(info, i, VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)) return &info.pBindings[i];
  }
  return nullptr;
}

/// An inline block counts as one descriptor.
uint64_t descriptorsIn(const VkDescriptorSetLayoutBinding& binding) {
  if (binding.descriptorType != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) return binding.descriptorCount;
  return binding.descriptorCount <= kMaxInlineBlockBytes ? 1 : UINT32_MAX;
}

uint64_t descriptorsIn(const VkDescriptorSetLayoutCreateInfo& info) {
  uint64_t total = 0;
  for (const auto& binding : items(info.pBindings, info.bindingCount)) total += descriptorsIn(binding);
  return total;
}

}  // namespace

SetLayout::SetLayout(const VkDescriptorSetLayoutCreateInfo& info) {
  if (descriptorsIn(info) > kMaxSetDescriptors) throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  // In a descriptor buffer, the application stores the records and an inline block's bytes itself.
  const bool seesWrites = (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) == 0;
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    if (info.pBindings[i].descriptorCount == 0) continue;
    bindings.push_back(readBinding(info.pBindings[i], typesOf(info, i)));
    bindings.back().mayBeStale = !seesWrites || hasFlag(info, i, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  }
  std::ranges::sort(bindings, {}, &Binding::binding);
  for (Binding& binding : bindings) {
    for (const uint32_t word : {binding.binding, static_cast<uint32_t>(binding.type), binding.count}) {
      signature = (signature + word + 1) * 0x9E3779B97F4A7C15;
    }
    binding.hasWrittenFlag = seesWrites && binding.place == abi::BindingPlace::InlineBlock;
    if (binding.hasWrittenFlag) ++recordBytes;
    if (binding.place == abi::BindingPlace::DynamicBuffers) {
      binding.offset = dynamicBufferCount * binding.stride;
      dynamicBufferCount += binding.count;
    } else {
      binding.offset = (recordBytes + kBindingAlignment - 1) / kBindingAlignment * kBindingAlignment;
      recordBytes = binding.offset + binding.count * binding.stride;
    }
  }
  const VkDescriptorSetLayoutBinding* variable = variableBinding(info);
  lastIsVariable = variable != nullptr && variable->descriptorCount != 0;
}

uint32_t SetLayout::recordBytesWith(uint32_t variableCount) const {
  if (!lastIsVariable) return recordBytes;
  const Binding& last = bindings.back();
  return last.offset + std::min(variableCount, last.count) * last.stride;
}

DescriptorSetLayout::DescriptorSetLayout(Device&, const VkDescriptorSetLayoutCreateInfo& info)
    : layout(std::make_shared<SetLayout>(info)) {}

PipelineLayout::PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info) {
  for (uint32_t set = 0; set < info.setLayoutCount; ++set) {
    const DescriptorSetLayout* given = from(info.pSetLayouts[set]);
    sets.push_back(given != nullptr ? given->layout : nullptr);
    if (given == nullptr) continue;
    for (const abi::BindingLayout& binding : sets.back()->bindings) bindings.emplace_back(binding).set = set;
  }
}

void api::getDescriptorSetLayoutSupport(Device&, const VkDescriptorSetLayoutCreateInfo& info,
                                        VkDescriptorSetLayoutSupport& support) {
  const uint64_t total = descriptorsIn(info);
  support.supported = total <= kMaxSetDescriptors && canFindSamplers(info) ? VK_TRUE : VK_FALSE;
  auto* room = find<VkDescriptorSetVariableDescriptorCountLayoutSupport>(support.pNext);
  if (room == nullptr) return;
  const VkDescriptorSetLayoutBinding* variable = variableBinding(info);
  if (variable == nullptr || support.supported == VK_FALSE) {
    room->maxVariableDescriptorCount = 0;
  } else if (variable->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    room->maxVariableDescriptorCount = kMaxInlineBlockBytes;
  } else {
    room->maxVariableDescriptorCount = static_cast<uint32_t>(kMaxSetDescriptors - total + variable->descriptorCount);
  }
}

}  // namespace lanewise::vulkan
