// The statements of a pipeline that set fixed-function state.
#include <algorithm>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using State = workload::GraphicsState;

// Each list is in the order of Vulkan's enumeration.
constexpr std::string_view kPolygonModes[] = {"fill", "line", "point"};
constexpr std::string_view kFaces[] = {"none", "front", "back", "front_and_back"};
constexpr std::string_view kWindings[] = {"counter_clockwise", "clockwise"};
constexpr std::string_view kProvokingVertices[] = {"first", "last"};
constexpr std::string_view kClipRanges[] = {"zero_to_one", "negative_one_to_one"};
constexpr std::string_view kLineModes[] = {"default", "rectangular", "bresenham", "smooth"};
constexpr std::string_view kStencilOps[] = {"keep",
                                            "zero",
                                            "replace",
                                            "increment_and_clamp",
                                            "decrement_and_clamp",
                                            "invert",
                                            "increment_and_wrap",
                                            "decrement_and_wrap"};
constexpr std::string_view kLogicOps[] = {
    "clear", "and",        "and_reverse", "copy",       "and_inverted",  "no_op",       "xor",  "or",
    "nor",   "equivalent", "invert",      "or_reverse", "copy_inverted", "or_inverted", "nand", "set"};
constexpr std::string_view kBlendFactors[] = {"zero",
                                              "one",
                                              "src_color",
                                              "one_minus_src_color",
                                              "dst_color",
                                              "one_minus_dst_color",
                                              "src_alpha",
                                              "one_minus_src_alpha",
                                              "dst_alpha",
                                              "one_minus_dst_alpha",
                                              "constant_color",
                                              "one_minus_constant_color",
                                              "constant_alpha",
                                              "one_minus_constant_alpha",
                                              "src_alpha_saturate",
                                              "src1_color",
                                              "one_minus_src1_color",
                                              "src1_alpha",
                                              "one_minus_src1_alpha"};
constexpr std::string_view kBlendOps[] = {"add", "subtract", "reverse_subtract", "min", "max"};
constexpr std::string_view kAdvancedBlendOps[] = {"zero",
                                                  "src",
                                                  "dst",
                                                  "src_over",
                                                  "dst_over",
                                                  "src_in",
                                                  "dst_in",
                                                  "src_out",
                                                  "dst_out",
                                                  "src_atop",
                                                  "dst_atop",
                                                  "xor",
                                                  "multiply",
                                                  "screen",
                                                  "overlay",
                                                  "darken",
                                                  "lighten",
                                                  "color_dodge",
                                                  "color_burn",
                                                  "hard_light",
                                                  "soft_light",
                                                  "difference",
                                                  "exclusion",
                                                  "invert",
                                                  "invert_rgb",
                                                  "linear_dodge",
                                                  "linear_burn",
                                                  "vivid_light",
                                                  "linear_light",
                                                  "pin_light",
                                                  "hard_mix",
                                                  "hsl_hue",
                                                  "hsl_saturation",
                                                  "hsl_color",
                                                  "hsl_luminosity",
                                                  "plus",
                                                  "plus_clamped",
                                                  "plus_clamped_alpha",
                                                  "plus_darker",
                                                  "minus",
                                                  "minus_clamped",
                                                  "contrast",
                                                  "invert_org",
                                                  "red",
                                                  "green",
                                                  "blue"};

float named(Tokens& in, std::string_view keyword) {
  in.expect(keyword);
  return in.real();
}

VkBlendFactor blendFactor(Tokens& in) { return in.ordinal<VkBlendFactor>(kBlendFactors); }

VkBlendOp blendOp(Tokens& in) {
  // These two are the spellings of AmberScript's documentation.
  if (in.accept("substract")) return VK_BLEND_OP_SUBTRACT;
  if (in.accept("reverse_substract")) return VK_BLEND_OP_REVERSE_SUBTRACT;
  if (std::ranges::count(kAdvancedBlendOps, in.peek()) == 0) return in.ordinal<VkBlendOp>(kBlendOps);
  return static_cast<VkBlendOp>(VK_BLEND_OP_ZERO_EXT + in.ordinal<int>(kAdvancedBlendOps));
}

void parseDepthBounds(Tokens& in, State& state) {
  auto& depth = state.depthStencil;
  depth.minDepthBounds = named(in, "min");
  depth.maxDepthBounds = named(in, "max");
}

void parseDepthBias(Tokens& in, State& state) {
  state.raster.depthBiasEnable = VK_TRUE;
  state.raster.depthBiasConstantFactor = named(in, "constant");
  state.raster.depthBiasClamp = named(in, "clamp");
  state.raster.depthBiasSlopeFactor = named(in, "slope");
}

using Setter = void (*)(Tokens&, State&);

constexpr Choice<Setter> kDepthOptions[] = {
    {"TEST", [](Tokens& in, State& s) { s.depthStencil.depthTestEnable = in.onOff(); }},
    {"WRITE", [](Tokens& in, State& s) { s.depthStencil.depthWriteEnable = in.onOff(); }},
    {"COMPARE_OP", [](Tokens& in, State& s) { s.depthStencil.depthCompareOp = in.ordinal<VkCompareOp>(kCompareOps); }},
    {"CLAMP", [](Tokens& in, State& s) { s.raster.depthClampEnable = in.onOff(); }},
    {"CLIP", [](Tokens& in, State& s) { s.depthClip = in.onOff(); }},
    {"CLIP_RANGE", [](Tokens& in, State& s) { s.depthFromMinusOne = in.ordinal<bool>(kClipRanges); }},
    {"BOUNDS", parseDepthBounds},
    {"BOUNDS_TEST", [](Tokens& in, State& s) { s.depthStencil.depthBoundsTestEnable = in.onOff(); }},
    {"BIAS", parseDepthBias}};

constexpr Choice<Setter> kBlendOptions[] = {
    {"SRC_COLOR_FACTOR", [](Tokens& in, State& s) { s.blend.srcColorBlendFactor = blendFactor(in); }},
    {"DST_COLOR_FACTOR", [](Tokens& in, State& s) { s.blend.dstColorBlendFactor = blendFactor(in); }},
    {"COLOR_OP", [](Tokens& in, State& s) { s.blend.colorBlendOp = blendOp(in); }},
    {"SRC_ALPHA_FACTOR", [](Tokens& in, State& s) { s.blend.srcAlphaBlendFactor = blendFactor(in); }},
    {"DST_ALPHA_FACTOR", [](Tokens& in, State& s) { s.blend.dstAlphaBlendFactor = blendFactor(in); }},
    {"ALPHA_OP", [](Tokens& in, State& s) { s.blend.alphaBlendOp = blendOp(in); }},
    {"CONSTANTS", [](Tokens& in, State& s) { s.blendConstants = {in.real(), in.real(), in.real(), in.real()}; }}};

using Face = VkStencilOpState;
constexpr Choice<void (*)(Tokens&, Face&)> kStencilOptions[] = {
    {"FAIL_OP", [](Tokens& in, Face& f) { f.failOp = in.ordinal<VkStencilOp>(kStencilOps); }},
    {"PASS_OP", [](Tokens& in, Face& f) { f.passOp = in.ordinal<VkStencilOp>(kStencilOps); }},
    {"DEPTH_FAIL_OP", [](Tokens& in, Face& f) { f.depthFailOp = in.ordinal<VkStencilOp>(kStencilOps); }},
    {"COMPARE_OP", [](Tokens& in, Face& f) { f.compareOp = in.ordinal<VkCompareOp>(kCompareOps); }},
    {"COMPARE_MASK", [](Tokens& in, Face& f) { f.compareMask = in.integer(0, 255); }},
    {"WRITE_MASK", [](Tokens& in, Face& f) { f.writeMask = in.integer(0, 255); }},
    {"REFERENCE", [](Tokens& in, Face& f) { f.reference = in.integer(0, 255); }}};

void parseDepth(Tokens& in, State& state) {
  for (const int line = in.line(); in.inBlock(line);) in.oneOf(kDepthOptions)(in, state);
}

void parseBlend(Tokens& in, State& state) {
  state.blend.blendEnable = VK_TRUE;
  for (const int line = in.line(); in.inBlock(line);) in.oneOf(kBlendOptions)(in, state);
}

void parseStencil(Tokens& in, State& state) {
  // A stencil face cannot be "none".
  const uint32_t faces = 1 + in.ordinal<uint32_t>(std::span(kFaces).subspan(1));
  auto& stencil = state.depthStencil;
  Face& face = faces == VK_STENCIL_FACE_BACK_BIT ? stencil.back : stencil.front;
  for (const int line = in.line(); in.inBlock(line);) {
    if (in.accept("TEST")) {
      stencil.stencilTestEnable = in.onOff();
    } else {
      in.oneOf(kStencilOptions)(in, face);
    }
  }
  if (faces == VK_STENCIL_FACE_FRONT_AND_BACK) stencil.back = stencil.front;
}

// A device with multiViewport has at least 16.
uint32_t viewportIndex(Tokens& in) { return in.accept("INDEX") ? in.integer(0, 15) : 0; }

void parseViewport(Tokens& in, State& state) {
  const uint32_t index = viewportIndex(in);
  VkViewport viewport{.x = in.real(), .y = in.real(), .width = named(in, "SIZE"), .height = in.real(), .maxDepth = 1};
  while (!in.atLineEnd()) {
    if (in.accept("MIN_DEPTH")) {
      viewport.minDepth = in.real();
    } else {
      viewport.maxDepth = named(in, "MAX_DEPTH");
    }
  }
  state.viewports[index] = viewport;
}

void parseScissor(Tokens& in, State& state) {
  const uint32_t index = viewportIndex(in);
  const VkOffset2D corner{static_cast<int32_t>(in.integer(0, UINT16_MAX)),
                          static_cast<int32_t>(in.integer(0, UINT16_MAX))};
  in.expect("SIZE");
  state.scissors[index] = {corner, {in.integer(0, UINT16_MAX), in.integer(0, UINT16_MAX)}};
}

void parseLineMode(Tokens& in, State& state) {
  auto& lines = state.lines;
  lines.lineRasterizationMode = in.ordinal<VkLineRasterizationModeEXT>(kLineModes);
  lines.stippledLineEnable = in.accept("STIPPLE");
  if (!lines.stippledLineEnable) return;
  lines.lineStipplePattern = static_cast<uint16_t>(in.integer(0, UINT16_MAX));
  lines.lineStippleFactor = in.accept("FACTOR") ? in.integer(1, 256) : 1;
}

void parseColorWriteEnable(Tokens& in, State& state) {
  state.unwrittenColors.clear();
  for (uint32_t location = 0; location == 0 || !in.atLineEnd(); ++location) {
    if (!in.onOff()) state.unwrittenColors.insert(location);
  }
}

constexpr Choice<Setter> kStatements[] = {
    {"DEPTH", parseDepth},
    {"STENCIL", parseStencil},
    {"BLEND", parseBlend},
    {"VIEWPORT", parseViewport},
    {"SCISSOR", parseScissor},
    {"POLYGON_MODE", [](Tokens& in, State& s) { s.raster.polygonMode = in.ordinal<VkPolygonMode>(kPolygonModes); }},
    {"PATCH_CONTROL_POINTS", [](Tokens& in, State& s) { s.patchControlPoints = in.integer(1, 32); }},
    {"CULL_MODE", [](Tokens& in, State& s) { s.raster.cullMode = in.ordinal<VkCullModeFlags>(kFaces); }},
    {"FRONT_FACE", [](Tokens& in, State& s) { s.raster.frontFace = in.ordinal<VkFrontFace>(kWindings); }},
    {"LINE_WIDTH", [](Tokens& in, State& s) { s.raster.lineWidth = in.real(); }},
    {"LINE_MODE", parseLineMode},
    {"PROVOKING_VERTEX", [](Tokens& in, State& s) { s.lastVertexProvokes = in.ordinal<bool>(kProvokingVertices); }},
    {"COLOR_WRITE_ENABLE", parseColorWriteEnable},
    {"PRIMITIVE_RESTART", [](Tokens& in, State& s) { s.primitiveRestart = in.onOff(); }},
    {"ALPHA_TO_COVERAGE", [](Tokens& in, State& s) { s.alphaToCoverage = in.onOff(); }},
    {"COLOR_WRITE_MASK", [](Tokens& in, State& s) { s.blend.colorWriteMask = in.integer(0, 15); }},
    {"LOGIC_OP", [](Tokens& in, State& s) { s.logicOp = in.ordinal<VkLogicOp>(kLogicOps); }}};

}  // namespace

bool parseGraphicsState(Tokens& in, State& state) {
  const Setter* set = in.acceptOneOf(kStatements);
  if (set) (*set)(in, state);
  return set != nullptr;
}

}  // namespace lanewise::amber
