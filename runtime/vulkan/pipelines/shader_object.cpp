#include "runtime/vulkan/pipelines/shader_object.h"

#include "jit/compiler/digest.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/descriptors/descriptor_layout.h"
#include "runtime/vulkan/descriptors/heap_mapping.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/pipelines/shader_module.h"
#include "runtime/vulkan/state/fixed_state.h"

namespace lanewise::vulkan {
namespace {

using Constant = std::array<uint64_t, 2>;  ///< A SpecId and its value.

/// It differs between builds.
std::string digestOf(std::string_view lists) {
  const compiler::Digest digest = compiler::digestOf(std::string(compiler::compilerVersion()).append(lists));
  return {digest.begin(), digest.end()};
}

template <typename List>
void appendList(std::string& bytes, const List& list) {
  const uint64_t count = list.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  bytes.append(reinterpret_cast<const char*>(list.data()), std::span(list).size_bytes());
}

template <typename List>
List takeList(std::string_view& bytes) {
  uint64_t count = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&count), sizeof count));
  List list;
  list.resize(std::min<uint64_t>(count, bytes.size()));
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(list.data()), std::span(list).size_bytes()));
  return list;
}

std::string binaryOf(const ShaderStage& stage, const abi::Layout& bindings) {
  std::vector<Constant> constants;
  for (const auto& [id, value] : stage.source.specialization) constants.push_back({id, value});
  std::string lists;
  appendList(lists, stage.source.entryPoint);
  appendList(lists, *stage.words);
  appendList(lists, constants);
  appendList(lists, std::array{stage.source.subgroupSize});
  appendList(lists, usedMappings(bindings, stage.heapMappings));
  return digestOf(lists) + lists;
}

ShaderStage readStage(Device& device, const VkShaderCreateInfoEXT& info) {
  const VkShaderModuleCreateInfo module{Tag<VkShaderModuleCreateInfo>::value, info.pNext, 0, info.codeSize,
                                        static_cast<const uint32_t*>(info.pCode)};
  return {device,
          {.pNext = &module, .stage = info.stage, .pName = info.pName, .pSpecializationInfo = info.pSpecializationInfo},
          nullptr};
}

ShaderStage restoreStage(Device& device, const VkShaderCreateInfoEXT& info) {
  const std::string_view binary(static_cast<const char*>(info.pCode), info.codeSize);
  std::string_view lists = binary.substr(std::min(sizeof(compiler::Digest), binary.size()));
  if (!binary.starts_with(digestOf(lists))) throw Error(VK_INCOMPATIBLE_SHADER_BINARY_EXT);
  const auto name = takeList<std::string>(lists);
  const auto words = takeList<std::vector<uint32_t>>(lists);
  ShaderStage stage = readStage(
      device,
      {.stage = info.stage, .codeSize = std::span(words).size_bytes(), .pCode = words.data(), .pName = name.c_str()});
  for (const auto& [id, value] : takeList<std::vector<Constant>>(lists)) stage.source.specialization[id] = value;
  stage.source.subgroupSize = takeList<std::vector<unsigned>>(lists).at(0);
  stage.heapMappings = takeList<std::vector<abi::HeapMapping>>(lists);
  return stage;
}

struct BindShader {
  ir::Stage stage;
  const Shader* shader;
  void run(Execution& execution) const { bindShader(execution, stage, shader); }
};

}  // namespace

Shader::Shader(Device& parent, const VkShaderCreateInfoEXT& info) : device(parent) {
  const ShaderStage given =
      info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT ? readStage(device, info) : restoreStage(device, info);
  const PipelineLayout layout(device, {.setLayoutCount = info.setLayoutCount, .pSetLayouts = info.pSetLayouts});
  const bool usesHeaps = (info.flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT) != 0;
  stage =
      ShaderReader(device, nullptr, usesHeaps ? VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT : 0).read(given, &layout);
  binary = binaryOf(given, usesHeaps ? stage->layout() : abi::Layout());
}

Shader::~Shader() { device.shaderPrograms.forget(*this); }

void bindShader(Execution& execution, ir::Stage stage, const Shader* shader) {
  if (stage == ir::Stage::Compute) {
    execution.compute = shader != nullptr ? shader->stage.get() : nullptr;
    return;
  }
  execution.shaders[stage] = shader;
  execution.drawState.program = nullptr;
  resetStateOfPipelines(execution.drawState);
  execution.drawStateChanged = true;
}

/// The shaders before one that fails are kept, and the others are null.
VkResult api::createShaders(Device& device, std::span<const VkShaderCreateInfoEXT> infos,
                            const VkAllocationCallbacks* allocator, std::span<VkShaderEXT> handles) {
  std::ranges::fill(handles, nullptr);
  for (size_t i = 0; i < infos.size(); ++i) handles[i] = handleOf(create<Shader>(allocator, device, infos[i]));
  return VK_SUCCESS;
}

/// Unlike other such queries, it writes all or nothing.
VkResult api::getShaderBinaryData(Device&, Shader& shader, size_t& size, void* data) {
  const std::string& binary = shader.binary;
  if (data != nullptr && size < binary.size()) {
    size = 0;
    return VK_INCOMPLETE;
  }
  size = data != nullptr ? binary.copy(static_cast<char*>(data), size) : binary.size();
  return VK_SUCCESS;
}

void api::cmdBindShaders(CommandBuffer& commands, std::span<const VkShaderStageFlagBits> stages,
                         std::span<const VkShaderEXT> shaders) {
  for (size_t i = 0; i < stages.size(); ++i) {
    // A stage that the device lacks can only be unbound.
    if (const auto stage = stageOf(stages[i]))
      commands.record(BindShader{*stage, shaders.empty() ? nullptr : from(shaders[i])});
  }
}

}  // namespace lanewise::vulkan
