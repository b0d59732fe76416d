#include "command/amber/amber.h"

#include <fmt/core.h>

#include <filesystem>

#include "command/amber/parser.h"
#include "command/registry/registry.h"
#include "command/spirv/module.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr Choice<std::string_view> kSubgroupFeatures[] = {
    {"SubgroupSupportedOperations.basic", "VK_SUBGROUP_FEATURE_BASIC_BIT"},
    {"SubgroupSupportedOperations.vote", "VK_SUBGROUP_FEATURE_VOTE_BIT"},
    {"SubgroupSupportedOperations.arithmetic", "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
    {"SubgroupSupportedOperations.ballot", "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
    {"SubgroupSupportedOperations.shuffle", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
    {"SubgroupSupportedOperations.shuffleRelative", "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"},
    {"SubgroupSupportedOperations.clustered", "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"},
    {"SubgroupSupportedOperations.quad", "VK_SUBGROUP_FEATURE_QUAD_BIT"},
    {"SubgroupSupportedStages.vertex", "subgroups in vertex shaders"},
    {"SubgroupSupportedStages.tessellationControl", "subgroups in tessellation_control shaders"},
    {"SubgroupSupportedStages.tessellationEvaluation", "subgroups in tessellation_evaluation shaders"},
    {"SubgroupSupportedStages.geometry", "subgroups in geometry shaders"},
    {"SubgroupSupportedStages.fragment", "subgroups in fragment shaders"},
    {"SubgroupSupportedStages.compute", "subgroups in compute shaders"}};

// Reads "member" or "Structure.member".
void requireFlag(Parser& parser, std::span<const registry::FlagStruct> structs) {
  const std::string name = parser.in.word("a feature's name"), member = name.substr(name.find('.') + 1);
  const bool known =
      std::ranges::any_of(structs, [&](const auto& row) { return registry::find<registry::Flag>(row.flags, member); });
  // An extension may be newer than the registry that this program was built with.
  const bool ofExtension = name.find("EXT.") != std::string::npos || name.find("KHR.") != std::string::npos;
  if (!known && !ofExtension) parser.in.fail(fmt::format("Vulkan has no feature or property named '{}'", member));
  parser.workload.require(member);
}

void parseFeature(Parser& parser) {
  if (parser.in.peek().starts_with("SubgroupSupported")) {
    parser.workload.require(std::string(parser.in.oneOf(kSubgroupFeatures)));
  } else {
    requireFlag(parser, registry::featureStructs());
  }
}

void parseVirtualFile(Parser& parser) {
  const std::string path = std::filesystem::path(parser.in.word("a path")).lexically_normal();
  if (parser.virtualFiles.contains(path)) parser.in.fail(fmt::format("there is already a virtual file '{}'", path));
  parser.workload.addToIdentity(parser.virtualFiles[path] = parser.in.rawBlock());
}

void parseEngineData(Parser& parser) {
  parser.in.expect("ENGINE_DATA");
  parser.in.expect("fence_timeout_ms");
  parser.workload.secondsAllowed = parser.in.integer() / 1000.0;
}

constexpr Choice<void (*)(Parser&)> kDeclarations[] = {
    {"SHADER", parseShader},
    {"STRUCT", parseStruct},
    {"BUFFER", parseBuffer},
    {"IMAGE", parseImage},
    {"SAMPLER", parseSampler},
    {"POINTER", parsePointer},
    {"PIPELINE", parsePipeline},
    {"DERIVE_PIPELINE", parseDerivedPipeline},
    {"VIRTUAL_FILE", parseVirtualFile},
    {"SET", parseEngineData},
    {"DEVICE_FEATURE", parseFeature},
    {"DEVICE_PROPERTY", [](Parser& p) { requireFlag(p, registry::propertyStructs()); }},
    {"DEVICE_EXTENSION", [](Parser& p) { p.workload.require(p.in.word("an extension's name")); }},
    {"INSTANCE_EXTENSION",
     [](Parser& p) { p.workload.instanceExtensions.push_back(p.in.word("an extension's name")); }},
    {"ACCELERATION_STRUCTURE", parseAccelerationStructure}};

void parseStatement(Parser& parser) {
  if (const auto* parse = parser.in.acceptOneOf(kDeclarations)) {
    (*parse)(parser);
    return shareFramebuffer(parser);
  }
  if (!parseCommand(parser)) parser.in.failExpecting("a statement, such as SHADER, BUFFER, PIPELINE, RUN or EXPECT");
}

// Where some runs are marked TIMED_EXECUTION, the others are set-up. A clear goes with the draws into its targets.
void settleTiming(Workload& workload) {
  const bool marked = std::ranges::any_of(workload.commands, &Command::timed);
  std::vector<Targets> timedTargets;
  for (Command& command : workload.commands) {
    const auto* draw = std::get_if<Draw>(&command.action);
    if (draw && command.timed) timedTargets.push_back(workload.pipelines[draw->pipeline].targets);
  }
  for (Command& command : workload.commands) {
    const auto* clear = std::get_if<Clear>(&command.action);
    command.timed |=
        !marked || (clear && std::ranges::count(timedTargets, workload.pipelines[clear->pipeline].targets) > 0);
  }
}

}  // namespace

Workload parse(std::string_view content, const std::string& path, bool lineNumbers) {
  const std::string text = shader::plainText(content);
  Parser parser{.in = Tokens(text, path), .workload = {.path = path, .name = path}, .lineNumbers = lineNumbers};
  if (!text.starts_with("#!amber")) parser.in.fail("a script starts with the line #!amber");
  try {
    while (parser.in.skipBlankLines()) {
      parseStatement(parser);
      parser.in.endLine();
    }
    shareFramebuffer(parser);
    settleTiming(parser.workload);
    declareOutputs(parser, text);
  } catch (const spirv::Malformed& error) {
    parser.in.fail(std::string("a shader is malformed: ") + error.what());
  }
  parser.workload.identity += parser.in.taken();
  return std::move(parser.workload);
}

}  // namespace lanewise::amber
