// The states of a pipeline's vertex input part, each with the commands that set it.
#include "runtime/vulkan/resources/buffer.h"
#include "runtime/vulkan/state/declaration.h"
#include "runtime/vulkan/state/wide_formats.h"

namespace lanewise::vulkan {
namespace {

using Input = raster::InputState;
using raster::VertexBinding;
using InputInfo = VkPipelineVertexInputStateCreateInfo;
using AssemblyInfo = VkPipelineInputAssemblyStateCreateInfo;

/// A shader takes a 64-bit input as two words, and is never given a converted or a missing channel of one. So such
/// an attribute is fetched as words, four to a location.
void setAttribute(Input& input, uint32_t location, VkFormat format, uint32_t binding, uint32_t offset) {
  const auto wordsOf = [](uint32_t channels) -> uint32_t {
    return channels == 1 ? VK_FORMAT_R32G32_UINT : VK_FORMAT_R32G32B32A32_UINT;
  };
  const uint32_t wide = wideChannelsOf(format);
  input.attributes.at(location) = {wide != 0 ? wordsOf(wide) : static_cast<uint32_t>(format), binding, offset};
  if (wide > 2 && location + 1 < input.attributes.size() && input.attributes[location + 1].format == 0) {
    input.attributes[location + 1] = {wordsOf(wide - 2), binding, offset + 16};
  }
}

/// The buffers stay as they are.
template <typename Binding, typename Attribute>
void setVertexInput(Input& input, std::span<Binding> bindings, std::span<Attribute> attributes) {
  for (const Binding& given : bindings) {
    VertexBinding& binding = input.bindings.at(given.binding);
    binding.stride = given.stride;
    binding.perInstance = given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE;
    if constexpr (requires { given.divisor; }) binding.divisor = given.divisor;
  }
  input.attributes = {};
  for (const Attribute& given : attributes) {
    setAttribute(input, given.location, given.format, given.binding, given.offset);
  }
}

void bindVertices(CommandBuffer& commands, uint32_t index, abi::BufferDescriptor bytes,
                  std::optional<uint32_t> stride) {
  change(commands, [=](State& state) {
    VertexBinding& binding = state.input.bindings.at(index);
    binding.data = bytes.base;
    binding.size = bytes.size;
    binding.stride = stride.value_or(binding.stride);
  });
}

}  // namespace

const StateDeclaration kVertexLayout(
    kVertexInput, {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    copyAll<copyField<&State::input, &Input::attributes>,
            copyEach<&State::input, &Input::bindings, &VertexBinding::perInstance, &VertexBinding::divisor>>,
    [](State& state, const InputInfo& info) {
      setVertexInput(state.input, items(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount),
                     items(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount));
      if (const auto* divisors = find<VkPipelineVertexInputDivisorStateCreateInfoEXT>(info.pNext)) {
        for (const auto& given : items(divisors->pVertexBindingDivisors, divisors->vertexBindingDivisorCount)) {
          state.input.bindings.at(given.binding).divisor = given.divisor;
        }
      }
    });

void api::cmdSetVertexInput(CommandBuffer& commands, std::span<const VkVertexInputBindingDescription2EXT> bindings,
                            std::span<const VkVertexInputAttributeDescription2EXT> attributes) {
  change(commands, [keptBindings = commands.keep(bindings), keptAttributes = commands.keep(attributes)](State& state) {
    setVertexInput(state.input, keptBindings, keptAttributes);
  });
}

const StateDeclaration kVertexStrides(
    kVertexInput, {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    copyEach<&State::input, &Input::bindings, &VertexBinding::stride>, [](State& state, const InputInfo& info) {
      for (const auto& given : items(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
        state.input.bindings.at(given.binding).stride = given.stride;
      }
    });

void api::cmdBindVertexBuffers2(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> buffers,
                                std::span<const VkDeviceSize> offsets, std::span<const VkDeviceSize> sizes,
                                std::span<const VkDeviceSize> strides) {
  for (size_t i = 0; i < buffers.size(); ++i) {
    const auto bytes = describeBuffer(from(buffers[i]), offsets[i], sizes.empty() ? VK_WHOLE_SIZE : sizes[i]);
    bindVertices(commands, first + i, bytes, strides.empty() ? std::nullopt : std::optional<uint32_t>(strides[i]));
  }
}

void api::cmdBindVertexBuffers3(CommandBuffer& commands, uint32_t first,
                                std::span<const VkBindVertexBuffer3InfoKHR> infos) {
  for (const VkBindVertexBuffer3InfoKHR& info : infos) {
    const auto [address, size, stride] = info.addressRange;
    bindVertices(commands, first++, describeRange(commands.device, address, size),
                 info.setStride != VK_FALSE ? std::optional<uint32_t>(stride) : std::nullopt);
  }
}

void api::cmdBindVertexBuffers(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> buffers,
                               std::span<const VkDeviceSize> offsets) {
  cmdBindVertexBuffers2(commands, first, buffers, offsets, {}, {});
}

const ScalarState<&AssemblyInfo::topology, &State::input, &Input::topology> kPrimitiveTopology(
    kVertexInput, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY);

void api::cmdSetPrimitiveTopology(CommandBuffer& commands, VkPrimitiveTopology topology) {
  kPrimitiveTopology.set(commands, topology);
}

const ScalarState<&AssemblyInfo::primitiveRestartEnable, &State::input, &Input::primitiveRestart>
    kPrimitiveRestartEnable(kVertexInput, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE);

void api::cmdSetPrimitiveRestartEnable(CommandBuffer& commands, VkBool32 enable) {
  kPrimitiveRestartEnable.set(commands, enable);
}

}  // namespace lanewise::vulkan
