// The SHADER statement.
#include <fmt/core.h>

#include <filesystem>

#include "command/amber/parser.h"
#include "command/spirv/module.h"

namespace lanewise::amber {
namespace {

using shader::Language;

constexpr Choice<Language> kLanguages[] = {{"GLSL", Language::Glsl},          {"HLSL", Language::Hlsl},
                                           {"WGSL", Language::Wgsl},          {"SLANG", Language::Slang},
                                           {"SPIRV-ASM", Language::Assembly}, {"SPIRV-HEX", Language::Hex},
                                           {"SPIRV-BIN", Language::Binary}};

constexpr const char* kPassthrough = R"(#version 430
layout(location = 0) in vec4 position;
void main() { gl_Position = position; })";

std::optional<shader::Stage> parseShaderType(Tokens& in) {
  if (in.accept("multi")) return std::nullopt;
  const std::optional<shader::Stage> stage = shader::parseStage(in.peek());
  if (!stage) in.failExpecting("a shader type, such as compute, vertex or fragment");
  in.word("a shader type");
  return stage;
}

void readText(Parser& parser, shader::Source& source) {
  Tokens& in = parser.in;
  if (in.accept("FILE")) {
    source.path = parser.filePath();
    source.text = parser.readFile(source.path);
  } else if (in.accept("VIRTUAL_FILE")) {
    source.path = std::filesystem::path(in.word("a path")).lexically_normal();
    if (!parser.virtualFiles.contains(source.path)) in.fail(fmt::format("there is no virtual file '{}'", source.path));
    source.text = parser.virtualFiles[source.path];
  } else {
    source.firstLine = in.line() + 1;
    source.text = in.rawBlock();
  }
}

// Amber takes the default SPIR-V version from its command line, so scripts often leave it out. The oldest version
// in which the shader is valid stands in for it.
shader::Spirv compileForOldestVersion(shader::Source source) {
  if (source.language == Language::Wgsl || source.language == Language::Slang) return shader::compile(source);
  constexpr const char* kTargets[] = {"spv1.0", "spv1.3", "spv1.4", "spv1.5", "spv1.6"};
  for (const char* target : std::span(kTargets).subspan(source.stage && needsSpirv14(*source.stage) ? 2 : 0)) {
    source.target = target;
    try {
      shader::Spirv words = shader::compile(source);
      if (source.language != Language::Assembly || !shader::findViolation(words)) return words;
    } catch (const shader::InputError&) {
      continue;  // The compilation below reports it, if no version will do.
    }
  }
  source.target.clear();
  return shader::compile(source);
}

}  // namespace

void parseShader(Parser& parser) {
  Tokens& in = parser.in;
  const size_t index = parser.workload.shaders.size();
  shader::Source source{.stage = parseShaderType(in),
                        .path = parser.workload.path,
                        .lineNumbers = parser.lineNumbers,
                        .virtualFiles = parser.virtualFiles};
  const std::string name = parser.shaders.declare(in, index);
  parser.shaderStages[index] = source.stage;
  if (in.accept("OPENCL-C")) throw workload::Unsupported("OpenCL C");
  if (in.accept("PASSTHROUGH")) {
    if (source.stage != shader::Stage::Vertex) in.fail("only a vertex shader can be PASSTHROUGH");
    source.text = kPassthrough;
  } else {
    source.language = in.oneOf(kLanguages);
    if (!source.stage && (source.language == Language::Glsl || source.language == Language::Hlsl)) {
      in.fail("a multi shader must be SPIR-V");
    }
    if (in.accept("TARGET_ENV")) source.target = in.word("a target, such as spv1.3");
    readText(parser, source);
  }
  try {
    parser.workload.addShader(source.target.empty() ? compileForOldestVersion(source) : shader::compile(source));
    parser.workload.shaders.back().name = name;
    parser.workload.addToIdentity(source, parser.workload.shaders.back().words);
  } catch (const spirv::Malformed& error) {
    in.fail(error.what());
  }
}

}  // namespace lanewise::amber
