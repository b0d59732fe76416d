// The PIPELINE and DERIVE_PIPELINE statements.
#include <fmt/core.h>

#include <algorithm>

#include "command/amber/parser.h"
#include "command/spirv/module.h"

namespace lanewise::amber {
namespace {

using namespace workload;
using shader::Stage;

class PipelineReader {
 public:
  PipelineReader(Parser& parser, Pipeline pipeline, PipelineExtras extras)
      : parser_(parser), in_(parser.in), pipeline_(std::move(pipeline)), extras_(std::move(extras)) {}

  void read() {
    for (const int line = in_.line(); in_.inBlock(line); in_.endLine()) readStatement();
    checkStages();
    if (pipeline_.pushesLastSet) checkPushedSet();
    if (pipeline_.graphics) completeTargets(parser_, pipeline_, extras_.resolves);
    extras_.clear.pipeline = parser_.workload.pipelines.size();
    parser_.workload.pipelines.push_back(std::move(pipeline_));
    parser_.extras.push_back(std::move(extras_));
  }

 private:
  void readStatement() {
    constexpr Choice<void (PipelineReader::*)()> kStatements[] = {
        {"ATTACH", &PipelineReader::attach},          {"BIND", &PipelineReader::bind},
        {"VERTEX_DATA", &PipelineReader::vertexData}, {"INDEX_DATA", &PipelineReader::indexData},
        {"FRAMEBUFFER_SIZE", &PipelineReader::size},  {"FRAMEBUFFER_LAYERS", &PipelineReader::layers},
        {"VIEW_MASK", &PipelineReader::viewMask},     {"PUSH_DESCRIPTORS", &PipelineReader::pushDescriptors},
        {"SUBGROUP", &PipelineReader::subgroup},      {"SHADER_OPTIMIZATION", &PipelineReader::optimize}};
    if (pipeline_.rays && parseRayStatement(parser_, pipeline_, extras_)) return;
    if (const auto* read = in_.acceptOneOf(kStatements)) return (this->**read)();
    if (!parseGraphicsState(in_, pipeline_.state))
      in_.failExpecting(
          fmt::format("END or a pipeline statement, such as {} or BIND", pipeline_.rays ? "SHADER_GROUP" : "ATTACH"));
  }

  Resource& resource(size_t index) { return parser_.workload.resources[index]; }

  void attach() {
    ShaderStage stage = parseStage(parser_, parser_.shaders.use(in_));
    std::erase_if(pipeline_.stages, [&](const ShaderStage& other) { return other.stage == stage.stage; });
    pipeline_.stages.push_back(std::move(stage));
  }

  ShaderStage& attachedShader() {
    // By its name, which an optimized copy keeps.
    const std::vector<Shader>& shaders = parser_.workload.shaders;
    const std::string& name = shaders[parser_.shaders.use(in_)].name;
    const auto stage = std::ranges::find_if(
        pipeline_.stages, [&](const ShaderStage& attached) { return shaders[attached.shader].name == name; });
    if (stage == pipeline_.stages.end()) in_.fail("that shader is not attached to this pipeline");
    return *stage;
  }

  void subgroup() {
    ShaderStage& stage = attachedShader();
    const auto setFlag = [&](VkPipelineShaderStageCreateFlags flag) {
      stage.subgroupFlags = in_.onOff() ? stage.subgroupFlags | flag : stage.subgroupFlags & ~flag;
    };
    for (const int line = in_.line(); in_.inBlock(line);) {
      if (in_.accept("FULLY_POPULATED")) {
        setFlag(VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
      } else if (in_.accept("VARYING_SIZE")) {
        setFlag(VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT);
      } else if (in_.accept("REQUIRED_SIZE")) {
        stage.subgroupSize = in_.accept("MIN")   ? ShaderStage::kSmallestSubgroup
                             : in_.accept("MAX") ? ShaderStage::kLargestSubgroup
                                                 : in_.integer(1, 128);
      } else {
        in_.failExpecting("FULLY_POPULATED, VARYING_SIZE, REQUIRED_SIZE or END");
      }
    }
  }

  void optimize() {
    ShaderStage& stage = attachedShader();
    std::vector<std::string> flags;
    for (const int line = in_.line(); in_.inBlock(line);) flags.push_back(in_.word("an optimizer flag"));
    try {
      const Shader original = parser_.workload.shaders[stage.shader];
      stage.shader = parser_.workload.addShader(shader::optimize(original.words, flags));
      parser_.workload.shaders[stage.shader].name = original.name;
    } catch (const shader::InputError& error) {
      in_.fail(error.what());
    }
  }

  void size() {
    pipeline_.targets.width = in_.integer(1, UINT16_MAX);
    pipeline_.targets.height = in_.integer(1, UINT16_MAX);
  }

  void layers() { pipeline_.targets.layers = in_.integer(1, 2048); }
  // A device with multiview has at least six views.
  void viewMask() { pipeline_.targets.viewMask = in_.integer(0, 63); }
  void pushDescriptors() { pipeline_.pushesLastSet = in_.onOff(); }

  void vertexData() {
    constexpr std::string_view kRates[] = {"vertex", "instance"};
    const size_t buffer = parser_.resources.use(in_);
    in_.expect("LOCATION");
    VertexInput input{.resource = buffer, .location = in_.integer()};
    ElementType type = resource(buffer).type;
    std::optional<uint32_t> stride;
    while (!in_.atLineEnd()) {
      if (in_.accept("RATE")) {
        input.rate = in_.ordinal<VkVertexInputRate>(kRates);
        input.divisor =
            input.rate == VK_VERTEX_INPUT_RATE_INSTANCE && in_.accept("DIVISOR") ? in_.integer(0, UINT16_MAX) : 1;
      } else if (in_.accept("FORMAT")) {
        type = parseFormat(in_);
      } else if (in_.accept("OFFSET")) {
        input.offset = in_.integer();
      } else if (in_.accept("STRIDE")) {
        stride = in_.integer(1);
      } else {
        in_.failExpecting("RATE, FORMAT, OFFSET or STRIDE");
      }
    }
    if (type.format == VK_FORMAT_UNDEFINED) in_.fail(fmt::format("{} is no vertex format; give a FORMAT", type.name));
    input.format = type.format;
    input.stride = stride.value_or(type.stride);
    std::erase_if(extras_.inputs, [&](const VertexInput& other) { return other.location == input.location; });
    extras_.inputs.push_back(input);
  }

  void indexData() {
    extras_.indices = parser_.resources.use(in_);
    const ElementType& type = resource(*extras_.indices).type;
    if (type.fields.size() != 1 || !type.holdsIntegers() || type.stride > 4) {
      in_.fail(fmt::format("indices are integers of 8, 16 or 32 bits, not {}", type.name));
    }
    if (type.stride == 1) parser_.workload.require("indexTypeUint8");
  }

  void bind() { parseBinding(parser_, pipeline_, extras_); }

  void checkStages() {
    const std::vector<ShaderStage>& stages = pipeline_.stages;
    if (pipeline_.rays) return checkLibraries(parser_, pipeline_);
    if (!pipeline_.graphics) {
      if (stages.size() != 1 || !pipeline_.has(Stage::Compute))
        in_.fail("a compute pipeline has one compute shader and no other");
      return;
    }
    if (!pipeline_.has(Stage::Vertex) && !pipeline_.has(Stage::Mesh))
      in_.fail("a graphics pipeline has a vertex shader or a mesh shader");
    const bool hasMesh = pipeline_.has(Stage::Mesh);
    for (const ShaderStage& attached : stages) {
      const Stage stage = attached.stage;
      if (stage == Stage::Fragment ||
          (hasMesh ? stage == Stage::Task || stage == Stage::Mesh : stage < Stage::Fragment))
        continue;
      in_.fail(
          fmt::format("a pipeline with a {} shader has no {} shader", hasMesh ? "mesh" : "vertex", stageName(stage)));
    }
    if (hasMesh && (!pipeline_.feedback.empty() || !extras_.inputs.empty() || extras_.indices))
      in_.fail("a pipeline with a mesh shader has no VERTEX_DATA, INDEX_DATA or transform feedback");
  }

  void checkPushedSet() {
    constexpr size_t kMostPushed = 32;  // The least maxPushDescriptors.
    size_t count = 0;
    for (const auto& [place, binding] : pipeline_.bindings) {
      if (place.first != pipeline_.bindings.rbegin()->first.first) continue;
      if (binding.isMutable || isDynamic(binding.type)) in_.fail("a pushed set has no MUTABLE or dynamic binding");
      count += binding.descriptors.size();
    }
    if (count == 0 || count > kMostPushed) in_.fail(fmt::format("a pushed set has 1 to {} descriptors", kMostPushed));
  }

  Parser& parser_;
  Tokens& in_;
  Pipeline pipeline_;
  PipelineExtras extras_;
};

}  // namespace

ShaderStage parseStage(Parser& parser, size_t shader) {
  Tokens& in = parser.in;
  ShaderStage stage{.shader = shader};
  std::optional<Stage> type = parser.shaderStages[stage.shader];
  if (in.accept("TYPE")) type = shader::parseStage(in.word("a shader type"));
  if (!type) in.fail("a multi shader is attached with TYPE and a shader type, such as vertex");
  stage.stage = *type;
  if (in.accept("ENTRY_POINT")) stage.entryPoint = in.word("an entry point's name");
  while (in.accept("SPECIALIZE")) {
    const uint32_t id = in.integer();
    in.expect("AS");
    constexpr Choice<Numeric> kTypes[] = {
        {"uint32", Numeric::Uint}, {"int32", Numeric::Sint}, {"float", Numeric::Float}};
    const Field field{.numeric = in.oneOf(kTypes)};
    stage.specialization[id] = static_cast<uint32_t>(field.encode(in.number()));
  }
  if (!spirv::Module(parser.workload.shaders[stage.shader].words).findEntryPoint(stage.entryPoint, *type)) {
    in.fail(fmt::format("the shader has no {} entry point named '{}'", shader::stageName(*type), stage.entryPoint));
  }
  return stage;
}

void parsePipeline(Parser& parser) {
  constexpr std::string_view kTypes[] = {"compute", "graphics", "raytracing", "ray_tracing"};
  const std::string_view type = kTypes[parser.in.ordinal<size_t>(kTypes)];
  Pipeline pipeline{parser.pipelines.declare(parser.in, parser.workload.pipelines.size()), type == "graphics"};
  if (type.starts_with("ray")) pipeline.rays = RayState{};
  PipelineReader(parser, std::move(pipeline), {}).read();
}

void parseDerivedPipeline(Parser& parser) {
  const size_t index = parser.workload.pipelines.size();
  const std::string name = parser.pipelines.declare(parser.in, index);
  parser.in.expect("FROM");
  const size_t parent = parser.pipelines.use(parser.in);
  if (parent == index) parser.in.fail("a pipeline cannot derive from itself");
  Pipeline pipeline = parser.workload.pipelines[parent];
  pipeline.name = name;
  PipelineExtras extras = parser.extras[parent];
  extras.clear = {};
  extras.checked = false;
  PipelineReader(parser, std::move(pipeline), std::move(extras)).read();
}

}  // namespace lanewise::amber
