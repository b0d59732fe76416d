#include "command/workload/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "command/registry/registry.h"
#include "command/spirv/module.h"

namespace lanewise::workload {
namespace {

Requirement requirementOf(const registry::SpirvNeed* need, std::string reason) {
  if (!need) return {{}, std::move(reason)};
  return {{need->anyOf.begin(), need->anyOf.end()}, std::move(reason)};
}

Requirement requirementOfCapability(uint32_t capability) {
  const auto table = registry::spirvCapabilities();
  const auto row = std::ranges::find(table, capability, &registry::SpirvNeed::capability);
  if (row == table.end()) return {{}, fmt::format("SPIR-V capability {}", capability)};
  return requirementOf(&*row, fmt::format("SPIR-V capability {}", row->name));
}

Requirement requirementOfVersion(uint32_t minor) {
  const std::string reason = fmt::format("SPIR-V 1.{}", minor);
  if (minor <= 3) return {{minor == 0 ? "VK_VERSION_1_0" : "VK_VERSION_1_1"}, reason};
  if (minor == 4) return {{"VK_VERSION_1_2", "VK_KHR_spirv_1_4"}, reason};
  return {{fmt::format("VK_VERSION_1_{}", minor - 3)}, reason};
}

}  // namespace

size_t Workload::addShader(shader::Spirv words) {
  const spirv::Module module(words);
  bool usesSubgroups = false;
  requirements.push_back(requirementOfVersion(module.minorVersion()));
  for (const spirv::Instruction* in : module.all(spv::OpCapability)) {
    const uint32_t capability = (*in)[0];
    requirements.push_back(requirementOfCapability(capability));
    usesSubgroups |=
        (capability >= spv::CapabilityGroupNonUniform && capability <= spv::CapabilityGroupNonUniformQuad) ||
        capability == spv::CapabilitySubgroupBallotKHR || capability == spv::CapabilitySubgroupVoteKHR;
  }
  for (const spirv::Instruction* in : module.all(spv::OpExtension)) {
    requirements.push_back(requirementOf(registry::find(registry::spirvExtensions(), in->text(0)), in->text(0)));
  }
  for (const spirv::Instruction* in : module.all(spv::OpExecutionMode)) {
    if ((*in)[1] == spv::ExecutionModeSubgroupUniformControlFlowKHR) require("shaderSubgroupUniformControlFlow");
  }
  shaders.push_back({std::move(words), usesSubgroups});
  return shaders.size() - 1;
}

size_t Workload::addResource(Resource resource) {
  resources.push_back(std::move(resource));
  return resources.size() - 1;
}

void Workload::require(std::string feature, std::string reason) {
  requirements.push_back({{std::move(feature)}, std::move(reason)});
}

void Workload::addToIdentity(std::string_view text) {
  std::istringstream words{std::string(shader::withoutByteOrderMark(text))};
  for (std::string word; words >> word;) identity += word + ' ';
}

// Text is preferred, since it stays the same when glslang changes. It is not the whole source if it includes files.
void Workload::addToIdentity(const shader::Source& source, const shader::Spirv& words) {
  const bool includes = source.text.find("#include") != std::string::npos ||
                        (source.language == shader::Language::Slang && source.text.find("import") != std::string::npos);
  if (source.language != shader::Language::Binary && !includes) {
    addToIdentity(source.text + " " + source.target + " " + source.entryPoint);
  } else {
    identity.append(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  }
}

std::vector<const Pipeline*> Workload::withLibraries(const Pipeline& pipeline) const {
  std::vector<const Pipeline*> all = {&pipeline};
  if (!pipeline.rays) return all;
  for (const size_t library : pipeline.rays->libraries)
    std::ranges::copy(withLibraries(pipelines[library]), std::back_inserter(all));
  return all;
}

std::optional<LinkedGroup> Workload::findGroup(const Pipeline& pipeline, std::string_view group) const {
  uint32_t number = 0;
  for (const Pipeline* part : withLibraries(pipeline)) {
    for (const ShaderGroup& candidate : part->rays->groups) {
      if (candidate.name == group) return LinkedGroup{number, candidate.kind};
      ++number;
    }
  }
  return std::nullopt;
}

std::vector<Output> imageOutputs(const Workload& workload, size_t index, const std::string& name) {
  const Resource& image = workload.resources[index];
  std::vector<Output> outputs;
  if (image.shape.samples > 1) return outputs;  // Vulkan cannot copy samples out.
  for (uint32_t level = 0; level < image.shape.levels; ++level) {
    const uint64_t first = image.elementsBeforeLevel(level), count = image.elementsBeforeLevel(level + 1) - first;
    const std::string levelName = level == 0 ? name : fmt::format("{} level {}", name, level);
    const uint32_t width = image.elementExtent(level).width;
    outputs.push_back({levelName, index, image.type, first * image.type.stride, count, width});
    if (image.type.hasDepth && image.type.hasStencil) {
      outputs.push_back(
          {levelName + " stencil", index, *formatType("S8_UINT"), image.stencilOffset(level), count, width});
    }
  }
  return outputs;
}

VkSamplerCreateInfo defaultSampler() { return {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 1}; }

}  // namespace lanewise::workload
