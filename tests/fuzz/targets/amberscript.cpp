#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "command/amber/amber.h"
#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {
namespace {

/// Scripts with sizes of 4 to 9 digits may be valid, and take seconds to fill their buffers.
bool hasLargeNumber(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  for (size_t start = text.find_first_of(kDigits); start < text.size();) {
    const size_t end = std::min(text.find_first_not_of(kDigits, start), text.size());
    if (end - start >= 4 && end - start <= 9) return true;
    start = text.find_first_of(kDigits, end);
  }
  return false;
}

/// glslang is not this project's, and the command meets it in a child process first. No input may name a file.
bool isOutOfScope(std::string_view text) {
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return has("GLSL\n") || has("GLSL\r") || has("HLSL") || has("FILE") || hasLargeNumber(text);
}

bool read(std::string_view input) try {
  if (isOutOfScope(input)) return false;
  amber::parse(input, "fuzz.amber");
  return true;
} catch (const shader::InputError&) {
  return false;
} catch (const workload::Unsupported&) {
  return false;
}

/// The script without its comments, and with the least module in place of each shader.
std::string withEmptyShaders(const std::string& script) {
  std::istringstream lines(script);
  std::string result = "#!amber\n";
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#") && line.find(':') == std::string::npos) continue;
    std::string keyword, stage, name, language;
    std::istringstream(line) >> keyword >> stage >> name >> language;
    if (keyword == "SHADER") {
      while (language != "PASSTHROUGH" && line != "END" && lines) std::getline(lines, line);
      constexpr std::string_view kModels[] = {"Vertex",
                                              "TessellationControl",
                                              "TessellationEvaluation",
                                              "Geometry",
                                              "Fragment",
                                              "GLCompute",
                                              "TaskEXT",
                                              "MeshEXT",
                                              "RayGenerationKHR",
                                              "AnyHitKHR",
                                              "ClosestHitKHR",
                                              "MissKHR",
                                              "IntersectionKHR",
                                              "CallableKHR"};
      line = fmt::format(
          "SHADER {} {} SPIRV-ASM TARGET_ENV spv1.0\nOpMemoryModel Logical Simple OpEntryPoint {} %m \"main\"\n"
          "%v = OpTypeVoid %f = OpTypeFunction %v %m = OpFunction %v None %f %l = OpLabel OpReturn OpFunctionEnd\nEND",
          stage, name, kModels[static_cast<size_t>(shader::parseStage(stage).value_or(shader::Stage::Compute))]);
    }
    result += line + "\n";
  }
  return result;
}

std::vector<std::string> seeds() {
  std::vector<std::string> scripts;
  for (const std::string& script : seedScripts()) scripts.push_back(withEmptyShaders(script));
  std::erase_if(scripts, isOutOfScope);
  return scripts;
}

}  // namespace

Target amberScriptTarget() { return {"amberscript", seeds, read}; }

}  // namespace lanewise::fuzz
