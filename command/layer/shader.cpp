#include "command/layer/shader.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "command/capture/data.h"
#include "command/layer/objects.h"
#include "command/spirv/uses.h"

namespace lanewise::layer {
namespace {

// By the numbers of their bits.
constexpr std::string_view kStageNames[] = {
    "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute", "task", "mesh"};

Shader::Interface reflect(const shader::Spirv& code, VkShaderStageFlagBits stage, const std::string& entryPoint) {
  Shader::Interface found;
  found.hash = capture::hashOf({reinterpret_cast<const uint8_t*>(code.data()), std::span(code).size_bytes()});
  const spirv::Module module(code);
  std::optional<spirv::EntryPoint> entry;
  for (spirv::EntryPoint& candidate : module.entryPoints()) {
    if (candidate.name == entryPoint && (!entry || candidate.model == std::countr_zero<uint32_t>(stage)))
      entry = std::move(candidate);
  }
  if (!entry) throw spirv::Malformed("a shader lacks its entry point " + entryPoint);
  const spirv::Uses uses(module, *entry);
  for (const spirv::Id variable : uses.descriptorVariables()) {
    const auto [set, binding] = uses.slot(variable);
    found.bindings.push_back({set, binding, variable, uses.nameOf(variable), uses.isWritten(variable)});
  }
  for (const spirv::Instruction* capability : module.all(spv::OpCapability)) {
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
  const size_t bit = std::countr_zero<uint32_t>(stage);
  std::string text(bit < std::size(kStageNames) ? kStageNames[bit] : "shader");
  const std::string names[] = {module ? module->name : "", interface().sourceFile, owner.name,
                               entryPoint == "main" ? "" : entryPoint};
  const auto* name = std::ranges::find_if_not(names, &std::string::empty);
  if (name != std::end(names)) text += fmt::format(" \"{}\"", *name);
  return fmt::format("{} {:08x}", text, interface().hash);
}

}  // namespace lanewise::layer
