// The statements that act: RUN, CLEAR, COPY, EXPECT and REPEAT.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tools/amber/parser.h"
#include "tools/spirv/reflection.h"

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

template <class Action>
void add(Parser& parser, Action action) {
  parser.workload.commands.push_back({std::move(action), parser.in.line(), false});
}

PipelineExtras& graphicsPipeline(Parser& parser) {
  const size_t index = parser.pipelines.use(parser.in);
  if (!parser.workload.pipelines[index].graphics) parser.in.fail("only a graphics pipeline can be cleared");
  return parser.extras[index];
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

Draw parseDrawArray(Parser& parser, size_t pipeline) {
  Tokens& in = parser.in;
  const PipelineExtras& extras = parser.extras[pipeline];
  in.expect("AS");
  Draw draw{
      pipeline,
      in.accept("TRIANGLE_fan") ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN : in.ordinal<VkPrimitiveTopology>(kTopologies),
      extras.inputs};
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
  return draw;
}

// A driver may crash on a resource that is used but not bound. A pipeline that only clears may leave them out.
void checkResources(Parser& parser, Pipeline& pipeline) {
  std::map<Pipeline::Slot, bool> readOnly;
  for (const ShaderStage& stage : pipeline.stages) {
    const spirv::Module module(parser.workload.shaders[stage.shader].words);
    const spirv::Reflection shader(module, *module.findEntryPoint(stage.entryPoint, stage.stage));
    const auto failLacking = [&](const std::string& what) {
      parser.in.fail(fmt::format("the {} shader uses {}, which pipeline {} does not bind",
                                 shader::stageName(stage.stage), what, pipeline.name));
    };
    for (const spirv::Id variable : shader.descriptorVariables()) {
      const Pipeline::Slot slot = shader.slot(variable);
      if (!pipeline.bindings.contains(slot)) failLacking(fmt::format("set {} binding {}", slot.first, slot.second));
      readOnly.try_emplace(slot, true).first->second &= shader.isDeclaredReadOnly(variable);
    }
    if (!pipeline.pushConstants && !shader.variables(spv::StorageClassPushConstant).empty())
      failLacking("push constants");
    if (!pipeline.graphics && stage.specialization.empty()) {
      pipeline.workgroupSize = shader.workgroupSize();
      pipeline.sharedBytes = shader.sharedBytes();
    }
  }
  for (auto& [slot, binding] : pipeline.bindings) binding.readOnly = readOnly[slot];
}

void parseRun(Parser& parser) {
  constexpr Choice<Draw (*)(Parser&, size_t)> kDraws[] = {
      {"DRAW_RECT", parseDrawRect}, {"DRAW_GRID", parseDrawGrid}, {"DRAW_ARRAY", parseDrawArray}};
  Tokens& in = parser.in;
  const bool timed = in.accept("TIMED_EXECUTION");
  const size_t pipeline = parser.pipelines.use(in);
  if (!std::exchange(parser.extras[pipeline].checked, true))
    checkResources(parser, parser.workload.pipelines[pipeline]);
  const bool graphics = parser.workload.pipelines[pipeline].graphics;
  Command command{.action = Dispatch{}, .timed = timed};
  parseScopes(parser, graphics, command);
  if (graphics) {
    command.action = in.oneOf(kDraws)(parser, pipeline);
  } else if (in.accept("INDIRECT")) {
    command.action = Dispatch{pipeline, {}, parseBufferOf(parser, sizeof(VkDispatchIndirectCommand))};
  } else {
    command.action = Dispatch{pipeline, {in.integer(), in.integer(), in.integer()}};
  }
  command.line = in.line();
  parser.workload.commands.push_back(std::move(command));
}

void parseCopy(Parser& parser) {
  const size_t from = parser.resources.use(parser.in);
  parser.in.expect("TO");
  const size_t to = parser.resources.use(parser.in);
  const Resource& source = parser.workload.resources[from];
  Resource& target = parser.workload.resources[to];
  if (target.data.empty()) {
    target.shape = source.shape;
    target.data.resize(source.data.size());
  }
  if (from == to || source.data.empty() || source.data.size() != target.data.size() || source.shape.samples > 1) {
    parser.in.fail("COPY takes two different single-sampled buffers of one size");
  }
  add(parser, Copy{from, to});
}

std::vector<Margin> parseMargins(Tokens& in) {
  std::vector<Margin> margins;
  if (!in.accept("TOLERANCE")) return margins;
  do {
    const std::string text = in.word("a tolerance");
    const bool percent = text.ends_with('%');
    const std::optional<Number> amount = Number::parse(std::string_view(text).substr(0, text.size() - percent));
    if (!amount || margins.size() == 4)
      in.fail(fmt::format("TOLERANCE takes one to four numbers, but found '{}'", text));
    margins.push_back({amount->real, percent || in.accept("%")});
  } while (!in.atLineEnd() && in.peek() != "EQ");
  return margins;
}

ExpectPixels parseExpectPixels(Tokens& in, size_t resource, uint32_t x) {
  constexpr Choice<int> kChannels[] = {{"EQ_RGB", 3}, {"EQ_RGBA", 4}};
  const uint32_t y = in.integer();
  in.expect("SIZE");
  ExpectPixels expect{resource, x, y, in.integer(1), in.integer(1)};
  for (int channels = in.oneOf(kChannels); channels > 0; --channels) expect.color.push_back(in.integer(0, 255));
  expect.margins = parseMargins(in);
  return expect;
}

ExpectValues parseExpectValues(Tokens& in, size_t resource, uint32_t offset) {
  constexpr std::string_view kComparators[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
  ExpectValues expect{.resource = resource, .byteOffset = offset, .margins = parseMargins(in)};
  expect.comparator = in.ordinal<Comparator>(kComparators);
  do {
    expect.values.push_back(in.number());
  } while (!in.atLineEnd());
  return expect;
}

size_t readableResource(Parser& parser) {
  const size_t index = parser.resources.use(parser.in);
  const Resource& resource = parser.workload.resources[index];
  if (resource.shape.samples > 1) parser.in.fail(fmt::format("{} is multisampled: resolve it first", resource.name));
  return index;
}

void parseExpect(Parser& parser) {
  constexpr std::string_view kForms[] = {"EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER", "IDX"};
  Tokens& in = parser.in;
  const size_t resource = readableResource(parser);
  if (in.accept("IDX")) {
    const uint32_t first = in.integer();
    if (in.atNumber()) return add(parser, parseExpectPixels(in, resource, first));
    return add(parser, parseExpectValues(in, resource, first));
  }
  const auto measure = in.ordinal<ExpectSimilar::Measure>(kForms);
  ExpectSimilar expect{resource, readableResource(parser), measure};
  if (measure != ExpectSimilar::Measure::Bytes) {
    in.expect("TOLERANCE");
    expect.limit = in.number().real;
  }
  add(parser, expect);
}

void parseRepeat(Parser& parser) {
  Tokens& in = parser.in;
  std::vector<Command>& commands = parser.workload.commands;
  const size_t start = commands.size();
  add(parser, Repeat{in.integer(1)});
  for (const int line = in.line(); in.inBlock(line); in.endLine()) {
    if (in.peek() == "REPEAT" || !parseCommand(parser)) in.failExpecting("RUN, CLEAR, COPY, EXPECT or END");
  }
  std::get<Repeat>(commands[start].action).length = commands.size() - start - 1;
}

void parseClearColor(Parser& parser) {
  for (uint32_t& channel : graphicsPipeline(parser).clear.color) channel = parser.in.integer(0, 255);
}

void parseClearDepth(Parser& parser) {
  Clear& clear = graphicsPipeline(parser).clear;
  clear.depthStencil.depth = parser.in.real();
}

void parseClearStencil(Parser& parser) {
  Clear& clear = graphicsPipeline(parser).clear;
  clear.depthStencil.stencil = parser.in.integer(0, 255);
}

constexpr Choice<void (*)(Parser&)> kCommands[] = {
    {"RUN", parseRun},
    {"EXPECT", parseExpect},
    {"COPY", parseCopy},
    {"REPEAT", parseRepeat},
    {"CLEAR", [](Parser& parser) { add(parser, graphicsPipeline(parser).clear); }},
    {"CLEAR_COLOR", parseClearColor},
    {"CLEAR_DEPTH", parseClearDepth},
    {"CLEAR_STENCIL", parseClearStencil}};

}  // namespace

bool parseCommand(Parser& parser) {
  for (const auto& [keyword, parse] : kCommands) {
    if (!parser.in.accept(keyword)) continue;
    parse(parser);
    return true;
  }
  return false;
}

}  // namespace lanewise::amber
