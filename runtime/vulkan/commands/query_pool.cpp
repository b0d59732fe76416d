#include "runtime/vulkan/commands/query_pool.h"

#include <bit>
#include <cstring>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/limits.h"
#include "runtime/vulkan/resources/buffer.h"

namespace lanewise::vulkan {
namespace {

struct ResetQueries {
  std::span<Query> queries;

  void resetOn(Device& device) const {
    device.queue.tasks.signal([this] { std::ranges::fill(queries, Query{}); });
  }
  void run(Execution& execution) const { resetOn(execution.device); }
};

struct CopyResults {
  std::span<const Query> queries;
  uint32_t reported;
  std::byte* target;
  VkDeviceSize stride;
  VkQueryResultFlags flags;

  bool has(VkQueryResultFlags flag) const { return (flags & flag) != 0; }
  size_t valueSize() const { return has(VK_QUERY_RESULT_64_BIT) ? 8 : 4; }

  /// From `target` to the end of the last result.
  VkDeviceSize extent() const {
    const size_t values = std::popcount(reported) + (has(VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) ? 1 : 0);
    return queries.empty() ? 0 : (queries.size() - 1) * stride + values * valueSize();
  }

  /// Little-endian, so the first four bytes of a value are the value wrapped to 32 bits.
  void write(const Query& query, bool available, std::byte* out) const {
    const size_t size = valueSize();
    for (size_t counter = 0; counter < query.counters.size(); ++counter) {
      if ((reported >> counter & 1) == 0) continue;
      const uint64_t value = available ? query.counters[counter] : 0;
      if (available || has(VK_QUERY_RESULT_PARTIAL_BIT)) std::memcpy(out, &value, size);
      out += size;
    }
    const uint64_t availability = available ? 1 : 0;
    if (has(VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)) std::memcpy(out, &availability, size);
  }

  VkResult copyOn(Device& device, bool waits) const {
    VkResult result = VK_SUCCESS;
    for (size_t i = 0; i < queries.size(); ++i) {
      const auto isAvailable = [&] { return queries[i].available; };
      exec::Queue& tasks = device.queue.tasks;
      const bool available =
          resultOf(waits ? tasks.waitUntil(isAvailable) : tasks.poll(&queries[i], isAvailable)) == VK_SUCCESS;
      write(queries[i], available, target + i * stride);
      if (!available) result = VK_NOT_READY;
    }
    return result;
  }

  /// On the queue, a query that is not available yet never will be.
  void run(Execution& execution) const {
    execution.awaitWrites();
    copyOn(execution.device, false);
  }
};

/// Which query is meant, among those that can be active together.
struct QueryKind {
  VkQueryType type;
  uint32_t stream;

  void countInto(Execution& execution, uint64_t* counters) const {
    raster::Queries& active = execution.drawState.queries;
    if (type == VK_QUERY_TYPE_OCCLUSION) active.samplesPassed = counters;
    if (type == VK_QUERY_TYPE_PIPELINE_STATISTICS) active.statistics = counters;
    if (type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT) active.captured.at(stream) = counters;
    if (type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT) active.generated.at(stream) = counters;
    if (type == VK_QUERY_TYPE_MESH_PRIMITIVES_GENERATED_EXT) active.meshPrimitives = counters;
    execution.drawStateChanged = true;
  }
};

struct BeginQuery {
  QueryKind kind;
  Query* query;
  void run(Execution& execution) const { kind.countInto(execution, query->counters.data()); }
};

struct EndQuery {
  QueryKind kind;
  Query* query;
  void run(Execution& execution) const {
    kind.countInto(execution, nullptr);
    execution.finishQuery(query);
  }
};

struct WriteTimestamp {
  Query* query;
  void run(Execution& execution) const { execution.writeTimestamp(query); }
};

uint32_t reportedCounters(const VkQueryPoolCreateInfo& info) {
  if (info.queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS) return info.pipelineStatistics;
  // Transform feedback counts the primitives that were written, and those that would have been.
  return info.queryType == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 0b11 : 0b1;
}

std::span<Query> range(QueryPool& pool, uint32_t first, uint32_t count) {
  return std::span(pool.queries).subspan(first, count);
}

}  // namespace

QueryPool::QueryPool(Device&, const VkQueryPoolCreateInfo& info)
    : type(info.queryType), reported(reportedCounters(info)) {
  // The kernel may grant more than there is, and then end the process when the queries are zeroed.
  if (info.queryCount > heapBytes() / sizeof(Query)) throw std::bad_alloc();
  queries.resize(info.queryCount);
}

void api::resetQueryPool(Device& device, QueryPool& pool, uint32_t first, uint32_t count) {
  ResetQueries{range(pool, first, count)}.resetOn(device);
}

VkResult api::getQueryPoolResults(Device& device, QueryPool& pool, uint32_t first, uint32_t count,
                                  std::span<std::byte> data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const CopyResults copy{range(pool, first, count), pool.reported, data.data(), stride, flags};
  return copy.copyOn(device, copy.has(VK_QUERY_RESULT_WAIT_BIT));
}

void api::cmdResetQueryPool(CommandBuffer& commands, QueryPool& pool, uint32_t first, uint32_t count) {
  commands.record(ResetQueries{range(pool, first, count)});
}

void api::cmdCopyQueryPoolResults(CommandBuffer& commands, QueryPool& pool, uint32_t first, uint32_t count,
                                  Buffer& target, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  commands.record(CopyResults{range(pool, first, count), pool.reported, target.memory + offset, stride, flags});
}

void api::cmdCopyQueryPoolResultsToMemory(CommandBuffer& commands, QueryPool& pool, uint32_t first, uint32_t count,
                                          const VkStridedDeviceAddressRangeKHR& target, VkAddressCommandFlagsKHR,
                                          VkQueryResultFlags flags) {
  CopyResults copy{range(pool, first, count), pool.reported, nullptr, target.stride, flags};
  copy.target = exactBytesAt(commands.device, target.address, copy.extent()).data();
  commands.record(copy);
}

void api::cmdBeginQueryIndexed(CommandBuffer& commands, QueryPool& pool, uint32_t query, VkQueryControlFlags,
                               uint32_t stream) {
  commands.record(BeginQuery{{pool.type, stream}, &pool.queries[query]});
}

void api::cmdEndQueryIndexed(CommandBuffer& commands, QueryPool& pool, uint32_t query, uint32_t stream) {
  commands.record(EndQuery{{pool.type, stream}, &pool.queries[query]});
}

void api::cmdBeginQuery(CommandBuffer& commands, QueryPool& pool, uint32_t query, VkQueryControlFlags flags) {
  cmdBeginQueryIndexed(commands, pool, query, flags, 0);
}

void api::cmdEndQuery(CommandBuffer& commands, QueryPool& pool, uint32_t query) {
  cmdEndQueryIndexed(commands, pool, query, 0);
}

void api::cmdWriteTimestamp2(CommandBuffer& commands, VkPipelineStageFlags2, QueryPool& pool, uint32_t query) {
  commands.record(WriteTimestamp{&pool.queries[query]});
}

void api::cmdWriteTimestamp(CommandBuffer& commands, VkPipelineStageFlagBits stage, QueryPool& pool, uint32_t query) {
  cmdWriteTimestamp2(commands, stage, pool, query);
}

}  // namespace lanewise::vulkan
