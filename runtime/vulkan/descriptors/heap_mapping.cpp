#include "runtime/vulkan/descriptors/heap_mapping.h"

#include <fmt/core.h>

#include "jit/stages/graphics/shader_usage.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

using abi::BindingPlace;
using abi::HeapMapping;
using abi::HeapResource;
using abi::PushedNumber;

/// The structures for descriptors in a heap differ only in the members that they leave out.
template <typename Given>
void readDescriptorSource(Device& device, const Given& given, HeapMapping& mapping) {
  HeapMapping::Place& own = mapping.resource;
  HeapMapping::Place& sampler = mapping.combinedSampler;
  own.offset = given.heapOffset;
  sampler.offset = given.samplerHeapOffset;
  if constexpr (requires { given.pushOffset; }) {
    own.pushed = {.path = PushedNumber::Direct, .pushOffset = given.pushOffset, .scale = given.heapIndexStride};
    sampler.pushed = {
        .path = PushedNumber::Direct, .pushOffset = given.samplerPushOffset, .scale = given.samplerHeapIndexStride};
    mapping.packsIndices = given.useCombinedImageSamplerIndex;
  }
  if constexpr (requires { given.shaderRecordOffset; }) {
    own.pushed = {.path = PushedNumber::Record, .pushOffset = given.shaderRecordOffset, .scale = given.heapIndexStride};
    sampler.pushed = {.path = PushedNumber::Record,
                      .pushOffset = given.samplerShaderRecordOffset,
                      .scale = given.samplerHeapIndexStride};
    mapping.packsIndices = given.useCombinedImageSamplerIndex;
  }
  if constexpr (requires { given.addressOffset; }) {
    own.pushed.path = sampler.pushed.path = PushedNumber::Indirect;
    own.pushed.addressOffset = given.addressOffset;
    sampler.pushed.addressOffset = given.samplerAddressOffset;
  }
  if constexpr (requires { given.heapArrayStride; }) {
    own.stride = given.heapArrayStride;
    sampler.stride = given.samplerHeapArrayStride;
  } else {
    own.pushed.addressStride = sampler.pushed.addressStride = sizeof(uint32_t);
  }
  mapping.embedsSampler = given.pEmbeddedSampler != nullptr;
  if (given.pEmbeddedSampler != nullptr) mapping.embeddedSampler = Sampler(device, *given.pEmbeddedSampler).descriptor;
}

HeapMapping mappingOf(Device& device, const VkDescriptorSetAndBindingMappingEXT& info) {
  HeapMapping mapping{info.descriptorSet, info.firstBinding, info.bindingCount, info.resourceMask};
  const VkDescriptorMappingSourceDataEXT& data = info.sourceData;
  const auto indexed = [&](const auto& given) { return readDescriptorSource(device, given, mapping), mapping; };
  const auto contents = [&](BindingPlace place, uint32_t offset, PushedNumber pushed = {}) {
    return mapping.resource = {place, offset, 0, pushed}, mapping;
  };
  switch (info.source) {
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT: return indexed(data.constantOffset);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT: return indexed(data.pushIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT: return indexed(data.indirectIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT: return indexed(data.indirectIndexArray);
    case VK_DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT:
      return contents(BindingPlace::HeapData, data.heapData.heapOffset,
                      {PushedNumber::Direct, data.heapData.pushOffset});
    case VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT: return contents(BindingPlace::PushData, data.pushDataOffset);
    case VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT:
      return contents(BindingPlace::Address, 0, {PushedNumber::Direct, data.pushAddressOffset});
    case VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT:
      return contents(BindingPlace::Address, 0,
                      {PushedNumber::Indirect, data.indirectAddress.pushOffset, data.indirectAddress.addressOffset});
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_SHADER_RECORD_INDEX_EXT: return indexed(data.shaderRecordIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_DATA_EXT:
      return contents(BindingPlace::RecordData, data.shaderRecordDataOffset);
    case VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT:
      return contents(BindingPlace::Address, 0, {PushedNumber::Record, data.shaderRecordAddressOffset});
    default: return {};
  }
}

VkSpirvResourceTypeFlagsEXT maskOf(HeapResource resource) {
  return 1 << (static_cast<int>(resource == HeapResource::CombinedSampler ? HeapResource::CombinedImage : resource) -
               1);
}

const HeapMapping& findMapping(std::span<const HeapMapping> mappings, uint32_t binding, abi::HeapKey key) {
  for (const HeapMapping& mapping : mappings) {
    const bool hasBinding = binding >= mapping.firstBinding && binding - mapping.firstBinding < mapping.bindingCount;
    const bool hasKind = (mapping.resourceMask & maskOf(key.resource)) != 0;
    if (mapping.set == key.set && hasBinding && hasKind) return mapping;
  }
  throw Error(VK_ERROR_UNKNOWN,
              fmt::format("the shader uses set {}, binding {}, which no mapping covers", key.set, binding));
}

HeapMapping::Place placeOf(const HeapMapping& mapping, HeapResource resource) {
  constexpr uint32_t kImageBits = 20;
  HeapMapping::Place place = resource == HeapResource::CombinedSampler ? mapping.combinedSampler : mapping.resource;
  if (mapping.packsIndices == 0) return place;
  if (resource == HeapResource::CombinedImage) place.pushed.mask = (1 << kImageBits) - 1;
  if (resource == HeapResource::CombinedSampler) {
    const uint32_t scale = std::exchange(place.pushed, mapping.resource.pushed).scale;
    place.pushed.shift = kImageBits;
    place.pushed.scale = scale;
  }
  return place;
}

abi::BindingLayout layOut(Device& device, ir::Binding name, std::span<const HeapMapping> mappings) {
  using enum HeapResource;
  const auto key = abi::HeapKey::decode(name.set);
  const auto isAmong = [&](auto... kinds) { return ((key.resource == kinds) || ...); };
  const bool isSampler = isAmong(Sampler, CombinedSampler, AnySampler, SamplerHeap);
  const bool isBuffer = isAmong(UniformBuffer, ReadOnlyBuffer, WritableBuffer, AccelerationStructure, AnyBuffer);
  abi::BindingLayout layout{
      .set = name.set,
      .binding = name.binding,
      .place = isBuffer || key.isTexelBuffer != 0 ? BindingPlace::HeapRecords : BindingPlace::HeapSlots,
      .stride = 1,
      .count = UINT32_MAX,
      .mayBeStale = true,
      .heap = isSampler ? abi::kSamplerHeap : abi::kResourceHeap};
  if (isAmong(SamplerHeap, ResourceHeap)) layout.place = BindingPlace::HeapData;
  if (key.isDirect()) return layout;

  const HeapMapping& mapping = findMapping(mappings, name.binding, key);
  if (isSampler && mapping.embedsSampler != 0) {
    layout.place = BindingPlace::HeapRecords;
    layout.heap = abi::kHeapTable;
    layout.offset =
        device.heapTable.slotOf(mapping.embeddedSampler) * sizeof(abi::HeapSlot) + offsetof(abi::HeapSlot, sampler);
    layout.stride = 0;
    return layout;
  }
  const HeapMapping::Place place = placeOf(mapping, key.resource);
  if (place.place != BindingPlace::HeapSlots) layout.place = place.place;
  // What is no descriptor cannot be stale.
  layout.mayBeStale = layout.place <= BindingPlace::HeapSlots;
  layout.offset = place.offset;
  layout.stride = place.stride;
  layout.pushed = place.pushed;
  return abi::skipElements(layout, name.binding - mapping.firstBinding);
}

}  // namespace

std::vector<HeapMapping> heapMappingsIn(Device& device, const void* chain) {
  std::vector<HeapMapping> mappings;
  if (const auto* info = find<VkShaderDescriptorSetAndBindingMappingInfoEXT>(chain)) {
    for (const auto& given : items(info->pMappings, info->mappingCount)) mappings.push_back(mappingOf(device, given));
  }
  return mappings;
}

abi::Layout layoutOf(Device& device, const ir::Function& function, std::span<const HeapMapping> mappings) {
  std::map<uint64_t, abi::BindingLayout> known;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (!stages::namesBinding(inst->op)) return;
    const auto name = ir::fromImm<ir::Binding>(inst->imm);
    const auto [entry, isNew] = known.try_emplace(inst->imm);
    if (isNew) entry->second = layOut(device, name, mappings);
    if (inst->op == ir::Op::Descriptor && entry->second.place > BindingPlace::HeapSlots) {
      throw Error(VK_ERROR_UNKNOWN,
                  fmt::format("set {}, binding {} is an image or a sampler, but is mapped to the contents of a buffer",
                              abi::HeapKey::decode(name.set).set, name.binding));
    }
  });
  abi::Layout layout;
  for (const auto& [name, binding] : known) layout.push_back(binding);
  return layout;
}

std::vector<HeapMapping> usedMappings(const abi::Layout& layout, std::span<const HeapMapping> mappings) {
  using enum HeapResource;
  std::vector<HeapMapping> used;
  for (const abi::BindingLayout& binding : layout) {
    const auto key = abi::HeapKey::decode(binding.set);
    if (key.isDirect()) continue;
    const HeapMapping& given = findMapping(mappings, binding.binding, key);
    const auto own = [&](HeapMapping::Place place) {
      place.offset += (binding.binding - given.firstBinding) * place.stride;
      place.pushed.addressOffset += (binding.binding - given.firstBinding) * place.pushed.addressStride;
      return place;
    };
    const bool isCombined = key.resource == CombinedImage || key.resource == CombinedSampler;
    HeapMapping& mapping = used.emplace_back(HeapMapping{key.set, binding.binding, 1, maskOf(key.resource)});
    mapping.embedsSampler = isCombined || key.resource == Sampler ? given.embedsSampler : 0;
    if (mapping.embedsSampler != 0) mapping.embeddedSampler = given.embeddedSampler;
    if (isCombined || mapping.embedsSampler == 0) mapping.resource = own(given.resource);
    if (isCombined) mapping.packsIndices = given.packsIndices;
    if (isCombined && mapping.embedsSampler == 0) mapping.combinedSampler = own(given.combinedSampler);
    if (mapping.packsIndices != 0) mapping.combinedSampler.pushed = {.scale = mapping.combinedSampler.pushed.scale};
  }
  return used;
}

}  // namespace lanewise::vulkan
