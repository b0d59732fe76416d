#include "command/shader/glslang.h"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv/unified1/spirv.hpp>

#include <charconv>
#include <deque>
#include <filesystem>
#include <mutex>
#include <sstream>

namespace lanewise::shader {
namespace {

// By Stage.
constexpr EShLanguage kLanguages[] = {EShLangVertex,    EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                                      EShLangFragment,  EShLangCompute,     EShLangTask,           EShLangMesh,
                                      EShLangRayGen,    EShLangAnyHit,      EShLangClosestHit,     EShLangMiss,
                                      EShLangIntersect, EShLangCallable};
static_assert(std::size(kLanguages) == std::size(kStageRows));

class Includer : public glslang::TShader::Includer {
 public:
  explicit Includer(const Source& source) : source_(source) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    constexpr size_t kMaxDepth = 64;  // Ends a cycle of includes.
    if (depth > kMaxDepth) return nullptr;
    std::string beside = (std::filesystem::path(includer).parent_path() / name).lexically_normal();
    for (const std::string& key : {beside, std::string(name)}) {
      if (auto file = source_.virtualFiles.find(key); file != source_.virtualFiles.end())
        return keep(key, file->second);
    }
    return std::filesystem::is_regular_file(beside) ? keep(beside, readFile(beside)) : nullptr;
  }
  IncludeResult* includeSystem(const char* name, const char* includer, size_t depth) override {
    return includeLocal(name, includer, depth);
  }
  void releaseInclude(IncludeResult*) override {}

 private:
  IncludeResult* keep(const std::string& path, std::string_view content) {
    const std::string& text = texts_.emplace_back(withoutByteOrderMark(content));
    return &results_.emplace_back(path, text.data(), text.size(), nullptr);
  }

  const Source& source_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

// Reports glslang's first error, with its line counted from the start of the file that holds the source.
[[noreturn]] void fail(const Source& source, const std::string& log) {
  constexpr std::string_view kError = "ERROR: ";
  if (log.find("Entry point not found") != std::string::npos) {
    throw InputError(fmt::format("{}: it has no function '{}' to be the entry point", source.path, source.entryPoint));
  }
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kError)) continue;
    line = line.substr(kError.size(), line.find_last_not_of(' ') + 1 - kError.size());
    if (!line.starts_with(source.path + ":")) throw InputError(fmt::format("{}: {}", source.path, line));
    int number = 0;
    const char* rest = std::from_chars(line.data() + source.path.size() + 1, line.data() + line.size(), number).ptr;
    throw InputError(fmt::format("{}:{}{}", source.path, number + source.firstLine - 1, rest));
  }
  throw InputError(fmt::format("{}: {}", source.path, log));
}

// Makes the line numbers of the source's own text count from the start of the file that holds it.
void shiftLines(Spirv& words, const Source& source) {
  uint32_t file = 0;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const uint32_t opcode = words[at] & spv::OpCodeMask;
    if (opcode == spv::OpString && source.path == reinterpret_cast<const char*>(&words[at + 2])) file = words[at + 1];
    if (opcode == spv::OpLine && words[at + 1] == file) words[at + 2] += source.firstLine - 1;
  }
}

}  // namespace

Spirv compileWithGlslang(const Source& source, TargetEnvironment target) {
  static std::once_flag started;
  std::call_once(started, glslang::InitializeProcess);

  const bool hlsl = source.language == Language::Hlsl;
  const EShLanguage stage = kLanguages[static_cast<size_t>(*source.stage)];
  const std::string_view text = withoutByteOrderMark(source.text);
  const char* data = text.data();
  const int length = static_cast<int>(text.size());
  const char* name = source.path.c_str();

  glslang::TShader shader(stage);
  shader.setStringsWithLengthsAndNames(&data, &length, &name, 1);
  shader.setEnvInput(hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan,
                      static_cast<glslang::EShTargetClientVersion>(glslang::EShTargetVulkan_1_0 | target.vulkan << 12));
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(glslang::EShTargetSpv_1_0 | target.spirv << 8));
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
  if (hlsl) shader.setEntryPoint(source.entryPoint.c_str());

  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules |
                                                 (source.lineNumbers ? EShMsgDebugInfo : EShMsgDefault) |
                                                 (hlsl ? EShMsgReadHlsl | EShMsgHlslLegalization : 0));
  Includer includer(source);
  if (!shader.parse(GetDefaultResources(), 450, false, messages, includer)) fail(source, shader.getInfoLog());
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages) || !program.mapIO()) fail(source, program.getInfoLog());

  glslang::SpvOptions options;
  options.disableOptimizer = !hlsl;  // HLSL is legal SPIR-V only after the optimizer's legalization passes.
  options.generateDebugInfo = source.lineNumbers;
  Spirv words;
  glslang::GlslangToSpv(*program.getIntermediate(stage), words, &options);
  if (source.lineNumbers) shiftLines(words, source);
  return words;
}

}  // namespace lanewise::shader
