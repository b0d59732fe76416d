// Writing descriptors for heaps, and binding heaps.
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/descriptors/descriptor_buffer.h"
#include "runtime/vulkan/descriptors/descriptor_set.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/resources/acceleration_structure.h"
#include "runtime/vulkan/resources/image.h"
#include "runtime/vulkan/resources/sampler.h"

namespace lanewise::vulkan {
namespace {

template <typename Entry>
void write(const VkHostAddressRangeEXT& target, size_t bytes, const Entry& entry) {
  std::memset(target.address, 0, bytes);
  store(static_cast<std::byte*>(target.address), entry);
}

uint32_t slotOf(Device& device, VkDescriptorType type, const VkImageDescriptorInfoEXT* info) {
  HeapTable& table = device.heapTable;
  if (info == nullptr) return table.slotOf(table.lasting(), writtenNull<abi::ImageDescriptor>());
  const ImageView view(device, *info->pView);
  const bool isSliced = type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE && view.sliced;
  return table.slotOf(from(info->pView->image)->heapSlots, isSliced ? *view.sliced : view.descriptor);
}

std::span<std::byte> bytesOf(const Device& device, const VkDeviceAddressRangeEXT* range) {
  return range != nullptr ? device.addresses.bytesAt(range->address, range->size) : std::span<std::byte>();
}

bool isBuffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

void writeResource(Device& device, const VkResourceDescriptorInfoEXT& info, const VkHostAddressRangeEXT& target) {
  if (info.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
    const VkDeviceAddressRangeEXT* range = info.data.pAddressRange;
    return write(target, abi::kHeapBufferBytes, describeStructure(range != nullptr ? range->address : 0));
  }
  if (isBuffer(info.type)) {
    return write(target, abi::kHeapBufferBytes, describeBytes(bytesOf(device, info.data.pAddressRange)));
  }
  if (info.type != VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER && info.type != VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
    return write(target, abi::kHeapImageBytes, slotOf(device, info.type, info.data.pImage));
  }
  const VkTexelBufferDescriptorInfoEXT texels =
      info.data.pTexelBuffer != nullptr ? *info.data.pTexelBuffer : VkTexelBufferDescriptorInfoEXT{};
  write(target, abi::kHeapImageBytes, describeTexels(bytesOf(device, &texels.addressRange), texels.format));
}

struct BindHeap {
  uint32_t index;
  abi::BoundSet heap;
  abi::BoundSet table;

  void run(Execution& execution) const {
    execution.hasDescriptorsInBuffers = true;
    for (const BindPointInfo& info : kBindPoints) {
      abi::Bindings& bindings = execution.bindings[info.point];
      bindings.sets[index] = heap;
      bindings.sets[abi::kHeapTable] = table;
      bindings.hasHeaps = true;
    }
  }
};

void bindHeap(CommandBuffer& commands, uint32_t index, const VkBindHeapInfoEXT& info) {
  const abi::BufferDescriptor heap = describeBytes(bytesOf(commands.device, &info.heapRange));
  commands.record(BindHeap{index, {.records = heap.base, .recordBytes = heap.size}, commands.device.heapTable.bound()});
}

}  // namespace

VkDeviceSize api::getPhysicalDeviceDescriptorSize(PhysicalDevice&, VkDescriptorType type) {
  if (type == VK_DESCRIPTOR_TYPE_SAMPLER) return abi::kHeapSamplerBytes;
  return isBuffer(type) || type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ? abi::kHeapBufferBytes
                                                                                 : abi::kHeapImageBytes;
}

void api::writeSamplerDescriptors(Device& device, std::span<const VkSamplerCreateInfo> infos,
                                  std::span<const VkHostAddressRangeEXT> targets) {
  for (size_t i = 0; i < infos.size(); ++i) {
    write(targets[i], abi::kHeapSamplerBytes, device.heapTable.slotOf(Sampler(device, infos[i]).descriptor));
  }
}

void api::writeResourceDescriptors(Device& device, std::span<const VkResourceDescriptorInfoEXT> infos,
                                   std::span<const VkHostAddressRangeEXT> targets) {
  for (size_t i = 0; i < infos.size(); ++i) writeResource(device, infos[i], targets[i]);
}

void api::cmdBindSamplerHeap(CommandBuffer& commands, const VkBindHeapInfoEXT& info) {
  bindHeap(commands, abi::kSamplerHeap, info);
}

void api::cmdBindResourceHeap(CommandBuffer& commands, const VkBindHeapInfoEXT& info) {
  bindHeap(commands, abi::kResourceHeap, info);
}

// A sampler's record holds its border colour, so an index stands for nothing. It only has to be unique.

void api::registerCustomBorderColor(Device& device, const VkSamplerCustomBorderColorCreateInfoEXT&,
                                    VkBool32 isRequested, uint32_t& index) {
  const std::lock_guard lock(device.borderMutex);
  std::set<uint32_t>& taken = device.borderIndices;
  if (isRequested != VK_FALSE) {
    if (!taken.insert(index).second) throw Error(VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS);
    return;
  }
  // The count itself is free unless there are gaps below it.
  for (index = taken.size(); !taken.insert(index).second;) --index;
}

void api::unregisterCustomBorderColor(Device& device, uint32_t index) {
  const std::lock_guard lock(device.borderMutex);
  device.borderIndices.erase(index);
}

}  // namespace lanewise::vulkan
