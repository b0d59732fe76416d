// The draws that device-generated commands make too.
#pragma once

#include <algorithm>

#include "runtime/vulkan/commands/execution.h"

namespace lanewise::vulkan {

inline raster::IndexBuffer indexBufferOf(std::span<const std::byte> bytes, VkIndexType type) {
  return {bytes.data(), bytes.size(), type == VK_INDEX_TYPE_UINT32 ? 4U : type == VK_INDEX_TYPE_UINT16 ? 2U : 1U};
}

inline raster::Draw drawOf(const VkDrawIndirectCommand& draw, const Execution&) {
  return {.count = draw.vertexCount,
          .instanceCount = draw.instanceCount,
          .first = draw.firstVertex,
          .firstInstance = draw.firstInstance};
}

inline raster::Draw drawOf(const VkDrawIndexedIndirectCommand& draw, const Execution& execution) {
  return {.indices = execution.indices,
          .count = draw.indexCount,
          .instanceCount = draw.instanceCount,
          .first = draw.firstIndex,
          .vertexOffset = draw.vertexOffset,
          .firstInstance = draw.firstInstance};
}

/// A grid beyond the limits has no workgroups.
inline raster::Draw drawOf(const VkDrawMeshTasksIndirectCommandEXT& draw, const Execution& execution) {
  const abi::MeshGrid grid{draw.groupCountX, draw.groupCountY, draw.groupCountZ};
  if (execution.predicate && abi::groupsIn(grid) == 0 && std::ranges::min(grid) != 0)
    execution.reportSkipped("a draw of meshes has more workgroups than the device's limits");
  return {.grid = grid};
}

template <typename Parameters>
struct Draw {
  Parameters parameters;
  uint32_t index = 0;  ///< Among the draws of one command.

  void run(Execution& execution) const {
    raster::Draw draw = drawOf(parameters, execution);
    draw.drawIndex = index;
    execution.draw(draw);
  }
};

template <typename Parameters>
struct DrawIndirect {
  std::span<const std::byte> records;
  uint32_t stride;
  uint32_t mostDraws;
  const std::byte* count = nullptr;

  void run(Execution& execution) const {
    execution.awaitWrites();
    const uint32_t draws = count != nullptr ? std::min(load<uint32_t>(count), mostDraws) : mostDraws;
    for (uint32_t index = 0; index < draws; ++index) {
      const size_t offset = size_t{index} * stride;
      if (offset + sizeof(Parameters) > records.size()) break;
      Draw<Parameters>{load<Parameters>(&records[offset]), index}.run(execution);
    }
  }
};

}  // namespace lanewise::vulkan
