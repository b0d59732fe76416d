// What a shader can reach when it runs, and where in a descriptor set each of its bindings is.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "jit/abi/image_calls.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxDescriptorSets = 8;
inline constexpr uint32_t kMaxPushConstantBytes = 256;

/// A uniform or storage buffer. As with every record, all zeros is the null descriptor.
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
};

enum class BindingPlace : uint32_t {
  Records,         ///< Element i is the record at `offset + i * stride` of BoundSet::records.
  DynamicBuffers,  ///< Likewise, in BoundSet::dynamicBuffers.
  InlineBlock,     ///< The buffer's contents are the `count` bytes at `offset` of BoundSet::records.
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
  bool operator==(const BindingLayout&) const = default;
};

using Layout = std::vector<BindingLayout>;

}  // namespace lanewise::abi
