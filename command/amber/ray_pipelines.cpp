// The statements of a ray-tracing pipeline, and its RUN.
#include <fmt/core.h>

#include <algorithm>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;
using shader::Stage;

constexpr Choice<GroupKind> kTables[] = {{"RAYGEN", GroupKind::RayGeneration},
                                         {"MISS", GroupKind::Miss},
                                         {"HIT", GroupKind::Hit},
                                         {"CALL", GroupKind::Callable}};

GroupKind kindOf(Stage stage) {
  return stage == Stage::RayGeneration ? GroupKind::RayGeneration
         : stage == Stage::Miss        ? GroupKind::Miss
         : stage == Stage::Callable    ? GroupKind::Callable
                                       : GroupKind::Hit;
}

class RayPipelineReader {
 public:
  RayPipelineReader(Parser& parser, Pipeline& pipeline, PipelineExtras& extras)
      : parser_(parser), in_(parser.in), pipeline_(pipeline), rays_(*pipeline.rays), extras_(extras) {}

  bool readStatement() {
    constexpr Choice<uint32_t RayState::*> kLimits[] = {{"MAX_RAY_PAYLOAD_SIZE", &RayState::payloadBytes},
                                                        {"MAX_RAY_HIT_ATTRIBUTE_SIZE", &RayState::attributeBytes},
                                                        {"MAX_RAY_RECURSION_DEPTH", &RayState::recursionDepth}};
    constexpr Choice<void (RayPipelineReader::*)()> kStatements[] = {
        {"ATTACH", &RayPipelineReader::attach},
        {"SHADER_GROUP", &RayPipelineReader::group},
        {"SHADER_BINDING_TABLE", &RayPipelineReader::table},
        {"USE_LIBRARY", &RayPipelineReader::useLibraries},
        {"FLAGS", &RayPipelineReader::flags}};
    if (const auto* limit = in_.acceptOneOf(kLimits)) {
      rays_.** limit = in_.integer();
      return true;
    }
    const auto* read = in_.acceptOneOf(kStatements);
    if (read) (this->**read)();
    return read != nullptr;
  }

 private:
  uint32_t addStage(ShaderStage stage) {
    if (!isRayStage(stage.stage))
      in_.fail(fmt::format("a ray-tracing pipeline cannot have a {} shader", stageName(stage.stage)));
    pipeline_.stages.push_back(std::move(stage));
    return static_cast<uint32_t>(pipeline_.stages.size() - 1);
  }

  void attach() {
    const ShaderStage stage = parseStage(parser_, parser_.shaders.use(in_));
    const auto attached = extras_.stageOfShader.find(stage.shader);
    if (attached != extras_.stageOfShader.end() && pipeline_.stages[attached->second].stage == stage.stage) {
      pipeline_.stages[attached->second] = stage;
    } else {
      extras_.stageOfShader[stage.shader] = addStage(stage);
    }
  }

  // Groups share the stage of a shader, unless they give it options of their own.
  uint32_t member() {
    const size_t shader = parser_.shaders.use(in_);
    if (in_.peek() == "TYPE" || in_.peek() == "ENTRY_POINT" || in_.peek() == "SPECIALIZE")
      return addStage(parseStage(parser_, shader));
    if (!extras_.stageOfShader.contains(shader)) extras_.stageOfShader[shader] = addStage(parseStage(parser_, shader));
    return extras_.stageOfShader[shader];
  }

  void group() {
    ShaderGroup group{in_.word("a name for the shader group")};
    if (std::ranges::count(rays_.groups, group.name, &ShaderGroup::name) > 0)
      in_.fail(fmt::format("there is already a shader group named '{}'", group.name));
    while (!in_.atLineEnd()) {
      const uint32_t index = member();
      const Stage stage = pipeline_.stages[index].stage;
      for (const uint32_t other : group.stages) {
        if (group.kind != GroupKind::Hit || kindOf(stage) != GroupKind::Hit || pipeline_.stages[other].stage == stage) {
          in_.fail(fmt::format("the {} and {} shaders cannot share a group", stageName(pipeline_.stages[other].stage),
                               stageName(stage)));
        }
      }
      group.kind = kindOf(stage);
      group.stages.push_back(index);
    }
    rays_.groups.push_back(std::move(group));
  }

  void table() {
    BindingTable table{in_.word("a name for the binding table")};
    if (std::ranges::count(rays_.tables, table.name, &BindingTable::name) > 0)
      in_.fail(fmt::format("there is already a binding table named '{}'", table.name));
    for (const int line = in_.line(); in_.inBlock(line);) {
      BindingTable::Record record{in_.word("the name of a shader group")};
      if (!parser_.workload.findGroup(pipeline_, record.group))
        in_.fail(fmt::format("neither this pipeline nor its libraries have a shader group named '{}'", record.group));
      if (in_.accept("DATA")) record.data = parseBufferOf(parser_, 1);
      table.records.push_back(std::move(record));
    }
    rays_.tables.push_back(std::move(table));
  }

  void useLibraries() {
    constexpr size_t kMostLinked = 256;  // Libraries that use another twice would double the work at each level.
    const std::vector<Pipeline>& all = parser_.workload.pipelines;
    do {
      const size_t index = parser_.pipelines.use(in_);
      if (index == all.size() || !all[index].rays || !all[index].rays->isLibrary())
        in_.fail("a library is an earlier ray-tracing pipeline with FLAGS LIBRARY");
      rays_.libraries.push_back(index);
      if (parser_.workload.withLibraries(pipeline_).size() > kMostLinked)
        in_.fail(fmt::format("a pipeline and its libraries number at most {}", kMostLinked));
    } while (!in_.atLineEnd());
  }

  void flags() {
    constexpr Choice<VkFlags> kFlags[] = {{"LIBRARY", VK_PIPELINE_CREATE_LIBRARY_BIT_KHR}};
    rays_.flags |= parseFlags(in_, kFlags, UINT32_MAX);
  }

  Parser& parser_;
  Tokens& in_;
  Pipeline& pipeline_;
  RayState& rays_;
  PipelineExtras& extras_;
};

size_t parseTable(Parser& parser, const Pipeline& pipeline, GroupKind kind) {
  Tokens& in = parser.in;
  const std::string name = in.word("the name of a binding table");
  const std::vector<BindingTable>& tables = pipeline.rays->tables;
  const auto table = std::ranges::find(tables, name, &BindingTable::name);
  if (table == tables.end()) in.fail(fmt::format("pipeline {} has no binding table named '{}'", pipeline.name, name));
  if (kind == GroupKind::RayGeneration && table->records.empty()) in.fail(fmt::format("{} has no group", name));
  for (const BindingTable::Record& record : table->records) {
    if (parser.workload.findGroup(pipeline, record.group)->kind == kind) continue;
    in.fail(fmt::format("{} has the group {}, which does not belong in a {} table", name, record.group,
                        kTables[static_cast<size_t>(kind)].name));
  }
  return table - tables.begin();
}

}  // namespace

bool parseRayStatement(Parser& parser, Pipeline& pipeline, PipelineExtras& extras) {
  return RayPipelineReader(parser, pipeline, extras).readStatement();
}

void checkLibraries(const Parser& parser, const Pipeline& pipeline) {
  for (const Pipeline* part : parser.workload.withLibraries(pipeline)) {
    if (part->rays->payloadBytes == pipeline.rays->payloadBytes &&
        part->rays->attributeBytes == pipeline.rays->attributeBytes)
      continue;
    parser.in.fail(
        fmt::format("MAX_RAY_PAYLOAD_SIZE and MAX_RAY_HIT_ATTRIBUTE_SIZE must be those of the library {}", part->name));
  }
}

TraceRays parseTrace(Parser& parser, size_t index) {
  Tokens& in = parser.in;
  const Pipeline& pipeline = parser.workload.pipelines[index];
  if (pipeline.rays->isLibrary()) in.fail(fmt::format("{} is a library, which cannot run", pipeline.name));
  TraceRays trace{index};
  while (const GroupKind* kind = in.acceptOneOf(kTables)) {
    const auto place = static_cast<size_t>(*kind);
    if (trace.tables[place]) in.fail(fmt::format("a RUN has one {} table", kTables[place].name));
    trace.tables[place] = parseTable(parser, pipeline, *kind);
  }
  if (!trace.tables[0]) in.failExpecting("RAYGEN and a binding table");
  if (in.accept("INDIRECT")) {
    trace.indirect = parseBufferOf(parser, sizeof(VkTraceRaysIndirectCommandKHR));
  } else {
    trace.size = {in.integer(), in.integer(), in.integer()};
  }
  return trace;
}

}  // namespace lanewise::amber
