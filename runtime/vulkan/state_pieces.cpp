#include "runtime/vulkan/state_pieces.h"

#include <algorithm>

namespace lanewise::vulkan {
namespace {

using State = raster::DrawState;
using abi::Blend, abi::StencilValues, raster::DepthBias, raster::VertexBinding;
using Input = raster::InputState;
using Raster = raster::RasterState;
using Tests = raster::DepthStencilState;
using Samples = raster::MultisampleState;
using Color = raster::ColorState;

/// Copies the member at the end of a path of members.
template <auto... Path>
void copy(State& to, const State& from) {
  (to.*....*Path) = (from.*....*Path);
}

/// Copies some members of every element of an array.
template <auto Group, auto Array, auto... Members>
void copyEach(State& to, const State& from) {
  auto& elements = to.*Group.*Array;
  for (size_t i = 0; i < elements.size(); ++i) ((elements[i].*Members = (from.*Group.*Array)[i].*Members), ...);
}

template <CopyState... Copies>
void copyAll(State& to, const State& from) {
  (Copies(to, from), ...);
}

template <auto... Path>
constexpr CopyState kRaster = copy<&State::raster, Path...>;
template <auto Member>
constexpr CopyState kBias = kRaster<&Raster::depthBias, Member>;
template <auto Member>
constexpr CopyState kTests = copy<&State::depthStencil, Member>;
template <auto Member>
constexpr CopyState kFaces = copyEach<&State::depthStencil, &Tests::stencilValues, Member>;
template <auto Member>
constexpr CopyState kSamples = copy<&State::multisample, Member>;
template <auto... Members>
constexpr CopyState kBindings = copyEach<&State::input, &Input::bindings, Members...>;
template <auto... Members>
constexpr CopyState kBlends = copyEach<&State::color, &Color::blends, Members...>;

constexpr VkDynamicState kNever = VK_DYNAMIC_STATE_MAX_ENUM;

struct Piece {
  Parts part;
  CopyState copy;
  /// Either makes it dynamic.
  VkDynamicState dynamic = kNever;
  VkDynamicState alsoDynamic = kNever;
};

// No two overlap. A member that has no row, such as a vertex buffer, is never touched by a pipeline.
constexpr Piece kPieces[] = {
    {kVertexInput, copy<&State::input, &Input::attributes>, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    {kVertexInput, kBindings<&VertexBinding::perInstance, &VertexBinding::divisor>, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    {kVertexInput, kBindings<&VertexBinding::stride>, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
     VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE},
    {kVertexInput, copy<&State::input, &Input::topology>, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY},
    {kVertexInput, copy<&State::input, &Input::primitiveRestart>, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE},

    {kPreRasterization, copy<&State::input, &Input::patchControlPoints>, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT},
    {kPreRasterization, copy<&State::input, &Input::lowerLeftDomainOrigin>,
     VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT},
    {kPreRasterization, kRaster<&Raster::stream>, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT},
    {kPreRasterization, copy<&State::viewportCount>, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
    {kPreRasterization, copy<&State::viewports>, VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
    {kPreRasterization, copy<&State::scissors>, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT},
    {kPreRasterization, kRaster<&Raster::discard>, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE},
    {kPreRasterization, kRaster<&Raster::polygonMode>, VK_DYNAMIC_STATE_POLYGON_MODE_EXT},
    {kPreRasterization, kRaster<&Raster::cullMode>, VK_DYNAMIC_STATE_CULL_MODE},
    {kPreRasterization, kRaster<&Raster::frontFace>, VK_DYNAMIC_STATE_FRONT_FACE},
    {kPreRasterization, kRaster<&Raster::lastVertexProvokes>, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT},
    {kPreRasterization, kRaster<&Raster::depthClamp>, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT},
    {kPreRasterization, kRaster<&Raster::depthClip>, VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT},
    {kPreRasterization, kRaster<&Raster::negativeOneToOne>, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT},
    {kPreRasterization, kRaster<&Raster::lineMode>, VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT},
    {kPreRasterization, kRaster<&Raster::lineWidth>, VK_DYNAMIC_STATE_LINE_WIDTH},
    {kPreRasterization, kRaster<&Raster::stippleEnable>, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT},
    {kPreRasterization, kRaster<&Raster::stipple>, VK_DYNAMIC_STATE_LINE_STIPPLE_EXT},
    {kPreRasterization, kBias<&DepthBias::enable>, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE},
    {kPreRasterization,
     copyAll<kBias<&DepthBias::constant>, kBias<&DepthBias::clamp>, kBias<&DepthBias::slope>, kBias<&DepthBias::unit>,
             kBias<&DepthBias::isExact>>,
     VK_DYNAMIC_STATE_DEPTH_BIAS},

    {kFragmentShader, kTests<&Tests::depthTest>, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE},
    {kFragmentShader, kTests<&Tests::depthWrite>, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE},
    {kFragmentShader, kTests<&Tests::depthCompare>, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP},
    {kFragmentShader, kTests<&Tests::boundsTest>, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE},
    {kFragmentShader, kTests<&Tests::bounds>, VK_DYNAMIC_STATE_DEPTH_BOUNDS},
    {kFragmentShader, kTests<&Tests::stencilTest>, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE},
    {kFragmentShader, kTests<&Tests::stencilOps>, VK_DYNAMIC_STATE_STENCIL_OP},
    {kFragmentShader, kFaces<&StencilValues::compareMask>, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK},
    {kFragmentShader, kFaces<&StencilValues::writeMask>, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK},
    {kFragmentShader, kFaces<&StencilValues::reference>, VK_DYNAMIC_STATE_STENCIL_REFERENCE},

    // A fragment shader's library may have multisample state too, but it must be the same.
    {kFragmentOutput, kSamples<&Samples::minSampleShading>},
    {kFragmentOutput, kSamples<&Samples::samples>, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT},
    {kFragmentOutput, kSamples<&Samples::sampleMask>, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT},
    {kFragmentOutput, kSamples<&Samples::alphaToCoverage>, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT},
    {kFragmentOutput, kSamples<&Samples::alphaToOne>, VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT},
    {kFragmentOutput, kBlends<&Blend::enable>, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT},
    {kFragmentOutput, kBlends<&Blend::color, &Blend::alpha>, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT},
    {kFragmentOutput, kBlends<&Blend::writeMask>, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT},
    {kFragmentOutput, copy<&State::color, &Color::writeEnables>, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT},
    {kFragmentOutput, copy<&State::color, &Color::logicOpEnable>, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT},
    {kFragmentOutput, copy<&State::color, &Color::logicOp>, VK_DYNAMIC_STATE_LOGIC_OP_EXT},
    {kFragmentOutput, copy<&State::color, &Color::blendConstants>, VK_DYNAMIC_STATE_BLEND_CONSTANTS},
};

}  // namespace

std::vector<CopyState> fixedPieces(Parts parts, std::span<const VkDynamicState> dynamic) {
  std::vector<CopyState> fixed;
  for (const Piece& piece : kPieces) {
    const auto frees = [&](VkDynamicState state) { return state == piece.dynamic || state == piece.alsoDynamic; };
    if ((parts & piece.part) != 0 && std::ranges::none_of(dynamic, frees)) fixed.push_back(piece.copy);
  }
  return fixed;
}

}  // namespace lanewise::vulkan
