// The draws of a RUN: DRAW_RECT, DRAW_GRID, DRAW_ARRAY and DRAW_MESH.
#include <fmt/core.h>

#include <algorithm>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr std::string_view kTopologies[] = {"POINT_LIST",
                                            "LINE_LIST",
                                            "LINE_STRIP",
                                            "TRIANGLE_LIST",
                                            "TRIANGLE_STRIP",
                                            "TRIANGLE_FAN",
                                            "LINE_LIST_WITH_ADJACENCY",
                                            "LINE_STRIP_WITH_ADJACENCY",
                                            "TRIANGLE_LIST_WITH_ADJACENCY",
                                            "TRIANGLE_STRIP_WITH_ADJACENCY",
                                            "PATCH_LIST"};

VkPrimitiveTopology parseTopology(Tokens& in) {
  if (in.accept("TRIANGLE_fan")) return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;  // Scripts spell it both ways.
  return in.ordinal<VkPrimitiveTopology>(kTopologies);
}

// In normalized device coordinates.
struct Rectangle {
  float x, y, width, height;
};

Rectangle parseRectangle(Tokens& in, const Targets& targets) {
  const auto across = [&] { return in.real() / static_cast<float>(targets.width) * 2; };
  const auto down = [&] { return in.real() / static_cast<float>(targets.height) * 2; };
  in.expect("POS");
  const float x = across() - 1, y = down() - 1;
  in.expect("SIZE");
  return {x, y, across(), down()};
}

Draw drawPositions(Parser& parser, size_t pipeline, VkPrimitiveTopology topology, const std::vector<float>& xy) {
  const ElementType type = layOut({.rows = 2});
  const size_t buffer = parser.workload.addResource({.name = "positions", .type = type, .data = toBytes(xy)});
  return {pipeline, topology, {{buffer, 0, type.format, type.stride}}, {}, 0, static_cast<uint32_t>(xy.size() / 2)};
}

// The order of the corners, here and in a grid, is Amber's: it decides which face is the front.
Draw parseDrawRect(Parser& parser, size_t pipeline) {
  const auto [x, y, width, height] = parseRectangle(parser.in, parser.workload.pipelines[pipeline].targets);
  return drawPositions(parser, pipeline, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                       {x, y + height, x, y, x + width, y + height, x + width, y});
}

Draw parseDrawGrid(Parser& parser, size_t pipeline) {
  const Rectangle area = parseRectangle(parser.in, parser.workload.pipelines[pipeline].targets);
  parser.in.expect("CELLS");
  const uint32_t columns = parser.in.integer(1, 4096), rows = parser.in.integer(1, 4096);
  const auto xAt = [&](uint32_t i) {
    return area.x + area.width / static_cast<float>(columns) * static_cast<float>(i);
  };
  const auto yAt = [&](uint32_t i) { return area.y + area.height / static_cast<float>(rows) * static_cast<float>(i); };
  std::vector<float> xy;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column) {
      const float left = xAt(column), right = xAt(column + 1), top = yAt(row), bottom = yAt(row + 1);
      xy.insert(xy.end(), {right, bottom, left, bottom, left, top, right, bottom, left, top, right, top});
    }
  }
  return drawPositions(parser, pipeline, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, xy);
}

// How many indices or vertices the draw's buffers hold. Without buffers, any number can be drawn.
std::optional<uint64_t> capacity(const Workload& workload, const Draw& draw) {
  if (draw.indices) return workload.resources[*draw.indices].elementCount();
  std::optional<uint64_t> least;
  for (const VertexInput& input : draw.inputs) {
    if (input.rate != VK_VERTEX_INPUT_RATE_VERTEX) continue;
    const uint64_t size = workload.resources[input.resource].data.size();
    const uint64_t count = (size - std::min<uint64_t>(input.offset, size) + input.stride - 1) / input.stride;
    least = std::min(least.value_or(count), count);
  }
  return least;
}

void parseIndirect(Parser& parser, Draw& draw) {
  draw.indirect = parseBufferOf(parser, draw.indirectStride());
  if (parser.in.accept("DRAW_COUNT")) draw.drawCount = parseBufferOf(parser, 4);
}

void parseRanges(Tokens& in, Draw& draw) {
  constexpr size_t kMostRanges = 1024;  // The least maxMultiDrawCount.
  do {
    draw.ranges.push_back({in.integer(), in.integer()});
  } while (in.atNumber());
  if (draw.ranges.size() > kMostRanges) in.fail(fmt::format("a draw has at most {} RANGES", kMostRanges));
}

// Without a COUNT, a draw takes all that its buffers hold.
void settleCount(Parser& parser, Draw& draw, std::optional<uint32_t> count) {
  const Tokens& in = parser.in;
  const std::optional<uint64_t> available = capacity(parser.workload, draw);
  if (!draw.ranges.empty() && (count || draw.first != 0)) in.fail("RANGES replace START_IDX and COUNT");
  if (!draw.ranges.empty()) count = 0;
  if (!available && !count) in.fail("a draw without VERTEX_DATA needs a COUNT");
  uint64_t end = uint64_t{draw.first} + count.value_or(0);
  for (const VkMultiDrawInfoEXT& range : draw.ranges)
    end = std::max(end, uint64_t{range.firstVertex} + range.vertexCount);
  if (available && end > *available) {
    in.fail(
        fmt::format("the draw goes past the {} {} of its pipeline", *available, draw.indices ? "indices" : "vertices"));
  }
  draw.count = count ? *count : static_cast<uint32_t>(*available - draw.first);
}

Draw parseDrawArray(Parser& parser, size_t pipeline) {
  Tokens& in = parser.in;
  const PipelineExtras& extras = parser.extras[pipeline];
  in.expect("AS");
  Draw draw{pipeline, parseTopology(in), extras.inputs};
  std::optional<uint32_t> count;
  while (!in.atLineEnd()) {
    if (in.accept("INDEXED")) {
      if (!extras.indices) in.fail("an INDEXED draw needs INDEX_DATA in its pipeline");
      draw.indices = extras.indices;
    } else if (in.accept("INDIRECT")) {
      if (count || draw.first != 0 || draw.firstInstance != 0 || draw.instanceCount != 1 || !draw.ranges.empty())
        in.fail("an INDIRECT draw takes all its numbers from the buffer");
      parseIndirect(parser, draw);
      return draw;
    } else if (in.accept("RANGES")) {
      parseRanges(in, draw);
    } else if (in.accept("START_IDX")) {
      draw.first = in.integer();
    } else if (in.accept("COUNT")) {
      count = in.integer();
    } else if (in.accept("START_INSTANCE")) {
      draw.firstInstance = in.integer();
    } else if (in.accept("INSTANCE_COUNT")) {
      draw.instanceCount = in.integer();
    } else {
      in.failExpecting("INDEXED, START_IDX, COUNT, START_INSTANCE, INSTANCE_COUNT, RANGES or INDIRECT");
    }
  }
  settleCount(parser, draw, count);
  return draw;
}

Draw parseDrawMesh(Parser& parser, size_t pipeline) {
  Tokens& in = parser.in;
  if (!in.accept("DRAW_MESH")) in.failExpecting("DRAW_MESH, since the pipeline has a mesh shader");
  Draw draw{.pipeline = pipeline, .meshGroups = std::array<uint32_t, 3>{}};
  if (in.accept("INDIRECT")) {
    parseIndirect(parser, draw);
  } else {
    *draw.meshGroups = {in.integer(), in.integer(), in.integer()};
  }
  return draw;
}

}  // namespace

Draw parseDraw(Parser& parser, size_t pipeline) {
  if (parser.workload.pipelines[pipeline].has(shader::Stage::Mesh)) return parseDrawMesh(parser, pipeline);
  if (parser.in.peek() == "DRAW_MESH") parser.in.fail("DRAW_MESH needs a pipeline with a mesh shader");
  constexpr Choice<Draw (*)(Parser&, size_t)> kDraws[] = {
      {"DRAW_RECT", parseDrawRect}, {"DRAW_GRID", parseDrawGrid}, {"DRAW_ARRAY", parseDrawArray}};
  return parser.in.oneOf(kDraws)(parser, pipeline);
}

}  // namespace lanewise::amber
