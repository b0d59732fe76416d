// Commands that set dynamic state and bind vertex buffers.
#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/state_conversion.h"

namespace lanewise::vulkan {
namespace {

using State = raster::DrawState;

template <typename Change>
struct ChangeState {
  Change change;

  void run(Execution& execution) const {
    change(execution.drawState);
    execution.drawStateChanged = true;
  }
};

template <typename Change>
void change(CommandBuffer& commands, const Change& apply) {
  commands.record(ChangeState<Change>{apply});
}

template <typename Change>
void changeFaces(CommandBuffer& commands, VkStencilFaceFlags faces, const Change& apply) {
  change(commands, [=](State& state) {
    raster::DepthStencilState& tests = state.depthStencil;
    if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0) apply(tests.stencilOps[0], tests.stencilValues[0]);
    if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0) apply(tests.stencilOps[1], tests.stencilValues[1]);
  });
}

template <typename Value, typename Change>
void changeBlends(CommandBuffer& commands, uint32_t first, std::span<const Value> values, const Change& apply) {
  change(commands, [=, kept = commands.keep(values)](State& state) {
    for (size_t i = 0; i < kept.size(); ++i) apply(state.color.blends.at(first + i), kept[i]);
  });
}

}  // namespace

void api::cmdBindVertexBuffers2(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> buffers,
                                std::span<const VkDeviceSize> offsets, std::span<const VkDeviceSize> sizes,
                                std::span<const VkDeviceSize> strides) {
  for (size_t i = 0; i < buffers.size(); ++i) {
    const auto bytes = describeBuffer(from(buffers[i]), offsets[i], sizes.empty() ? VK_WHOLE_SIZE : sizes[i]);
    const auto stride = strides.empty() ? std::nullopt : std::optional<uint32_t>(strides[i]);
    change(commands, [=](State& state) {
      raster::VertexBinding& binding = state.input.bindings.at(first + i);
      binding.data = bytes.base;
      binding.size = bytes.size;
      binding.stride = stride.value_or(binding.stride);
    });
  }
}

void api::cmdBindVertexBuffers(CommandBuffer& commands, uint32_t first, std::span<const VkBuffer> buffers,
                               std::span<const VkDeviceSize> offsets) {
  cmdBindVertexBuffers2(commands, first, buffers, offsets, {}, {});
}

void api::cmdSetVertexInput(CommandBuffer& commands, std::span<const VkVertexInputBindingDescription2EXT> bindings,
                            std::span<const VkVertexInputAttributeDescription2EXT> attributes) {
  change(commands, [keptBindings = commands.keep(bindings), keptAttributes = commands.keep(attributes)](State& state) {
    setVertexInput(state.input, keptBindings, keptAttributes);
  });
}

void api::cmdSetViewport(CommandBuffer& commands, uint32_t first, std::span<const VkViewport> viewports) {
  change(commands, [first, kept = commands.keep(viewports)](State& state) { setRange(state.viewports, first, kept); });
}

void api::cmdSetScissor(CommandBuffer& commands, uint32_t first, std::span<const VkRect2D> scissors) {
  change(commands, [first, kept = commands.keep(scissors)](State& state) { setRange(state.scissors, first, kept); });
}

void api::cmdSetViewportWithCount(CommandBuffer& commands, std::span<const VkViewport> viewports) {
  change(commands, [count = viewports.size()](State& state) { convert(state.viewportCount, count); });
  cmdSetViewport(commands, 0, viewports);
}

void api::cmdSetScissorWithCount(CommandBuffer& commands, std::span<const VkRect2D> scissors) {
  cmdSetScissor(commands, 0, scissors);
}

void api::cmdSetDepthBias2(CommandBuffer& commands, const VkDepthBiasInfoEXT& info) {
  change(commands, [bias = depthBiasOf(info)](State& state) {
    const bool enable = state.raster.depthBias.enable;
    state.raster.depthBias = bias;
    state.raster.depthBias.enable = enable;
  });
}

void api::cmdSetDepthBias(CommandBuffer& commands, float constant, float clamp, float slope) {
  cmdSetDepthBias2(commands, {Tag<VkDepthBiasInfoEXT>::value, nullptr, constant, clamp, slope});
}

void api::cmdSetDepthBounds(CommandBuffer& commands, float least, float most) {
  change(commands, [=](State& state) { state.depthStencil.bounds = {least, most}; });
}

void api::cmdSetBlendConstants(CommandBuffer& commands, const float values[4]) {
  const std::array constants{values[0], values[1], values[2], values[3]};
  change(commands, [=](State& state) { state.color.blendConstants = constants; });
}

void api::cmdSetStencilOp(CommandBuffer& commands, VkStencilFaceFlags faces, VkStencilOp fail, VkStencilOp pass,
                          VkStencilOp depthFail, VkCompareOp compare) {
  changeFaces(commands, faces, [=](auto& ops, auto&) { ops = stencilOpsOf(fail, pass, depthFail, compare); });
}

void api::cmdSetStencilCompareMask(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.compareMask = value; });
}

void api::cmdSetStencilWriteMask(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.writeMask = value; });
}

void api::cmdSetStencilReference(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.reference = value; });
}

void api::cmdSetPrimitiveTopology(CommandBuffer& commands, VkPrimitiveTopology topology) {
  change(commands, [=](State& state) { convert(state.input.topology, topology); });
}

void api::cmdSetPrimitiveRestartEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.input.primitiveRestart, enable); });
}

void api::cmdSetRasterizerDiscardEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.raster.discard, enable); });
}

void api::cmdSetCullMode(CommandBuffer& commands, VkCullModeFlags mode) {
  change(commands, [=](State& state) { convert(state.raster.cullMode, mode); });
}

void api::cmdSetFrontFace(CommandBuffer& commands, VkFrontFace face) {
  change(commands, [=](State& state) { convert(state.raster.frontFace, face); });
}

void api::cmdSetLineWidth(CommandBuffer& commands, float width) {
  change(commands, [=](State& state) { convert(state.raster.lineWidth, width); });
}

void api::cmdSetDepthBiasEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.raster.depthBias.enable, enable); });
}

void api::cmdSetDepthTestEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.depthStencil.depthTest, enable); });
}

void api::cmdSetDepthWriteEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.depthStencil.depthWrite, enable); });
}

void api::cmdSetDepthCompareOp(CommandBuffer& commands, VkCompareOp op) {
  change(commands, [=](State& state) { convert(state.depthStencil.depthCompare, op); });
}

void api::cmdSetDepthBoundsTestEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.depthStencil.boundsTest, enable); });
}

void api::cmdSetStencilTestEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.depthStencil.stencilTest, enable); });
}

void api::cmdSetLogicOp(CommandBuffer& commands, VkLogicOp op) {
  change(commands, [=](State& state) { convert(state.color.logicOp, op); });
}

void api::cmdSetLogicOpEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.color.logicOpEnable, enable); });
}

void api::cmdSetPolygonMode(CommandBuffer& commands, VkPolygonMode mode) {
  change(commands, [=](State& state) { convert(state.raster.polygonMode, mode); });
}

void api::cmdSetDepthClampEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.raster.depthClamp, enable); });
}

void api::cmdSetDepthClipNegativeOneToOne(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.raster.negativeOneToOne, enable); });
}

void api::cmdSetProvokingVertexMode(CommandBuffer& commands, VkProvokingVertexModeEXT mode) {
  change(commands, [=](State& state) { convert(state.raster.lastVertexProvokes, mode); });
}

void api::cmdSetLineRasterizationMode(CommandBuffer& commands, VkLineRasterizationModeEXT mode) {
  change(commands, [=](State& state) { convert(state.raster.lineMode, mode); });
}

void api::cmdSetRasterizationSamples(CommandBuffer& commands, VkSampleCountFlagBits samples) {
  change(commands, [=](State& state) { convert(state.multisample.samples, samples); });
}

void api::cmdSetAlphaToCoverageEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.multisample.alphaToCoverage, enable); });
}

void api::cmdSetAlphaToOneEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.multisample.alphaToOne, enable); });
}

void api::cmdSetDepthClipEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { state.raster.depthClip = enable != VK_FALSE; });
}

void api::cmdSetSampleMask(CommandBuffer& commands, VkSampleCountFlagBits, const VkSampleMask* words) {
  change(commands, [mask = words != nullptr ? *words : ~0U](State& state) { state.multisample.sampleMask = mask; });
}

void api::cmdSetColorWriteEnable(CommandBuffer& commands, std::span<const VkBool32> enables) {
  change(commands, [bits = bitsOf(enables)](State& state) { state.color.writeEnables = bits; });
}

void api::cmdSetColorBlendEnable(CommandBuffer& commands, uint32_t first, std::span<const VkBool32> enables) {
  changeBlends(commands, first, enables, [](abi::Blend& blend, VkBool32 enable) { convert(blend.enable, enable); });
}

void api::cmdSetColorWriteMask(CommandBuffer& commands, uint32_t first, std::span<const VkColorComponentFlags> masks) {
  changeBlends(commands, first, masks, [](abi::Blend& blend, uint32_t mask) { convert(blend.writeMask, mask); });
}

void api::cmdSetColorBlendEquation(CommandBuffer& commands, uint32_t first,
                                   std::span<const VkColorBlendEquationEXT> equations) {
  changeBlends(commands, first, equations, [](abi::Blend& blend, const auto& given) { setEquations(blend, given); });
}

void api::cmdSetLineStipple(CommandBuffer& commands, uint32_t factor, uint16_t pattern) {
  change(commands, [=](State& state) { state.raster.stipple = {factor, pattern}; });
}

void api::cmdSetLineStippleEnable(CommandBuffer& commands, VkBool32 enable) {
  change(commands, [=](State& state) { convert(state.raster.stippleEnable, enable); });
}

void api::cmdSetPatchControlPoints(CommandBuffer& commands, uint32_t count) {
  change(commands, [=](State& state) { convert(state.input.patchControlPoints, count); });
}

void api::cmdSetTessellationDomainOrigin(CommandBuffer& commands, VkTessellationDomainOrigin origin) {
  change(commands, [=](State& state) { convert(state.input.lowerLeftDomainOrigin, origin); });
}

void api::cmdSetRasterizationStream(CommandBuffer& commands, uint32_t stream) {
  change(commands, [=](State& state) { convert(state.raster.stream, stream); });
}

}  // namespace lanewise::vulkan
