// VkQueryPool: occlusion, pipeline statistics, counts of primitives and timestamps.
#pragma once

#include "runtime/raster/draw_state.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct Query {
  std::array<uint64_t, raster::kStatisticCount> counters{};
  bool available = false;  ///< Guarded by the queue's lock. The counters are final once it is set.
};

struct QueryPool : Object {
  QueryPool(Device&, const VkQueryPoolCreateInfo& info);

  VkQueryType type;
  uint32_t reported;  ///< A bit for each counter that is a result.
  std::vector<Query> queries;
};

}  // namespace lanewise::vulkan
