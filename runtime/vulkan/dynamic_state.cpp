#include "runtime/vulkan/dynamic_state.h"

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/command_buffer.h"

namespace lanewise::vulkan {
namespace {

using State = raster::DrawState;

/// Copies the member at the end of a path of members.
template <auto... Path>
void copyMember(State& to, const State& from) {
  (to.*....*Path) = (from.*....*Path);
}

template <auto Member>
constexpr CopyState kRaster = copyMember<&State::raster, Member>;
template <auto Member>
constexpr CopyState kTests = copyMember<&State::depthStencil, Member>;

template <auto Member>
void copyStencilValue(State& to, const State& from) {
  for (const size_t face : {0, 1}) {
    to.depthStencil.stencilValues[face].*Member = from.depthStencil.stencilValues[face].*Member;
  }
}

void copyCountedViewports(State& to, const State& from) {
  to.viewportCount = from.viewportCount;
  to.viewports = from.viewports;
}

void copyBiasFactors(State& to, const State& from) {
  const bool enable = to.raster.depthBias.enable;
  to.raster.depthBias = from.raster.depthBias;
  to.raster.depthBias.enable = enable;
}

void copyStrides(State& to, const State& from) {
  for (size_t i = 0; i < to.input.bindings.size(); ++i) to.input.bindings[i].stride = from.input.bindings[i].stride;
}

using raster::ColorState, raster::DepthBias, raster::DepthStencilState, raster::InputState, raster::RasterState;

constexpr std::pair<VkDynamicState, CopyState> kCopiers[] = {
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, copyStrides},
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, copyMember<&State::input, &InputState::topology>},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, copyMember<&State::input, &InputState::primitiveRestart>},
    {VK_DYNAMIC_STATE_VIEWPORT, copyMember<&State::viewports>},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, copyCountedViewports},
    {VK_DYNAMIC_STATE_SCISSOR, copyMember<&State::scissors>},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, copyMember<&State::scissors>},
    {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, kRaster<&RasterState::discard>},
    {VK_DYNAMIC_STATE_CULL_MODE, kRaster<&RasterState::cullMode>},
    {VK_DYNAMIC_STATE_FRONT_FACE, kRaster<&RasterState::frontFace>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, kRaster<&RasterState::lineWidth>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, copyBiasFactors},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, copyMember<&State::raster, &RasterState::depthBias, &DepthBias::enable>},
    {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, kTests<&DepthStencilState::depthTest>},
    {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, kTests<&DepthStencilState::depthWrite>},
    {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, kTests<&DepthStencilState::depthCompare>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, kTests<&DepthStencilState::boundsTest>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS, kTests<&DepthStencilState::bounds>},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, kTests<&DepthStencilState::stencilTest>},
    {VK_DYNAMIC_STATE_STENCIL_OP, kTests<&DepthStencilState::stencilOps>},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, copyStencilValue<&abi::StencilValues::compareMask>},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, copyStencilValue<&abi::StencilValues::writeMask>},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, copyStencilValue<&abi::StencilValues::reference>},
    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, copyMember<&State::color, &ColorState::blendConstants>},
    {VK_DYNAMIC_STATE_LOGIC_OP_EXT, copyMember<&State::color, &ColorState::logicOp>},
};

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
    DepthStencilState& tests = state.depthStencil;
    if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0) apply(tests.stencilOps[0], tests.stencilValues[0]);
    if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0) apply(tests.stencilOps[1], tests.stencilValues[1]);
  });
}

}  // namespace

CopyState copierOf(VkDynamicState state) {
  for (const auto& [candidate, copy] : kCopiers) {
    if (candidate == state) return copy;
  }
  throw Error(VK_ERROR_UNKNOWN, "VkDynamicState " + std::to_string(state) + " is not supported");
}

abi::StencilOps stencilOpsOf(VkStencilOp fail, VkStencilOp pass, VkStencilOp depthFail, VkCompareOp compare) {
  return {static_cast<abi::StencilOp>(fail), static_cast<abi::StencilOp>(pass), static_cast<abi::StencilOp>(depthFail),
          static_cast<abi::Comparison>(compare)};
}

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

void api::cmdSetDepthBias(CommandBuffer& commands, float constant, float clamp, float slope) {
  change(commands,
         [=](State& state) { state.raster.depthBias = {state.raster.depthBias.enable, constant, clamp, slope}; });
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

}  // namespace lanewise::vulkan
