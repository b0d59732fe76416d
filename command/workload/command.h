// The steps of a workload: dispatches, draws, clears, copies and expectations.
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

  uint32_t indirectStride() const {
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

using Action = std::variant<Dispatch, Draw, Clear, Copy, Repeat, ExpectValues, ExpectPixels, ExpectSimilar>;

struct Command {
  Action action;
  int line = 0;
  bool timed = true;  // False for set-up that a benchmark leaves out.
  std::optional<Condition> condition;
  std::optional<Query> query;

  bool isExpectation() const {
    return std::holds_alternative<ExpectValues>(action) || std::holds_alternative<ExpectPixels>(action) ||
           std::holds_alternative<ExpectSimilar>(action);
  }
};

}  // namespace lanewise::workload
