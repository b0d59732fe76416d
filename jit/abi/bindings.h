// What a shader can reach when it runs, and where in a descriptor set each of its bindings is.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "jit/abi/address_table.h"
#include "jit/abi/image_calls.h"
#include "jit/abi/rays.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxDescriptorSets = 8;
inline constexpr uint32_t kMaxPushConstantBytes = 256;

/// A record of all zeros acts as the null descriptor, but was never written. So that checking mode can tell, the null
/// descriptor of a buffer or a view that the application does write has this base. Its size is still zero.
inline constexpr uintptr_t kWrittenNullBase = 256;

/// A uniform or storage buffer. The record of an acceleration structure has its device address for a base, and no size.
struct BufferDescriptor {
  std::byte* base = nullptr;
  uint32_t size = 0;
  uint32_t unused = 0;
};

struct BoundSet {
  const std::byte* records = nullptr;
  /// The set's dynamic buffers, with their offsets applied.
  const BufferDescriptor* dynamicBuffers = nullptr;
  uint32_t recordBytes = 0;
  uint32_t dynamicBufferBytes = 0;
};

/// A set that is not bound is all zeros, and reads as null descriptors.
struct Bindings {
  std::array<BoundSet, kMaxDescriptorSets> sets{};
  alignas(16) std::array<std::byte, kMaxPushConstantBytes> pushConstants{};
  ImageCalls* imageCalls = nullptr;  ///< Needed by every shader that uses an image or a texel buffer.
  const AddressTable* addresses = &kEmptyAddressTable;
  FindHits findHits = nullptr;  ///< Needed by every shader that has a ray query.
  bool hasHeaps = false;        ///< If so, the push constants may choose descriptors. See heaps.h.
};

enum class BindingPlace : uint32_t {
  Records,         ///< Element i is the record at `offset + i * stride` of BoundSet::records.
  DynamicBuffers,  ///< Likewise, in BoundSet::dynamicBuffers.
  InlineBlock,     ///< The buffer's contents are the `count` bytes at `offset` of BoundSet::records.
  // The others are for descriptor heaps. In those of a heap, the pushed number is added to the offset.
  HeapRecords,  ///< As Records, in a heap.
  HeapSlots,    ///< Likewise, but what is there is the number of the slot that holds the record.
  HeapData,     ///< The buffer's contents are in a heap, from `offset` on.
  PushData,     ///< Likewise, in the push constants.
  RecordData,   ///< Likewise, in the shader record.
  Address,      ///< The pushed number is the device address of the buffer's contents, or of an acceleration structure.
};

/// A number from the push constants, from the memory at a device address there, or from the shader record.
struct PushedNumber {
  enum Path : uint32_t { None, Direct, Indirect, Record };

  Path path = None;
  uint32_t pushOffset = 0;
  uint32_t addressOffset = 0;
  uint32_t addressStride = 0;  ///< From one element's number to the next.
  // Unless it is an address, it stands for `(number >> shift & mask) * scale`.
  uint32_t shift = 0;
  uint32_t mask = UINT32_MAX;
  uint32_t scale = 1;
  bool operator==(const PushedNumber&) const = default;
};

struct BindingLayout {
  uint32_t set = 0;
  uint32_t binding = 0;
  BindingPlace place = BindingPlace::Records;
  uint32_t offset = 0;
  uint32_t stride = 0;
  uint32_t count = 1;
  /// From an element's start to its sampler record: 0 for a sampler alone, past the view for a combined one.
  uint32_t samplerOffset = 0;
  bool hasWrittenFlag = false;  ///< Of an inline block: the byte before it is 0 until any of it is written.
  bool mayBeStale = false;      ///< An element that no invocation uses may name freed memory, or hold anything.
  uint32_t heap = 0;            ///< For a place in a heap, which of Bindings::sets that is.
  PushedNumber pushed;

  bool isMapped() const { return place >= BindingPlace::HeapRecords; }
  bool operator==(const BindingLayout&) const = default;
};

using Layout = std::vector<BindingLayout>;

}  // namespace lanewise::abi
