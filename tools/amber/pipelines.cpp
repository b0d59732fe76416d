// The PIPELINE and DERIVE_PIPELINE statements.
#include <fmt/core.h>

#include <algorithm>

#include "tools/amber/parser.h"
#include "tools/spirv/module.h"

namespace lanewise::amber {
namespace {

using namespace workload;
using shader::Stage;

constexpr Choice<VkDescriptorType> kDescriptorTypes[] = {
    {"uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"storage", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"uniform_dynamic", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
    {"storage_dynamic", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC},
    {"uniform_texel_buffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
    {"storage_texel_buffer", VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
    {"storage_image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {"sampled_image", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
    {"combined_image_sampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}};

class PipelineReader {
 public:
  PipelineReader(Parser& parser, Pipeline pipeline, PipelineExtras extras)
      : parser_(parser), in_(parser.in), pipeline_(std::move(pipeline)), extras_(std::move(extras)) {}

  void read() {
    for (const int line = in_.line(); in_.inBlock(line); in_.endLine()) readStatement();
    checkStages();
    if (pipeline_.pushesLastSet) checkPushedSet();
    if (pipeline_.graphics) completeTargets();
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
    for (const auto& [keyword, read] : kStatements) {
      if (in_.accept(keyword)) return (this->*read)();
    }
    if (!parseGraphicsState(parser_, pipeline_.state))
      in_.failExpecting("END or a pipeline statement, such as ATTACH or BIND");
  }

  Resource& resource(size_t index) { return parser_.workload.resources[index]; }

  void attach() {
    ShaderStage stage{.shader = parser_.shaders.use(in_)};
    std::optional<Stage> type = parser_.shaderStages[stage.shader];
    if (in_.accept("TYPE")) type = shader::parseStage(in_.word("a shader type"));
    if (!type) in_.fail("a multi shader is attached with TYPE and a shader type, such as vertex");
    stage.stage = *type;
    if (in_.accept("ENTRY_POINT")) stage.entryPoint = in_.word("an entry point's name");
    while (in_.accept("SPECIALIZE")) {
      const uint32_t id = in_.integer();
      in_.expect("AS");
      constexpr Choice<Numeric> kTypes[] = {
          {"uint32", Numeric::Uint}, {"int32", Numeric::Sint}, {"float", Numeric::Float}};
      const Field field{.numeric = in_.oneOf(kTypes)};
      stage.specialization[id] = static_cast<uint32_t>(field.encode(in_.number()));
    }
    if (!spirv::Module(parser_.workload.shaders[stage.shader].words).findEntryPoint(stage.entryPoint, *type)) {
      in_.fail(fmt::format("the shader has no {} entry point named '{}'", shader::stageName(*type), stage.entryPoint));
    }
    std::erase_if(pipeline_.stages, [&](const ShaderStage& other) { return other.stage == stage.stage; });
    pipeline_.stages.push_back(std::move(stage));
  }

  ShaderStage& attachedShader() {
    const auto stage = std::ranges::find(pipeline_.stages, parser_.shaders.use(in_), &ShaderStage::shader);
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
    if (type.fields.size() != 1 || !type.fields[0].isInteger() || type.stride > 4) {
      in_.fail(fmt::format("indices are integers of 8, 16 or 32 bits, not {}", type.name));
    }
    if (type.stride == 1) parser_.workload.require("indexTypeUint8");
  }

  void bind() {
    if (in_.accept("SAMPLER") || in_.accept("SAMPLER_ARRAY")) {
      Binding binding{VK_DESCRIPTOR_TYPE_SAMPLER};
      do {
        binding.descriptors.push_back({.sampler = parser_.samplers.use(in_)});
      } while (parser_.samplers.contains(in_.peek()));
      pipeline_.bindings[slot()] = binding;
      return;
    }
    if (in_.accept("NULL")) return bindNull();
    const bool array = in_.accept("BUFFER_ARRAY");
    if (!array && !in_.accept("BUFFER")) in_.failExpecting("BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY");
    std::vector<Descriptor> descriptors;
    do {
      descriptors.push_back({.resource = parser_.resources.use(in_)});
    } while (array && in_.peek() != "AS");
    in_.expect("AS");
    if (array || !bindOutsideSets(*descriptors[0].resource))
      bindDescriptors({in_.oneOf(kDescriptorTypes), descriptors});
  }

  void bindNull() {
    in_.expect("AS");
    bindDescriptors({in_.oneOf(kDescriptorTypes), {Descriptor{}}});
    parser_.workload.require("nullDescriptor");
  }

  bool bindOutsideSets(size_t buffer) {
    if (in_.accept("color")) {
      in_.expect("LOCATION");
      const uint32_t location = in_.integer(0, 31);
      pipeline_.targets.colors[location] = {buffer, in_.accept("BASE_MIP_LEVEL") ? level(buffer) : 0};
    } else if (in_.accept("depth_stencil")) {
      const ElementType& type = resource(buffer).type;
      if (!type.hasDepth && !type.hasStencil) in_.fail(fmt::format("{} is no depth or stencil format", type.name));
      pipeline_.targets.depthStencil = {buffer};
    } else if (in_.accept("resolve")) {
      extras_.resolves.push_back(buffer);
    } else if (pipeline_.graphics && in_.accept("transform_feedback")) {
      in_.expect("BINDING");
      pipeline_.feedback[in_.integer()] = buffer;
    } else if (in_.accept("push_constant")) {
      pipeline_.pushConstants = buffer;
    } else {
      return false;
    }
    return true;
  }

  uint32_t level(size_t image) { return in_.integer(0, resource(image).shape.levels - 1); }

  Pipeline::Slot slot() {
    in_.expect("DESCRIPTOR_SET");
    const uint32_t set = in_.integer();
    in_.expect("BINDING");
    return {set, in_.integer()};
  }

  void bindDescriptors(Binding binding) {
    std::vector<Descriptor>& all = binding.descriptors;
    if (binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
      in_.expect("SAMPLER");
      const size_t sampler = parser_.samplers.use(in_);
      for (Descriptor& descriptor : all) descriptor.sampler = sampler;
    }
    const Pipeline::Slot place = slot();
    while (!in_.atLineEnd()) {
      if (in_.accept("MUTABLE")) {
        if (isDynamic(binding.type) || all[0].sampler)
          in_.fail("a MUTABLE binding is neither dynamic nor has a sampler");
        binding.isMutable = true;
      } else if (all[0].resource && in_.accept("BASE_MIP_LEVEL")) {
        const uint32_t base = level(*all[0].resource);
        for (Descriptor& descriptor : all) descriptor.baseLevel = base;
      } else if (in_.accept("OFFSET")) {
        for (Descriptor& descriptor : all) descriptor.dynamicOffset = in_.integer();
      } else if (in_.accept("DESCRIPTOR_OFFSET")) {
        for (Descriptor& descriptor : all) descriptor.offset = in_.integer();
      } else if (in_.accept("DESCRIPTOR_RANGE")) {
        for (Descriptor& descriptor : all) descriptor.range = in_.accept("-1") ? VK_WHOLE_SIZE : in_.integer(1);
      } else {
        in_.failExpecting("OFFSET, DESCRIPTOR_OFFSET, DESCRIPTOR_RANGE, BASE_MIP_LEVEL or MUTABLE");
      }
    }
    pipeline_.bindings[place] = std::move(binding);
  }

  void checkStages() {
    const auto count = [&](Stage stage) { return std::ranges::count(pipeline_.stages, stage, &ShaderStage::stage); };
    if (!pipeline_.graphics && (pipeline_.stages.size() != 1 || count(Stage::Compute) != 1)) {
      in_.fail("a compute pipeline has one compute shader and no other");
    }
    if (pipeline_.graphics && (count(Stage::Vertex) == 0 || count(Stage::Compute) > 0)) {
      in_.fail("a graphics pipeline has a vertex shader, and no compute shader");
    }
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

  Attachment supply(const std::string& name, std::string_view format, uint32_t samples) {
    return {parser_.workload.addResource({name, *formatType(format), {.samples = samples}})};
  }

  // The framebuffer's size becomes the size of each attachment, whatever size that was declared with.
  void fit(Attachment attachment) {
    Resource& image = resource(attachment.resource);
    const Targets& targets = pipeline_.targets;
    const VkExtent3D extent = image.shape.extent(attachment.level);
    const bool fits = image.shape.width > 0 && extent.width == targets.width && extent.height == targets.height &&
                      image.shape.layers >= targets.attachmentLayers();
    const bool fixed = !parser_.attachments.insert(attachment.resource).second;
    if (fits) return;
    if (fixed)
      in_.fail(
          fmt::format("an earlier pipeline draws to {} with another FRAMEBUFFER_SIZE or fewer layers", image.name));
    image.shape.width = targets.width << attachment.level;
    image.shape.height = targets.height << attachment.level;
    if (image.shape.layers < targets.attachmentLayers()) {
      image.shape.layers = targets.attachmentLayers();
      image.shape.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    }
    allocateImage(in_, image);
  }

  void completeTargets() {
    Targets& targets = pipeline_.targets;
    if (targets.viewMask != 0 && (targets.layers > 1 || !pipeline_.feedback.empty()))
      in_.fail("a VIEW_MASK goes with neither FRAMEBUFFER_LAYERS nor transform feedback");
    if (targets.colors.empty()) {
      const uint32_t samples = targets.depthStencil ? resource(targets.depthStencil->resource).shape.samples : 1;
      targets.colors[0] = supply(pipeline_.name + " color", "B8G8R8A8_UNORM", samples);
    }
    const uint32_t samples = resource(targets.colors.begin()->second.resource).shape.samples;
    const auto& tests = pipeline_.state.depthStencil;
    if (!targets.depthStencil && (tests.depthTestEnable || tests.stencilTestEnable)) {
      targets.depthStencil = supply(pipeline_.name + " depth", "D32_SFLOAT_S8_UINT", samples);
    }
    if (extras_.resolves.size() > (samples > 1 ? targets.colors.size() : 0)) {
      in_.fail("there are more resolve targets than multisampled color attachments");
    }
    const auto fitDrawn = [&](Attachment attachment) {
      if (resource(attachment.resource).shape.samples != samples) in_.fail("the attachments differ in SAMPLES");
      fit(attachment);
    };
    auto resolve = extras_.resolves.begin();
    for (const auto& [location, color] : targets.colors) {
      fitDrawn(color);
      if (resolve != extras_.resolves.end()) fit(targets.resolves[location] = {*resolve++});
    }
    if (targets.depthStencil) fitDrawn(*targets.depthStencil);
  }

  Parser& parser_;
  Tokens& in_;
  Pipeline pipeline_;
  PipelineExtras extras_;
};

}  // namespace

void parsePipeline(Parser& parser) {
  constexpr Choice<bool> kTypes[] = {{"compute", false}, {"graphics", true}};
  if (parser.in.accept("ray_tracing")) throw Unsupported("ray tracing");
  const bool graphics = parser.in.oneOf(kTypes);
  PipelineReader(parser, {parser.pipelines.declare(parser.in, parser.workload.pipelines.size()), graphics}, {}).read();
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
