// Descriptor heaps. They exclude descriptor sets, and are bound in their place.
//
// A heap holds the records of buffers and texel buffers. Vulkan allows it too few bytes for those of images and
// samplers, so these are in a table of the device, and the heap holds the numbers of their slots there. Any number is
// harmless, which matters because a heap may hold other data too, and a record may be read without being used.
#pragma once

#include <bit>

#include "jit/abi/bindings.h"
#include "jit/abi/image_descriptor.h"
#include "jit/abi/sampler_descriptor.h"

namespace lanewise::abi {

// Indices of Bindings::sets.
inline constexpr uint32_t kResourceHeap = 0;
inline constexpr uint32_t kSamplerHeap = 1;
inline constexpr uint32_t kHeapTable = 2;

// What a descriptor takes in a heap. A texel buffer counts as an image.
inline constexpr uint32_t kHeapSamplerBytes = 16;
inline constexpr uint32_t kHeapBufferBytes = 16;
inline constexpr uint32_t kHeapImageBytes = 32;
static_assert(sizeof(BufferDescriptor) <= kHeapBufferBytes && sizeof(TexelBufferDescriptor) <= kHeapImageBytes);

/// Only one of the two is used. They lie apart so that neither is ever read as the other.
struct HeapSlot {
  ImageDescriptor image;
  SamplerDescriptor sampler;
};
inline constexpr uint32_t kHeapSlots = 1 << 20;  ///< The first is never written.

/// Those up to AccelerationStructure are in the order of VkSpirvResourceTypeFlagBitsEXT.
enum class HeapResource : uint8_t {
  // clang-format off
  None, Sampler, SampledImage, ReadOnlyImage, WritableImage, CombinedImage, UniformBuffer, ReadOnlyBuffer,
  WritableBuffer, AccelerationStructure, CombinedSampler,
  // These are for shaders that address a heap themselves. The index is then an offset in bytes.
  AnySampler, AnyImage, AnyBuffer, SamplerHeap, ResourceHeap
  // clang-format on
};

/// Resources of different kinds may share a binding and yet be mapped apart. So with heaps, this stands where a
/// shader's IR and its layout otherwise have the number of a set.
struct HeapKey {
  uint16_t set = 0;
  HeapResource resource = HeapResource::None;
  uint8_t isTexelBuffer = 0;

  static HeapKey decode(uint32_t bits) { return std::bit_cast<HeapKey>(bits); }
  bool isDirect() const { return resource >= HeapResource::AnySampler; }
  uint32_t encode() const { return std::bit_cast<uint32_t>(*this); }
};

/// Where the application says that some bindings are. It has no pointers, so a shader's binary can hold it.
struct HeapMapping {
  /// For the first binding, as in a BindingLayout.
  struct Place {
    BindingPlace place = BindingPlace::HeapSlots;
    uint32_t offset = 0;
    uint32_t stride = 0;
    PushedNumber pushed;
  };

  uint32_t set = 0;
  uint32_t firstBinding = 0;
  uint32_t bindingCount = 0;
  uint32_t resourceMask = 0;
  Place resource;
  Place combinedSampler;
  uint32_t packsIndices = 0;  ///< One pushed number holds those of both parts of a combined image sampler.
  uint32_t embedsSampler = 0;
  SamplerDescriptor embeddedSampler;
};

inline uint32_t offsetInSlot(const BindingLayout& binding) {
  return binding.heap == kSamplerHeap ? offsetof(HeapSlot, sampler) : offsetof(HeapSlot, image);
}

/// The same binding, without its first elements.
BindingLayout skipElements(BindingLayout binding, uint32_t count);

/// The record of the first element of a mapped image or sampler, or null. Generated code finds the same one.
const std::byte* findHeapRecord(const Bindings& bindings, const BindingLayout& binding);

}  // namespace lanewise::abi
