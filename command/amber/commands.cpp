// The statements that act: RUN, BUILD, CLEAR, COPY and REPEAT.
#include <fmt/core.h>

#include <utility>

#include "command/amber/parser.h"
#include "command/spirv/reflection.h"

namespace lanewise::amber {
namespace {

using namespace workload;

PipelineExtras& graphicsPipeline(Parser& parser) {
  const size_t index = parser.pipelines.use(parser.in);
  if (!parser.workload.pipelines[index].graphics) parser.in.fail("only a graphics pipeline can be cleared");
  return parser.extras[index];
}

bool isStructure(const spirv::Types& types, spirv::Id variable) {
  const spirv::Id type = types.valueType(variable);
  return types.kind(types.isArray(type) ? types.part(type, 0) : type) == spv::OpTypeAccelerationStructureKHR;
}

// A driver may crash on a resource that is used but not bound. A pipeline that only clears may leave them out.
void checkResources(Parser& parser, Pipeline& pipeline) {
  std::map<Pipeline::Slot, bool> readOnly;
  std::vector<ShaderStage> stages;
  for (const Pipeline* part : parser.workload.withLibraries(pipeline))
    stages.insert(stages.end(), part->stages.begin(), part->stages.end());
  for (const ShaderStage& stage : stages) {
    const spirv::Module module(parser.workload.shaders[stage.shader].words);
    const spirv::Reflection shader(module, *module.findEntryPoint(stage.entryPoint, stage.stage));
    const auto failLacking = [&](const std::string& what) {
      parser.in.fail(fmt::format("the {} shader uses {}, which pipeline {} does not bind",
                                 shader::stageName(stage.stage), what, pipeline.name));
    };
    for (const spirv::Id variable : shader.descriptorVariables()) {
      const Pipeline::Slot slot = shader.slot(variable);
      if (!pipeline.bindings.contains(slot)) failLacking(fmt::format("set {} binding {}", slot.first, slot.second));
      const bool boundAsStructure = pipeline.bindings[slot].type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
      if (boundAsStructure != isStructure(shader.types, variable)) {
        failLacking(fmt::format("{} at set {} binding {}",
                                boundAsStructure ? "a buffer, image or sampler" : "an acceleration structure",
                                slot.first, slot.second));
      }
      readOnly.try_emplace(slot, true).first->second &= shader.isDeclaredReadOnly(variable);
    }
    if (!pipeline.pushConstants && !shader.variables(spv::StorageClassPushConstant).empty())
      failLacking("push constants");
    if (stage.stage == shader::Stage::Compute && stage.specialization.empty()) {
      pipeline.workgroupSize = shader.workgroupSize();
      pipeline.sharedBytes = shader.sharedBytes();
    }
  }
  for (auto& [slot, binding] : pipeline.bindings) binding.readOnly = readOnly[slot];
}

void parseRun(Parser& parser) {
  Tokens& in = parser.in;
  const bool timed = in.accept("TIMED_EXECUTION");
  const size_t pipeline = parser.pipelines.use(in);
  if (!std::exchange(parser.extras[pipeline].checked, true))
    checkResources(parser, parser.workload.pipelines[pipeline]);
  const Pipeline& chosen = parser.workload.pipelines[pipeline];
  Command command{.action = Dispatch{}, .timed = timed};
  if (!chosen.rays) parseScopes(parser, chosen, command);
  if (chosen.rays) {
    command.action = parseTrace(parser, pipeline);
  } else if (chosen.graphics) {
    command.action = parseDraw(parser, pipeline);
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
    // Too few bytes for an image of that shape and the target's format make a plain buffer.
    if (target.imageBytes() > target.data.size()) target.shape = {};
  }
  if (from == to || source.data.empty() || source.data.size() != target.data.size() || source.shape.samples > 1) {
    parser.in.fail("COPY takes two different single-sampled buffers of one size");
  }
  parser.add(Copy{from, to});
}

void parseRepeat(Parser& parser) {
  Tokens& in = parser.in;
  std::vector<Command>& commands = parser.workload.commands;
  const size_t start = commands.size();
  parser.add(Repeat{in.integer(1)});
  for (const int line = in.line(); in.inBlock(line); in.endLine()) {
    if (in.peek() == "REPEAT" || !parseCommand(parser)) in.failExpecting("RUN, BUILD, CLEAR, COPY, EXPECT or END");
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
    {"BUILD", parseBuild},
    {"EXPECT", parseExpect},
    {"COPY", parseCopy},
    {"REPEAT", parseRepeat},
    {"CLEAR", [](Parser& parser) { parser.add(graphicsPipeline(parser).clear); }},
    {"CLEAR_COLOR", parseClearColor},
    {"CLEAR_DEPTH", parseClearDepth},
    {"CLEAR_STENCIL", parseClearStencil}};

}  // namespace

bool parseCommand(Parser& parser) {
  const auto* parse = parser.in.acceptOneOf(kCommands);
  if (parse) (*parse)(parser);
  return parse != nullptr;
}

}  // namespace lanewise::amber
