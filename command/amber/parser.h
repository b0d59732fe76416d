// What the files that read each kind of statement share.
#pragma once

#include "command/amber/tokens.h"
#include "command/workload/workload.h"

namespace lanewise::amber {

constexpr std::string_view kCompareOps[] = {
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};

// The names of one kind of thing, with the index of each.
class Names {
 public:
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  std::string declare(Tokens& in, size_t index);
  size_t use(Tokens& in);
  // The name will stand for `index` if the script uses it without having declared it.
  void offer(const std::string& name, size_t index) { offered_.emplace(name, index); }
  std::optional<size_t> find(std::string_view name) const;
  bool contains(std::string_view name) const { return indices_.contains(name); }

 private:
  std::string kind_;
  std::map<std::string, size_t, std::less<>> indices_, offered_;
};

// What a script says of a pipeline that only its later commands use.
struct PipelineExtras {
  std::vector<workload::VertexInput> inputs;
  std::optional<size_t> indices;
  std::vector<size_t> resolves;
  workload::Clear clear;
  std::map<size_t, uint32_t> stageOfShader;  // What a shader group gets for a shader's bare name.
  bool checked = false;                      // That it binds what its shaders use, which its first RUN does.
};

// A STRUCT, or one of its members, in one layout.
struct LaidOut {
  workload::ElementType type;
  uint32_t alignment = 1;
  std::string conflict;  // Why the script's offsets or stride do not fit this layout.
};

struct Parser {
  Tokens in;
  workload::Workload workload;
  Names shaders{"shader"}, resources{"buffer"}, samplers{"sampler"}, pipelines{"pipeline"}, structures{"structure"};
  std::map<size_t, std::optional<shader::Stage>> shaderStages;  // Empty for a "multi" shader.
  std::vector<PipelineExtras> extras;
  std::map<std::string, std::string> virtualFiles;
  std::set<size_t> attachments;     // Resources whose size a framebuffer has fixed.
  std::set<size_t> suppliedColors;  // The color attachments of pipelines that bind none.
  std::map<std::string, std::array<LaidOut, 2>, std::less<>> structs;  // By the std430 rules, and by std140.
  bool lineNumbers = false;

  // Reads a file's name, and returns its path from the working folder.
  std::string filePath();
  std::string readFile(const std::string& path);
  // Appends a command of the present line.
  void add(workload::Action action);
};

// Each reads one statement, from after its keyword.
void parseShader(Parser& parser);
void parseStruct(Parser& parser);
void parseBuffer(Parser& parser);
void parseImage(Parser& parser);
void parseSampler(Parser& parser);
void parsePointer(Parser& parser);
void parseAccelerationStructure(Parser& parser);
void parseBuild(Parser& parser);
void parsePipeline(Parser& parser);
void parseDerivedPipeline(Parser& parser);
void parseExpect(Parser& parser);
void parseBinding(Parser& parser, workload::Pipeline& pipeline, PipelineExtras& extras);

// Each reads one statement with its keyword, or returns false if the keyword is not one of its own.
bool parseGraphicsState(Tokens& in, workload::GraphicsState& state);
bool parseRayStatement(Parser& parser, workload::Pipeline& pipeline, PipelineExtras& extras);
bool parseCommand(Parser& parser);

// Reads what follows the clauses of a graphics RUN.
workload::Draw parseDraw(Parser& parser, size_t pipeline);
// Reads what follows the pipeline's name in a ray-tracing RUN.
workload::TraceRays parseTrace(Parser& parser, size_t pipeline);
// Reads the IF, UNLESS and QUERY clauses of a RUN.
void parseScopes(Parser& parser, const workload::Pipeline& pipeline, workload::Command& command);

// Reads the TYPE, ENTRY_POINT and SPECIALIZE that may follow the name of a shader.
workload::ShaderStage parseStage(Parser& parser, size_t shader);
// Reads the rest of the line or, if that is empty, a block. Numbers up to `mostAsNumber` are flags too, unless it is 0.
VkFlags parseFlags(Tokens& in, std::span<const Choice<VkFlags>> flags, uint32_t mostAsNumber = 0);
// Reads the name of an acceleration structure that must be of that level.
size_t parseStructureOf(Parser& parser, bool isTop);
// Reads the name of a buffer that must hold at least `bytes`.
size_t parseBufferOf(Parser& parser, uint32_t bytes);
// Reads "IDX offset", the place of an aligned value of `bytes` inside a buffer.
uint32_t parsePlace(Parser& parser, size_t buffer, uint32_t bytes, uint32_t alignment);
workload::ElementType parseFormat(Tokens& in);
// Reads a number, which must be whole unless the field is a float.
workload::Number parseValue(Tokens& in, const workload::Field& field);
// Makes room for every texel, and refuses a shape that no image can have.
void allocateImage(const Tokens& in, workload::Resource& image);

void checkLibraries(const Parser& parser, const workload::Pipeline& pipeline);

// Supplies the attachments that the script left out, pairs the resolve targets with the color attachments in order,
// and gives all of them the framebuffer's size.
void completeTargets(Parser& parser, workload::Pipeline& pipeline, std::span<const size_t> resolves);

// Once a script has used or declared `framebuffer`, the pipelines that bind no color attachment draw to that.
void shareFramebuffer(Parser& parser);

// Lists what the commands write, with the tolerances that "# compare:" comments give.
void declareOutputs(Parser& parser, std::string_view text);

}  // namespace lanewise::amber
