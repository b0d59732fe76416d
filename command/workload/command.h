// The steps of a workload: dispatches, draws, traces, builds, clears, copies and expectations.
#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "command/workload/element_type.h"

namespace lanewise::workload {

struct Dispatch {
  size_t pipeline;
  std::array<uint32_t, 3> groups;
  std::optional<size_t> indirect;  // Holds the numbers of groups instead.
};

struct TraceRays {
  size_t pipeline;
  std::array<std::optional<size_t>, 4> tables;  // By GroupKind, among those of the pipeline.
  std::array<uint32_t, 3> size{};
  std::optional<size_t> indirect;  // Holds the size instead.
};

struct Build {
  size_t structure;
  bool isUpdate = false;
};

struct VertexInput {
  size_t resource;
  uint32_t location;
  VkFormat format;
  uint32_t stride, offset = 0;
  VkVertexInputRate rate = VK_VERTEX_INPUT_RATE_VERTEX;
  uint32_t divisor = 1;
};

struct Draw {
  size_t pipeline;
  VkPrimitiveTopology topology;
  std::vector<VertexInput> inputs;
  std::optional<size_t> indices;
  uint32_t first = 0, count = 0, firstInstance = 0, instanceCount = 1;
  std::vector<VkMultiDrawInfoEXT> ranges;  // If there are any, they replace `first` and `count`.
  // A resource full of draw commands that replace all the numbers above, and one that says how many of them to run.
  std::optional<size_t> indirect, drawCount;
  std::optional<std::array<uint32_t, 3>> meshGroups;  // Only a draw with a mesh shader has them.

  uint32_t indirectStride() const {
    if (meshGroups) return sizeof(VkDrawMeshTasksIndirectCommandEXT);
    return indices ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  }
};

struct Clear {
  size_t pipeline = 0;
  std::array<uint32_t, 4> color{};  // 0 to 255.
  VkClearDepthStencilValue depthStencil{1, 0};
};

struct Copy {
  size_t from, to;
};

struct Margin {
  double amount = 0;
  bool percent = false;
};

enum class Comparator { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

struct ExpectValues {
  size_t resource;
  uint64_t byteOffset;
  Comparator comparator = Comparator::Equal;
  std::vector<Number> values;
  std::vector<Margin> margins;
};

struct ExpectPixels {
  size_t resource;
  uint32_t x, y, width, height;
  std::vector<uint32_t> color;  // Three or four values of 0 to 255.
  std::vector<Margin> margins;
};

struct ExpectSimilar {
  enum class Measure { Bytes, RootMeanSquare, Histogram, Picture };
  size_t resource, other;
  Measure measure;
  double limit = 0;  // For a picture, the steps by which a channel may differ.
};

// Runs the `length` commands that follow it `count` times.
struct Repeat {
  uint32_t count;
  size_t length;
};

// A 32-bit word that decides whether a draw or dispatch happens.
struct Condition {
  size_t resource;
  uint32_t byteOffset;
  bool inverted;
};

// Counts something during a draw or dispatch, and writes the result to a resource as 32-bit words.
struct Query {
  VkQueryType type;
  VkQueryPipelineStatisticFlags statistic = 0;
  uint32_t stream = 0;
  size_t resource = 0;
  uint32_t byteOffset = 0;

  uint32_t byteSize() const { return type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 8 : 4; }
};

using Action =
    std::variant<Dispatch, Draw, TraceRays, Build, Clear, Copy, Repeat, ExpectValues, ExpectPixels, ExpectSimilar>;

struct Command {
  Action action;
  int line = 0;
  bool timed = true;  // False for set-up that a benchmark leaves out.
  std::optional<Condition> condition;
  std::optional<Query> query;

  std::optional<size_t> pipelineThatRuns() const {
    if (const auto* dispatch = std::get_if<Dispatch>(&action)) return dispatch->pipeline;
    if (const auto* draw = std::get_if<Draw>(&action)) return draw->pipeline;
    if (const auto* trace = std::get_if<TraceRays>(&action)) return trace->pipeline;
    return std::nullopt;
  }
  bool isExpectation() const {
    return std::holds_alternative<ExpectValues>(action) || std::holds_alternative<ExpectPixels>(action) ||
           std::holds_alternative<ExpectSimilar>(action);
  }
};

}  // namespace lanewise::workload
