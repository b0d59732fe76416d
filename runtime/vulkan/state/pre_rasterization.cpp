// The states of a pipeline's pre-rasterization part, each with the commands that set it.
#include "runtime/vulkan/state/declaration.h"

namespace lanewise::vulkan {
namespace {

using Input = raster::InputState;
using Raster = raster::RasterState;
using raster::DepthBias;
using ViewportInfo = VkPipelineViewportStateCreateInfo;
using RasterInfo = VkPipelineRasterizationStateCreateInfo;
using LineInfo = VkPipelineRasterizationLineStateCreateInfoEXT;

/// The rasterizer's viewports and rectangles have Vulkan's layout.
template <typename To, typename From>
void setRange(std::array<To, raster::kMaxViewports>& fields, uint32_t first, std::span<const From> values) {
  for (const From& value : values) fields.at(first++) = std::bit_cast<To>(value);
}

/// From a pipeline's rasterization state, or from the command's structure.
template <typename Info>
DepthBias depthBiasOf(const Info& info) {
  DepthBias bias{false, info.depthBiasConstantFactor, info.depthBiasClamp, info.depthBiasSlopeFactor};
  if (const auto* representation = find<VkDepthBiasRepresentationInfoEXT>(info.pNext)) {
    convert(bias.unit, representation->depthBiasRepresentation);
    convert(bias.isExact, representation->depthBiasExact);
  }
  return bias;
}

/// All but whether it is enabled, which is a state of its own.
void setDepthBias(State& state, DepthBias bias) {
  bias.enable = state.raster.depthBias.enable;
  state.raster.depthBias = bias;
}

}  // namespace

const ScalarState<&VkPipelineTessellationStateCreateInfo::patchControlPoints, &State::input, &Input::patchControlPoints>
    kPatchControlPoints(kPreRasterization, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT);

void api::cmdSetPatchControlPoints(CommandBuffer& commands, uint32_t count) {
  kPatchControlPoints.set(commands, count);
}

const ScalarState<&VkPipelineTessellationDomainOriginStateCreateInfo::domainOrigin, &State::input,
                  &Input::lowerLeftDomainOrigin>
    kTessellationDomainOrigin(kPreRasterization, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT);

void api::cmdSetTessellationDomainOrigin(CommandBuffer& commands, VkTessellationDomainOrigin origin) {
  kTessellationDomainOrigin.set(commands, origin);
}

const StateDeclaration kViewports(kPreRasterization, {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
                                  copyField<&State::viewports>, [](State& state, const ViewportInfo& info) {
                                    setRange(state.viewports, 0, items(info.pViewports, info.viewportCount));
                                  });

void api::cmdSetViewport(CommandBuffer& commands, uint32_t first, std::span<const VkViewport> viewports) {
  change(commands, [first, kept = commands.keep(viewports)](State& state) { setRange(state.viewports, first, kept); });
}

const ScalarState<&ViewportInfo::viewportCount, &State::viewportCount> kViewportCount(
    kPreRasterization, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);

void api::cmdSetViewportWithCount(CommandBuffer& commands, std::span<const VkViewport> viewports) {
  kViewportCount.set(commands, viewports.size());
  cmdSetViewport(commands, 0, viewports);
}

const StateDeclaration kScissors(kPreRasterization, {VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT},
                                 copyField<&State::scissors>, [](State& state, const ViewportInfo& info) {
                                   setRange(state.scissors, 0, items(info.pScissors, info.scissorCount));
                                 });

void api::cmdSetScissor(CommandBuffer& commands, uint32_t first, std::span<const VkRect2D> scissors) {
  change(commands, [first, kept = commands.keep(scissors)](State& state) { setRange(state.scissors, first, kept); });
}

void api::cmdSetScissorWithCount(CommandBuffer& commands, std::span<const VkRect2D> scissors) {
  cmdSetScissor(commands, 0, scissors);
}

const ScalarState<&VkPipelineViewportDepthClipControlCreateInfoEXT::negativeOneToOne, &State::raster,
                  &Raster::negativeOneToOne>
    kDepthClipNegativeOneToOne(kPreRasterization, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT);

void api::cmdSetDepthClipNegativeOneToOne(CommandBuffer& commands, VkBool32 enable) {
  kDepthClipNegativeOneToOne.set(commands, enable);
}

const ScalarState<&RasterInfo::rasterizerDiscardEnable, &State::raster, &Raster::discard> kRasterizerDiscardEnable(
    kPreRasterization, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);

void api::cmdSetRasterizerDiscardEnable(CommandBuffer& commands, VkBool32 enable) {
  kRasterizerDiscardEnable.set(commands, enable);
}

const ScalarState<&VkPipelineRasterizationStateStreamCreateInfoEXT::rasterizationStream, &State::raster,
                  &Raster::stream>
    kRasterizationStream(kPreRasterization, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT);

void api::cmdSetRasterizationStream(CommandBuffer& commands, uint32_t stream) {
  kRasterizationStream.set(commands, stream);
}

const ScalarState<&RasterInfo::polygonMode, &State::raster, &Raster::polygonMode> kPolygonMode(
    kPreRasterization, VK_DYNAMIC_STATE_POLYGON_MODE_EXT);

void api::cmdSetPolygonMode(CommandBuffer& commands, VkPolygonMode mode) { kPolygonMode.set(commands, mode); }

const ScalarState<&RasterInfo::cullMode, &State::raster, &Raster::cullMode> kCullMode(kPreRasterization,
                                                                                      VK_DYNAMIC_STATE_CULL_MODE);

void api::cmdSetCullMode(CommandBuffer& commands, VkCullModeFlags mode) { kCullMode.set(commands, mode); }

const ScalarState<&RasterInfo::frontFace, &State::raster, &Raster::frontFace> kFrontFace(kPreRasterization,
                                                                                         VK_DYNAMIC_STATE_FRONT_FACE);

void api::cmdSetFrontFace(CommandBuffer& commands, VkFrontFace face) { kFrontFace.set(commands, face); }

const ScalarState<&VkPipelineRasterizationProvokingVertexStateCreateInfoEXT::provokingVertexMode, &State::raster,
                  &Raster::lastVertexProvokes>
    kProvokingVertexMode(kPreRasterization, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT);

void api::cmdSetProvokingVertexMode(CommandBuffer& commands, VkProvokingVertexModeEXT mode) {
  kProvokingVertexMode.set(commands, mode);
}

const ScalarState<&RasterInfo::depthClampEnable, &State::raster, &Raster::depthClamp> kDepthClampEnable(
    kPreRasterization, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT);

void api::cmdSetDepthClampEnable(CommandBuffer& commands, VkBool32 enable) { kDepthClampEnable.set(commands, enable); }

const ScalarState<&VkPipelineRasterizationDepthClipStateCreateInfoEXT::depthClipEnable, &State::raster,
                  &Raster::depthClip>
    kDepthClipEnable(kPreRasterization, VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT);

void api::cmdSetDepthClipEnable(CommandBuffer& commands, VkBool32 enable) { kDepthClipEnable.set(commands, enable); }

const ScalarState<&RasterInfo::lineWidth, &State::raster, &Raster::lineWidth> kLineWidth(kPreRasterization,
                                                                                         VK_DYNAMIC_STATE_LINE_WIDTH);

void api::cmdSetLineWidth(CommandBuffer& commands, float width) { kLineWidth.set(commands, width); }

const ScalarState<&LineInfo::lineRasterizationMode, &State::raster, &Raster::lineMode> kLineRasterizationMode(
    kPreRasterization, VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT);

void api::cmdSetLineRasterizationMode(CommandBuffer& commands, VkLineRasterizationModeEXT mode) {
  kLineRasterizationMode.set(commands, mode);
}

const ScalarState<&LineInfo::stippledLineEnable, &State::raster, &Raster::stippleEnable> kLineStippleEnable(
    kPreRasterization, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT);

void api::cmdSetLineStippleEnable(CommandBuffer& commands, VkBool32 enable) {
  kLineStippleEnable.set(commands, enable);
}

const StateDeclaration kLineStipple(kPreRasterization, {VK_DYNAMIC_STATE_LINE_STIPPLE_EXT},
                                    copyField<&State::raster, &Raster::stipple>,
                                    [](State& state, const LineInfo& info) {
                                      state.raster.stipple = {info.lineStippleFactor, info.lineStipplePattern};
                                    });

void api::cmdSetLineStipple(CommandBuffer& commands, uint32_t factor, uint16_t pattern) {
  change(commands, [=](State& state) { state.raster.stipple = {factor, pattern}; });
}

const ScalarState<&RasterInfo::depthBiasEnable, &State::raster, &Raster::depthBias, &DepthBias::enable>
    kDepthBiasEnable(kPreRasterization, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE);

void api::cmdSetDepthBiasEnable(CommandBuffer& commands, VkBool32 enable) { kDepthBiasEnable.set(commands, enable); }

const StateDeclaration kDepthBias(
    kPreRasterization, {VK_DYNAMIC_STATE_DEPTH_BIAS},
    [](State& to, const State& from) { setDepthBias(to, from.raster.depthBias); },
    [](State& state, const RasterInfo& info) { setDepthBias(state, depthBiasOf(info)); });

void api::cmdSetDepthBias2(CommandBuffer& commands, const VkDepthBiasInfoEXT& info) {
  change(commands, [bias = depthBiasOf(info)](State& state) { setDepthBias(state, bias); });
}

void api::cmdSetDepthBias(CommandBuffer& commands, float constant, float clamp, float slope) {
  cmdSetDepthBias2(commands, {Tag<VkDepthBiasInfoEXT>::value, nullptr, constant, clamp, slope});
}

}  // namespace lanewise::vulkan
