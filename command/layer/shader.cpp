#include "command/layer/shader.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "command/capture/data.h"
#include "command/layer/objects.h"
#include "command/spirv/uses.h"

namespace lanewise::layer {
namespace {

// Empty for a stage of a vendor's extension.
std::optional<shader::Stage> stageOf(VkShaderStageFlagBits bit) {
  const auto number = static_cast<size_t>(std::countr_zero<uint32_t>(bit));
  return number < std::size(shader::kStageRows) ? std::optional(static_cast<shader::Stage>(number)) : std::nullopt;
}

Shader::Interface reflect(const shader::Spirv& code, VkShaderStageFlagBits stage, const std::string& entryPoint) {
  Shader::Interface found;
  found.hash = capture::hashOf({reinterpret_cast<const uint8_t*>(code.data()), std::span(code).size_bytes()});
  const spirv::Module module(code);
  std::optional<spirv::EntryPoint> entry;
  for (spirv::EntryPoint& candidate : module.entryPoints()) {
    if (candidate.name == entryPoint && (!entry || shader::stageOfModel(candidate.model) == stageOf(stage)))
      entry = std::move(candidate);
  }
  if (!entry) throw spirv::Malformed("a shader lacks its entry point " + entryPoint);
  const spirv::Uses uses(module, *entry);
  for (const spirv::Id variable : uses.descriptorVariables()) {
    const auto [set, binding] = uses.slot(variable);
    found.bindings.push_back({set, binding, variable, uses.nameOf(variable), uses.isWritten(variable)});
  }
  for (const spirv::Instruction* capability : module.all(spv::OpCapability)) {
    found.searchesStructures |= (*capability)[0] == spv::CapabilityRayQueryKHR;
    found.hasHiddenAccesses |= (*capability)[0] == spv::CapabilityPhysicalStorageBufferAddresses ||
                               (*capability)[0] == spv::CapabilityUntypedPointersKHR;
  }
  for (const spirv::Instruction* source : module.all(spv::OpSource)) {
    if (source->operands.size() > 2 && found.sourceFile.empty())
      found.sourceFile = module.definition((*source)[2]).text(0);
  }
  return found;
}

}  // namespace

const Shader::Interface& Shader::interface() {
  if (!known) known = code ? reflect(*code, stage, entryPoint) : Interface{.hasHiddenAccesses = true};
  return *known;
}

std::string Shader::title(const Object& owner) {
  const std::optional<shader::Stage> named = stageOf(stage);
  std::string text(named ? stageName(*named) : "shader");
  std::ranges::replace(text, '_', ' ');
  const std::string names[] = {module ? module->name : "", interface().sourceFile, owner.name,
                               entryPoint == "main" ? "" : entryPoint};
  const auto* name = std::ranges::find_if_not(names, &std::string::empty);
  if (name != std::end(names)) text += fmt::format(" \"{}\"", *name);
  return fmt::format("{} {:08x}", text, interface().hash);
}

}  // namespace lanewise::layer
