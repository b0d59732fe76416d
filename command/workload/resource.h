// The memory of a workload: its buffers and images, with their initial content.
#pragma once

#include <string>
#include <vector>

#include "command/workload/element_type.h"

namespace lanewise::workload {

constexpr uint64_t kMaxResourceBytes = uint64_t{1} << 31;

struct ImageShape {
  VkImageViewType viewType = VK_IMAGE_VIEW_TYPE_2D;
  uint32_t width = 0, height = 1, depth = 1;  // The width is 0 for a resource that is only ever a buffer.
  uint32_t layers = 1, levels = 1, samples = 1;

  VkExtent3D extent(uint32_t level) const;
};

// Eight bytes of a resource that hold the device address of another.
struct Pointer {
  uint64_t byteOffset;
  size_t target;
};

// Memory that may serve as a buffer, as an image, or as each in turn. An image's levels follow each other unpadded.
struct Resource {
  std::string name;
  ElementType type;
  ImageShape shape;
  Bytes data;
  std::vector<Pointer> pointers;

  uint64_t elementCount() const { return data.size() / type.stride; }
  // The size of a level in elements, which in a compressed format are blocks of texels.
  VkExtent3D elementExtent(uint32_t level) const;
  uint64_t elementsBeforeLevel(uint32_t level) const;
  uint64_t stencilOffset(uint32_t level) const;
  uint64_t imageBytes() const;
};

// Gives the whole pages of `bytes` back to the system. They then read as zeros, and take no memory until written.
void discardPages(const Bytes& bytes);
// Does that for each resource that holds only zeros, as most targets do.
void discardZeros(const std::vector<Resource>& resources);

template <class T>
Bytes toBytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

}  // namespace lanewise::workload
