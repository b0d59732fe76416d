#include "command/workload/resource.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace lanewise::workload {

VkExtent3D ImageShape::extent(uint32_t level) const {
  return {std::max(width >> level, 1u), std::max(height >> level, 1u), std::max(depth >> level, 1u)};
}

VkExtent3D Resource::elementExtent(uint32_t level) const {
  const VkExtent3D texels = shape.extent(level);
  return {(texels.width - 1) / type.blockWidth + 1, (texels.height - 1) / type.blockHeight + 1, texels.depth};
}

uint64_t Resource::elementsBeforeLevel(uint32_t level) const {
  uint64_t count = 0;
  for (uint32_t i = 0; i < level; ++i) {
    const VkExtent3D extent = elementExtent(i);
    count += uint64_t{extent.width} * extent.height * extent.depth * shape.layers;
  }
  return count;
}

uint64_t Resource::stencilOffset(uint32_t level) const {
  const uint64_t depthBytes = type.hasDepth ? elementsBeforeLevel(shape.levels) * type.stride : 0;
  return (depthBytes + 3) / 4 * 4 + elementsBeforeLevel(level);
}

uint64_t Resource::imageBytes() const {
  return type.hasStencil ? stencilOffset(shape.levels) : elementsBeforeLevel(shape.levels) * type.stride;
}

void discardPages(const Bytes& bytes) {
  const auto page = static_cast<size_t>(getpagesize());
  void* start = const_cast<uint8_t*>(bytes.data());
  size_t size = bytes.size();
  if (std::align(page, page, start, size)) madvise(start, size / page * page, MADV_DONTNEED);
}

void discardZeros(const std::vector<Resource>& resources) {
  for (const Resource& resource : resources) {
    const Bytes& data = resource.data;
    if (!data.empty() && data[0] == 0 && std::memcmp(data.data(), data.data() + 1, data.size() - 1) == 0)
      discardPages(data);
  }
}

}  // namespace lanewise::workload
