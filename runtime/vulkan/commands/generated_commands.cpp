#include "runtime/vulkan/commands/generated_commands.h"

#include <bit>

#include "runtime/vulkan/commands/cmd_draw.h"
#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/pipelines/pipeline.h"
#include "runtime/vulkan/pipelines/shader_object.h"
#include "runtime/vulkan/resources/buffer.h"
#include "runtime/vulkan/resources/device_memory.h"

namespace lanewise::vulkan {
namespace {

using Token = IndirectCommandsLayout::Token;

Token tokenOf(const VkIndirectCommandsLayoutTokenEXT& given) {
  Token token{given.type, given.offset};
  const VkIndirectCommandsTokenDataEXT& data = given.data;
  switch (given.type) {
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_DATA_EXT:
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_DATA_SEQUENCE_INDEX_EXT:
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT:
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT: token.range = data.pPushConstant->updateRange; break;
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_VERTEX_BUFFER_EXT:
      token.vertexBinding = data.pVertexBuffer->vertexBindingUnit;
      break;
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_INDEX_BUFFER_EXT:
      token.hasDxgiIndices = data.pIndexBuffer->mode == VK_INDIRECT_COMMANDS_INPUT_MODE_DXGI_INDEX_BUFFER_EXT;
      break;
    case VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT:
      if (data.pExecutionSet->type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT)
        token.shaderCount = std::popcount(data.pExecutionSet->shaderStages);
      break;
    default: break;
  }
  return token;
}

VkIndexType indexTypeOf(uint32_t dxgiFormat) {
  constexpr uint32_t kR32Uint = 42;
  constexpr uint32_t kR16Uint = 57;
  return dxgiFormat == kR32Uint   ? VK_INDEX_TYPE_UINT32
         : dxgiFormat == kR16Uint ? VK_INDEX_TYPE_UINT16
                                  : VK_INDEX_TYPE_UINT8;
}

/// Shaders may have written any of it, so each address and index is checked.
struct Sequence {
  Execution& execution;
  const VkGeneratedCommandsInfoEXT& info;
  std::span<const std::byte> stream;  ///< From its start on.
  uint32_t index;

  std::span<const std::byte> bytesAt(size_t offset, size_t size) const {
    if (offset + size > stream.size()) throw Error(VK_ERROR_UNKNOWN, "a generated command lies beyond its buffer");
    return stream.subspan(offset, size);
  }
  template <typename T>
  T read(size_t offset) const {
    return load<T>(bytesAt(offset, sizeof(T)).data());
  }

  template <typename T>
  static const T& entryOf(const std::vector<const T*>& entries, uint32_t index) {
    if (index < entries.size() && entries[index] != nullptr) return *entries[index];
    throw Error(VK_ERROR_UNKNOWN, "a generated command uses entry " + std::to_string(index) +
                                      " of its execution set, which has none there");
  }

  void bindShaders(const Token& token) const {
    const IndirectExecutionSet& set = *from(info.indirectExecutionSet);
    if (token.shaderCount == 0) entryOf(set.pipelines, read<uint32_t>(token.offset)).bind(execution);
    for (size_t i = 0; i < token.shaderCount; ++i) {
      const Shader& shader = entryOf(set.shaders, read<uint32_t>(token.offset + i * sizeof(uint32_t)));
      bindShader(execution, shader.stage->shader().stage, &shader);
    }
  }

  void bindIndices(const Token& token) const {
    const auto given = read<std::array<uint32_t, 4>>(token.offset);
    const uint32_t type = given[offsetof(VkBindIndexBufferIndirectCommandEXT, indexType) / sizeof(uint32_t)];
    const uint32_t size = given[offsetof(VkBindIndexBufferIndirectCommandEXT, size) / sizeof(uint32_t)];
    execution.indices =
        indexBufferOf(execution.device.addresses.bytesAt(read<VkDeviceAddress>(token.offset), size),
                      token.hasDxgiIndices ? indexTypeOf(type) : static_cast<VkIndexType>(type & INT32_MAX));
  }

  void bindVertices(const Token& token) const {
    const auto given = read<VkBindVertexBufferIndirectCommandEXT>(token.offset);
    const abi::BufferDescriptor bytes = describeRange(execution.device, given.bufferAddress, given.size);
    raster::VertexBinding& binding = execution.drawState.input.bindings.at(token.vertexBinding);
    binding.data = bytes.base;
    binding.size = bytes.size;
    binding.stride = given.stride;
    execution.drawStateChanged = true;
  }

  template <typename Parameters>
  void drawOne(const Token& token) const {
    Draw<Parameters>{read<Parameters>(token.offset)}.run(execution);
  }

  template <typename Parameters>
  void drawMany(const Token& token) const {
    const auto [address, stride, count] = read<VkDrawIndirectCountIndirectCommandEXT>(token.offset);
    const std::span draws = execution.device.addresses.bytesAt(address);
    const uint32_t drawn = std::min(count, info.maxDrawCount);
    if (drawn != 0 && (drawn - 1) * uint64_t{stride} + sizeof(Parameters) > draws.size())
      execution.reportSkipped("a generated draw lies outside any allocation");
    DrawIndirect<Parameters>{draws, stride, drawn}.run(execution);
  }

  void run(const Token& token) const {
    const auto [stages, offset, size] = token.range;
    switch (token.type) {
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT: return bindShaders(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_DATA_EXT:
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT:
        return execution.pushConstants(stages, offset, bytesAt(token.offset, size));
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_DATA_SEQUENCE_INDEX_EXT:
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT:
        return execution.pushConstants(stages, offset, std::as_bytes(std::span(&index, 1)));
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_INDEX_BUFFER_EXT: return bindIndices(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_VERTEX_BUFFER_EXT: return bindVertices(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT: return drawOne<VkDrawIndirectCommand>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_INDEXED_EXT: return drawOne<VkDrawIndexedIndirectCommand>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_COUNT_EXT: return drawMany<VkDrawIndirectCommand>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_INDEXED_COUNT_EXT: return drawMany<VkDrawIndexedIndirectCommand>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_MESH_TASKS_EXT:
        return drawOne<VkDrawMeshTasksIndirectCommandEXT>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_MESH_TASKS_COUNT_EXT:
        return drawMany<VkDrawMeshTasksIndirectCommandEXT>(token);
      case VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT:
        return execution.dispatch({read<decltype(exec::Grid::count)>(token.offset)});
      default: throw Error(VK_ERROR_UNKNOWN, "the token type " + std::to_string(token.type) + " is not supported");
    }
  }
};

struct ExecuteGenerated {
  VkGeneratedCommandsInfoEXT info;

  uint32_t sequenceCount(const exec::DeviceAddresses& addresses) const {
    if (info.sequenceCountAddress == 0) return info.maxSequenceCount;
    const std::span count = addresses.bytesAt(info.sequenceCountAddress);
    if (count.size() < sizeof(uint32_t))
      throw Error(VK_ERROR_UNKNOWN, "the count of generated commands lies outside any allocation");
    return std::min(load<uint32_t>(count.data()), info.maxSequenceCount);
  }

  void run(Execution& execution) const {
    if (!execution.predicate) return;
    execution.awaitWrites();
    const IndirectCommandsLayout& layout = *from(info.indirectCommandsLayout);
    const std::span stream = execution.device.addresses.bytesAt(info.indirectAddress);
    for (uint32_t index = 0, count = sequenceCount(execution.device.addresses); index < count; ++index) {
      const Sequence sequence{execution, info, stream.subspan(std::min(size_t{index} * layout.stride, stream.size())),
                              index};
      for (const Token& token : layout.tokens) sequence.run(token);
    }
  }
};

}  // namespace

IndirectCommandsLayout::IndirectCommandsLayout(Device&, const VkIndirectCommandsLayoutCreateInfoEXT& info)
    : stride(info.indirectStride) {
  for (const auto& token : items(info.pTokens, info.tokenCount)) tokens.push_back(tokenOf(token));
}

IndirectExecutionSet::IndirectExecutionSet(Device&, const VkIndirectExecutionSetCreateInfoEXT& info) {
  if (info.type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT) {
    pipelines.resize(info.info.pPipelineInfo->maxPipelineCount);
    pipelines.at(0) = from(info.info.pPipelineInfo->initialPipeline);
    return;
  }
  const VkIndirectExecutionSetShaderInfoEXT& given = *info.info.pShaderInfo;
  for (VkShaderEXT shader : items(given.pInitialShaders, given.shaderCount)) shaders.push_back(from(shader));
  shaders.resize(given.maxShaderCount);
}

void api::updateIndirectExecutionSetPipeline(Device&, IndirectExecutionSet& set,
                                             std::span<const VkWriteIndirectExecutionSetPipelineEXT> writes) {
  for (const auto& write : writes) set.pipelines.at(write.index) = from(write.pipeline);
}

void api::updateIndirectExecutionSetShader(Device&, IndirectExecutionSet& set,
                                           std::span<const VkWriteIndirectExecutionSetShaderEXT> writes) {
  for (const auto& write : writes) set.shaders.at(write.index) = from(write.shader);
}

void api::getGeneratedCommandsMemoryRequirements(Device&, const VkGeneratedCommandsMemoryRequirementsInfoEXT&,
                                                 VkMemoryRequirements2& requirements) {
  fillRequirements(0, requirements);
}

void api::cmdPreprocessGeneratedCommands(CommandBuffer&, const VkGeneratedCommandsInfoEXT&, CommandBuffer&) {}

void api::cmdExecuteGeneratedCommands(CommandBuffer& commands, VkBool32, const VkGeneratedCommandsInfoEXT& info) {
  commands.record(ExecuteGenerated{info});
}

}  // namespace lanewise::vulkan
