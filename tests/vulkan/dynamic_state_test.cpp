// Each dynamic state has two values that give different pictures. Each value must give its picture when the pipeline
// holds it, and when a command sets it over a pipeline that holds the other.
#include <array>
#include <cmath>

#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

using Vertex = std::array<float, 4>;  ///< x and y are in pixels of the 4 by 4 target.

constexpr uint32_t kAll = 0xffff;
constexpr uint32_t kColor = 0x100c0804;
constexpr uint32_t kQuarterOfColor = 0x04030201;
constexpr VkStencilFaceFlags kFront = VK_STENCIL_FACE_FRONT_BIT;
constexpr VkStencilFaceFlags kBack = VK_STENCIL_FACE_BACK_BIT;
constexpr Vertex kA{0, 0, 0.5};
constexpr Vertex kB{0, 8, 0.5};
constexpr Vertex kC{8, 0, 0.5};

std::string fragmentShaderOf(const std::string& bytes) {
  return "layout(location = 0) out vec4 color; void main() { color = vec4(" + bytes + ") / 255; }";
}

VkSampleLocationsInfoEXT locationsAt(const std::array<VkSampleLocationEXT, 4>& places) {
  return {VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT, nullptr, VK_SAMPLE_COUNT_4_BIT, {1, 1}, 4, places.data()};
}

/// This many are at the left side of the pixel, and the others at the right.
std::array<VkSampleLocationEXT, 4> placesAtLeft(uint32_t count) {
  std::array<VkSampleLocationEXT, 4> places{};
  for (uint32_t i = count; i < places.size(); ++i) places[i] = {0.9375F, 0.5F};
  return places;
}

/// A front-facing triangle covers the target with kColor, at depth 0.5. The target starts with the colour 0, the depth
/// 1 and the stencil value 0x0f.
struct Scene : PipelineState {
  Scene() {
    vertexShader = R"(
      layout(location = 0) in vec3 at;
      layout(location = 0) out int index;
      void main() { gl_Position = vec4(at.xy / 2 - 1, at.z, 1); gl_PointSize = 1; index = gl_VertexIndex; })";
    fragmentShader = fragmentShaderOf("4, 8, 12, 16");
    bindings = {{0, sizeof(Vertex)}};
    attributes = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT}};
    viewport = {0, 0, 4, 4, 0, 1};
    scissor = {{0, 0}, {4, 4}};
    depthStencil.depthTestEnable = depthStencil.depthWriteEnable = depthStencil.stencilTestEnable = VK_TRUE;
    depthStencil.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    depthStencil.front = {
        VK_STENCIL_OP_KEEP, VK_STENCIL_OP_REPLACE, VK_STENCIL_OP_KEEP, VK_COMPARE_OP_ALWAYS, 0xff, 0xff, 0x35};
    depthStencil.back = depthStencil.front;
    raster.pNext = &lines;
    lines.pNext = &provoking;
    provoking.pNext = &stream;
    multisample.pSampleMask = &sampleMask;
    color.pNext = &writes;
    viewportChain = &depthRange;
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  std::vector<Vertex> vertices{kA, kB, kC};  ///< The last is repeated, to make 256.
  std::vector<uint8_t> indices{0, 1, 2};
  VkSampleMask sampleMask = 0xf;
  VkBool32 writeEnable = VK_TRUE;
  VkPipelineColorWriteCreateInfoEXT writes{VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, nullptr, 1,
                                           &writeEnable};
  VkPipelineRasterizationLineStateCreateInfoEXT lines{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
  VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT};
  VkPipelineRasterizationStateStreamCreateInfoEXT stream{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT};
  VkPipelineRasterizationDepthClipStateCreateInfoEXT clip{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT};
  VkPipelineViewportDepthClipControlCreateInfoEXT depthRange{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT};
  VkPipelineTessellationDomainOriginStateCreateInfo domain{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO};
  std::array<VkSampleLocationEXT, 4> places{};
  VkPipelineSampleLocationsStateCreateInfoEXT locations{
      VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT, nullptr, VK_TRUE, locationsAt(places)};
};

void plain(Scene&) {}
void fourSamples(Scene& s) { s.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT; }
void cullsBack(Scene& s) { s.raster.cullMode = VK_CULL_MODE_BACK_BIT; }
void beyondFarPlane(Scene& s) { s.vertices = {{0, 0, 1.5}, {0, 8, 1.5}, {8, 0, 1.5}}; }
void everySecondVertex(Scene& s) { s.vertices = {kA, kA, kB, kB, kC}; }

/// It ends at x = 1.25, which in pixel (1, 1) is right of one of the standard samples.
void ownLocations(Scene& s) {
  fourSamples(s);
  s.multisample.pNext = &s.locations;
  s.vertices = {{1.25, -8, 0.5}, {-16, 1, 0.5}, {1.25, 12, 0.5}};
}

/// The depth is 152 / 256 at pixel (1, 1), and its slope is 16 / 256.
void sloped(Scene& s) {
  s.vertices[2][2] = 1;
  s.raster.depthBiasEnable = VK_TRUE;
}

void lineInRow1(Scene& s) {
  s.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  s.vertices = {{0.25, 1.5}, {4.25, 1.5}};
  s.indices = {0, 1};
}

void stippled(Scene& s) {
  lineInRow1(s);
  s.lines.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
  s.lines.stippledLineEnable = VK_TRUE;
  s.lines.lineStippleFactor = 1;
  s.lines.lineStipplePattern = 0b0101;
}

/// The triangle keeps its winding if the domain's origin is at the lower left.
void tessellated(Scene& s) {
  s.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  s.tessellation.pNext = &s.domain;
  s.vertexShader = "layout(location = 0) in vec3 at; void main() { gl_Position = vec4(at.xy / 2 - 1, at.z, 1); }";
  s.otherShaders = {{shader::Stage::TessellationControl, R"(
    layout(vertices = 3) out;
    void main() {
      gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
      gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 1;
    })"},
                    {shader::Stage::TessellationEvaluation, R"(
    layout(triangles, ccw) in;
    void main() { gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; })"}};
}

void pointInStream0(Scene& s) {
  s.vertexShader = "layout(location = 0) in vec3 at; void main() { gl_Position = vec4(at, 1); }";
  s.otherShaders = {{shader::Stage::Geometry, R"(
    layout(triangles) in;
    layout(points, max_vertices = 1) out;
    void main() { gl_Position = vec4(-0.75, -0.75, 0, 1); gl_PointSize = 1; EmitStreamVertex(0); })"}};
}

/// What is read from the target. Coverage has bit 4y + x for each pixel that is not black. The rest are of pixel
/// (1, 1), and the depth is in 256ths.
enum class Probe { Coverage, Color, Depth, Stencil };
using enum Probe;

struct Recording {
  const Gpu& gpu;
  VkCommandBuffer commands;
  VkBuffer vertices;
};

struct Row {
  const char* name;
  VkDynamicState state;
  void (*prepare)(Scene&);
  void (*hold)(Scene&, uint32_t value);
  void (*set)(const Recording&, uint32_t value);
  std::array<uint32_t, 2> values;
  Probe probe;
  std::array<uint32_t, 2> expected;
};

// In these, `s` is the scene, `r` the recording and `v` the value.
#define STATE(name) #name, VK_DYNAMIC_STATE_##name
#define SCENE(...) [](Scene& s) { __VA_ARGS__; }
#define HOLD(...) [](Scene& s, uint32_t v) { __VA_ARGS__; }
#define FIELD(path) HOLD(s.path = static_cast<std::remove_reference_t<decltype(s.path)>>(v))
#define CALL(command, ...) EXTENSION_FUNCTION(r.gpu, command)(r.commands, __VA_ARGS__)
#define SET(command, ...) [](const Recording& r, uint32_t v) { CALL(command, __VA_ARGS__); }
/// The back face gets another value afterwards, which must not reach the front.
#define SET_FRONT(command)             \
  [](const Recording& r, uint32_t v) { \
    CALL(command, kFront, v);          \
    CALL(command, kBack, 0);           \
  }

/// The address lasts until the end of the full expression.
template <typename T>
const T* one(const T& value) {
  return &value;
}

void setStencilOp(const Recording& r, uint32_t v) {
  CALL(vkCmdSetStencilOp, kFront, VK_STENCIL_OP_KEEP, VkStencilOp(v), VK_STENCIL_OP_KEEP, VK_COMPARE_OP_ALWAYS);
  CALL(vkCmdSetStencilOp, kBack, VK_STENCIL_OP_ZERO, VK_STENCIL_OP_ZERO, VK_STENCIL_OP_ZERO, VK_COMPARE_OP_NEVER);
}

void setVertexInput(const Recording& r, uint32_t v) {
  const VkVertexInputBindingDescription2EXT binding{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, 0, v, VK_VERTEX_INPUT_RATE_VERTEX, 1};
  const VkVertexInputAttributeDescription2EXT attribute{VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
                                                        nullptr, 0, 0, VK_FORMAT_R32G32B32_SFLOAT};
  CALL(vkCmdSetVertexInputEXT, 1, &binding, 1, &attribute);
}

// clang-format off
const Row kRows[] = {
  // Vertex input and assembly
  {STATE(VERTEX_INPUT_EXT), everySecondVertex, FIELD(bindings[0].stride), setVertexInput, {16, 32}, Coverage, {0, kAll}},
  {STATE(VERTEX_INPUT_BINDING_STRIDE), everySecondVertex, FIELD(bindings[0].stride),
   SET(vkCmdBindVertexBuffers2, 0, 1, &r.vertices, one<VkDeviceSize>(0), nullptr, one<VkDeviceSize>(v)),
   {16, 32}, Coverage, {0, kAll}},
  {STATE(PRIMITIVE_TOPOLOGY), SCENE(s.vertices = {{-8, 0}, kA, kB, kC}; s.indices = {0, 1, 2, 3}),
   FIELD(assembly.topology), SET(vkCmdSetPrimitiveTopology, VkPrimitiveTopology(v)),
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP}, Coverage, {0, kAll}},
  {STATE(PRIMITIVE_RESTART_ENABLE), SCENE(s.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP; s.indices[2] = 255),
   FIELD(assembly.primitiveRestartEnable), SET(vkCmdSetPrimitiveRestartEnable, v), {0, 1}, Coverage, {kAll, 0}},

  // Tessellation and geometry
  {STATE(PATCH_CONTROL_POINTS_EXT), tessellated, FIELD(tessellation.patchControlPoints),
   SET(vkCmdSetPatchControlPointsEXT, v), {3, 4}, Coverage, {kAll, 0}},
  {STATE(TESSELLATION_DOMAIN_ORIGIN_EXT), SCENE(tessellated(s); cullsBack(s)), FIELD(domain.domainOrigin),
   SET(vkCmdSetTessellationDomainOriginEXT, VkTessellationDomainOrigin(v)),
   {VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT}, Coverage, {kAll, 0}},
  {STATE(RASTERIZATION_STREAM_EXT), pointInStream0, FIELD(stream.rasterizationStream),
   SET(vkCmdSetRasterizationStreamEXT, v), {0, 1}, Coverage, {1, 0}},

  // Clipping and the viewport
  {STATE(VIEWPORT), plain, FIELD(viewport->width), SET(vkCmdSetViewport, 0, 1, one<VkViewport>({0, 0, float(v), 4, 0, 1})),
   {1, 2}, Coverage, {0x1111, 0x3333}},
  {STATE(VIEWPORT_WITH_COUNT), plain, FIELD(viewport->width),
   SET(vkCmdSetViewportWithCount, 1, one<VkViewport>({0, 0, float(v), 4, 0, 1})), {1, 2}, Coverage, {0x1111, 0x3333}},
  {STATE(SCISSOR), plain, FIELD(scissor->extent.height), SET(vkCmdSetScissor, 0, 1, one<VkRect2D>({{0, 0}, {4, v}})),
   {1, 2}, Coverage, {0x000f, 0x00ff}},
  {STATE(SCISSOR_WITH_COUNT), plain, FIELD(scissor->extent.height),
   SET(vkCmdSetScissorWithCount, 1, one<VkRect2D>({{0, 0}, {4, v}})), {1, 2}, Coverage, {0x000f, 0x00ff}},
  {STATE(DEPTH_CLAMP_ENABLE_EXT), beyondFarPlane, FIELD(raster.depthClampEnable), SET(vkCmdSetDepthClampEnableEXT, v),
   {0, 1}, Coverage, {0, kAll}},
  {STATE(DEPTH_CLIP_ENABLE_EXT), SCENE(beyondFarPlane(s); s.raster.depthClampEnable = 1; s.stream.pNext = &s.clip),
   FIELD(clip.depthClipEnable), SET(vkCmdSetDepthClipEnableEXT, v), {0, 1}, Coverage, {kAll, 0}},
  {STATE(DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT), plain, FIELD(depthRange.negativeOneToOne),
   SET(vkCmdSetDepthClipNegativeOneToOneEXT, v), {0, 1}, Depth, {128, 192}},
  {STATE(PROVOKING_VERTEX_MODE_EXT),
   SCENE(s.fragmentShader = "layout(location = 0) flat in int index;" + fragmentShaderOf("index + 1, 0, 0, 0")),
   FIELD(provoking.provokingVertexMode), SET(vkCmdSetProvokingVertexModeEXT, VkProvokingVertexModeEXT(v)),
   {VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT, VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT}, Color, {1, 3}},

  // Polygons
  {STATE(RASTERIZER_DISCARD_ENABLE), plain, FIELD(raster.rasterizerDiscardEnable),
   SET(vkCmdSetRasterizerDiscardEnable, v), {0, 1}, Coverage, {kAll, 0}},
  {STATE(CULL_MODE), plain, FIELD(raster.cullMode), SET(vkCmdSetCullMode, v),
   {VK_CULL_MODE_BACK_BIT, VK_CULL_MODE_FRONT_BIT}, Coverage, {kAll, 0}},
  {STATE(FRONT_FACE), cullsBack, FIELD(raster.frontFace), SET(vkCmdSetFrontFace, VkFrontFace(v)),
   {VK_FRONT_FACE_COUNTER_CLOCKWISE, VK_FRONT_FACE_CLOCKWISE}, Coverage, {kAll, 0}},
  {STATE(POLYGON_MODE_EXT), SCENE(s.vertices = {{0.25, 0.25}, {0.25, 2.5}, {2.5, 0.25}}), FIELD(raster.polygonMode),
   SET(vkCmdSetPolygonModeEXT, VkPolygonMode(v)), {VK_POLYGON_MODE_FILL, VK_POLYGON_MODE_POINT}, Coverage, {0x13, 0x105}},
  {STATE(DEPTH_BIAS_ENABLE), SCENE(sloped(s); s.raster.depthBiasSlopeFactor = 1), FIELD(raster.depthBiasEnable),
   SET(vkCmdSetDepthBiasEnable, v), {0, 1}, Depth, {152, 168}},
  {STATE(DEPTH_BIAS), sloped, FIELD(raster.depthBiasSlopeFactor), SET(vkCmdSetDepthBias, 0, 0, float(v)),
   {1, 2}, Depth, {168, 184}},
  // Floats near 0.5 are 2^-24 apart.
  {STATE(DEPTH_BIAS), SCENE(s.raster.depthBiasEnable = 1), FIELD(raster.depthBiasConstantFactor),
   SET(vkCmdSetDepthBias, float(v), 0, 0), {1 << 16, 1 << 22}, Depth, {129, 192}},
  {STATE(DEPTH_BIAS), SCENE(sloped(s); s.raster.depthBiasSlopeFactor = 4), HOLD(s.raster.depthBiasClamp = float(v) / 256),
   SET(vkCmdSetDepthBias2EXT,
       one<VkDepthBiasInfoEXT>({VK_STRUCTURE_TYPE_DEPTH_BIAS_INFO_EXT, nullptr, 0, float(v) / 256, 4})),
   {3, 100}, Depth, {155, 216}},

  // Lines
  {STATE(LINE_WIDTH), lineInRow1, FIELD(raster.lineWidth), SET(vkCmdSetLineWidth, float(v)),
   {1, 3}, Coverage, {0x00f0, 0x0fff}},
  // The centres below the diagonal are 0.44 from the line, which misses their diamonds.
  {STATE(LINE_RASTERIZATION_MODE_EXT), SCENE(lineInRow1(s); s.vertices = {{-2, -1.625}, {6, 6.375}}),
   FIELD(lines.lineRasterizationMode), SET(vkCmdSetLineRasterizationModeEXT, VkLineRasterizationModeEXT(v)),
   {VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT}, Coverage, {0x8421, 0xc631}},
  {STATE(LINE_STIPPLE_ENABLE_EXT), stippled, FIELD(lines.stippledLineEnable), SET(vkCmdSetLineStippleEnableEXT, v),
   {0, 1}, Coverage, {0xf0, 0x50}},
  {STATE(LINE_STIPPLE_EXT), stippled, FIELD(lines.lineStippleFactor), SET(vkCmdSetLineStippleEXT, v, 0b0101),
   {1, 2}, Coverage, {0x50, 0x30}},

  // Multisampling. The edge at x = 1.25 leaves one standard sample location of four inside, and not the centre.
  {STATE(RASTERIZATION_SAMPLES_EXT), SCENE(s.vertices = {{1.25, -8}, {-20, 2}, {1.25, 16}}),
   FIELD(multisample.rasterizationSamples), SET(vkCmdSetRasterizationSamplesEXT, VkSampleCountFlagBits(v)),
   {1, 4}, Color, {0, kQuarterOfColor}},
  {STATE(SAMPLE_MASK_EXT), fourSamples, FIELD(sampleMask), SET(vkCmdSetSampleMaskEXT, VK_SAMPLE_COUNT_4_BIT, &v),
   {0b0100, 0b1011}, Color, {kQuarterOfColor, 3 * kQuarterOfColor}},
  {STATE(SAMPLE_LOCATIONS_ENABLE_EXT), ownLocations, FIELD(locations.sampleLocationsEnable),
   SET(vkCmdSetSampleLocationsEnableEXT, v), {0, 1}, Color, {kQuarterOfColor, kColor}},
  {STATE(SAMPLE_LOCATIONS_EXT), ownLocations, HOLD(s.places = placesAtLeft(v)),
   SET(vkCmdSetSampleLocationsEXT, one(locationsAt(placesAtLeft(v)))), {2, 3}, Color,
   {2 * kQuarterOfColor, 3 * kQuarterOfColor}},
  {STATE(ALPHA_TO_COVERAGE_ENABLE_EXT), SCENE(fourSamples(s); s.fragmentShader = fragmentShaderOf("4, 0, 0, 0")),
   FIELD(multisample.alphaToCoverageEnable), SET(vkCmdSetAlphaToCoverageEnableEXT, v), {0, 1}, Coverage, {kAll, 0}},
  {STATE(ALPHA_TO_ONE_ENABLE_EXT), fourSamples, FIELD(multisample.alphaToOneEnable), SET(vkCmdSetAlphaToOneEnableEXT, v),
   {0, 1}, Color, {kColor, kColor | 0xff000000}},

  // Depth and stencil
  {STATE(DEPTH_TEST_ENABLE), SCENE(s.depthStencil.depthCompareOp = VK_COMPARE_OP_GREATER),
   FIELD(depthStencil.depthTestEnable), SET(vkCmdSetDepthTestEnable, v), {0, 1}, Coverage, {kAll, 0}},
  {STATE(DEPTH_WRITE_ENABLE), plain, FIELD(depthStencil.depthWriteEnable), SET(vkCmdSetDepthWriteEnable, v),
   {0, 1}, Depth, {256, 128}},
  {STATE(DEPTH_COMPARE_OP), plain, FIELD(depthStencil.depthCompareOp), SET(vkCmdSetDepthCompareOp, VkCompareOp(v)),
   {VK_COMPARE_OP_LESS, VK_COMPARE_OP_GREATER}, Coverage, {kAll, 0}},
  {STATE(DEPTH_BOUNDS_TEST_ENABLE), plain, FIELD(depthStencil.depthBoundsTestEnable),
   SET(vkCmdSetDepthBoundsTestEnable, v), {0, 1}, Coverage, {kAll, 0}},
  {STATE(DEPTH_BOUNDS), SCENE(s.depthStencil.depthBoundsTestEnable = 1), FIELD(depthStencil.maxDepthBounds),
   SET(vkCmdSetDepthBounds, 0, float(v)), {0, 1}, Coverage, {0, kAll}},
  {STATE(STENCIL_TEST_ENABLE), plain, FIELD(depthStencil.stencilTestEnable), SET(vkCmdSetStencilTestEnable, v),
   {0, 1}, Stencil, {0x0f, 0x35}},
  {STATE(STENCIL_OP), plain, FIELD(depthStencil.front.passOp), setStencilOp,
   {VK_STENCIL_OP_INVERT, VK_STENCIL_OP_INCREMENT_AND_WRAP}, Stencil, {0xf0, 0x10}},
  {STATE(STENCIL_COMPARE_MASK), SCENE(s.depthStencil.front.compareOp = VK_COMPARE_OP_EQUAL),
   FIELD(depthStencil.front.compareMask), SET_FRONT(vkCmdSetStencilCompareMask), {0x05, 0x07}, Coverage, {kAll, 0}},
  {STATE(STENCIL_WRITE_MASK), plain, FIELD(depthStencil.front.writeMask), SET_FRONT(vkCmdSetStencilWriteMask),
   {0x0f, 0xf0}, Stencil, {0x05, 0x3f}},
  {STATE(STENCIL_REFERENCE), plain, FIELD(depthStencil.front.reference), SET_FRONT(vkCmdSetStencilReference),
   {0x21, 0x42}, Stencil, {0x21, 0x42}},

  // Colour. The blend factors start as zero.
  {STATE(COLOR_BLEND_ENABLE_EXT), plain, FIELD(blend.blendEnable), SET(vkCmdSetColorBlendEnableEXT, 0, 1, &v),
   {0, 1}, Color, {kColor, 0}},
  {STATE(COLOR_BLEND_EQUATION_EXT), SCENE(s.blend.blendEnable = 1; s.blend.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE),
   FIELD(blend.srcColorBlendFactor),
   SET(vkCmdSetColorBlendEquationEXT, 0, 1, one<VkColorBlendEquationEXT>({VkBlendFactor(v), {}, {}, VK_BLEND_FACTOR_ONE})),
   {VK_BLEND_FACTOR_ZERO, VK_BLEND_FACTOR_ONE}, Color, {kColor & 0xff000000, kColor}},
  {STATE(BLEND_CONSTANTS), SCENE(s.blend.blendEnable = 1; s.blend.srcColorBlendFactor = VK_BLEND_FACTOR_CONSTANT_COLOR),
   HOLD(s.color.blendConstants[1] = float(v) / 4),
   SET(vkCmdSetBlendConstants, Vertex{0, float(v) / 4}.data()), {1, 3}, Color, {0x200, 0x600}},
  {STATE(LOGIC_OP_ENABLE_EXT), SCENE(s.color.logicOp = VK_LOGIC_OP_COPY_INVERTED), FIELD(color.logicOpEnable),
   SET(vkCmdSetLogicOpEnableEXT, v), {0, 1}, Color, {kColor, ~kColor}},
  {STATE(LOGIC_OP_EXT), SCENE(s.color.logicOpEnable = 1), FIELD(color.logicOp), SET(vkCmdSetLogicOpEXT, VkLogicOp(v)),
   {VK_LOGIC_OP_XOR, VK_LOGIC_OP_NOR}, Color, {kColor, ~kColor}},
  {STATE(COLOR_WRITE_MASK_EXT), plain, FIELD(blend.colorWriteMask), SET(vkCmdSetColorWriteMaskEXT, 0, 1, &v),
   {0b0101, 0b1010}, Color, {kColor & 0x00ff00ff, kColor & 0xff00ff00}},
  {STATE(COLOR_WRITE_ENABLE_EXT), plain, FIELD(writeEnable), SET(vkCmdSetColorWriteEnableEXT, 1, &v),
   {0, 1}, Color, {0, kColor}},
};
// clang-format on

struct Painter : Gpu {
  /// The pipeline holds `held`. If `wanted` is another value, the state is dynamic and a command sets it.
  uint32_t paint(const Row& row, uint32_t held, uint32_t wanted) {
    Scene scene;
    row.prepare(scene);
    row.hold(scene, wanted);
    const bool multisampled = scene.multisample.rasterizationSamples != VK_SAMPLE_COUNT_1_BIT;
    Targets targets(multisampled ? withFourSamples : std::vector{color, depthStencil});
    targets.depthStencil.clearValue.depthStencil.stencil = 0x0f;
    if (multisampled) {
      targets.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
      targets.colors[0].resolveImageView = color.view;
    }
    row.hold(scene, held);
    if (held != wanted) {
      if (row.state == VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)
        scene.viewport.reset();
      else if (row.state == VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)
        scene.scissor.reset();
      else
        scene.dynamic = {row.state};
    }
    // A pipeline that always discards has no fragment state.
    if (held == wanted && scene.raster.rasterizerDiscardEnable == VK_TRUE) scene.fragmentShader.clear();
    scene.vertices.resize(256, Vertex(scene.vertices.back()));
    VkBuffer vertices = buffer(scene.vertices).handle;
    VkBuffer indices = buffer(scene.indices).handle;
    draw(*this, targets, graphicsPipeline(*this, empty, targets, scene), [&](VkCommandBuffer commands) {
      vkCmdBindVertexBuffers(commands, 0, 1, &vertices, one<VkDeviceSize>(0));
      vkCmdBindIndexBuffer(commands, indices, 0, VK_INDEX_TYPE_UINT8_EXT);
      if (held != wanted) row.set({*this, commands, vertices}, wanted);
      vkCmdDrawIndexed(commands, countOf(scene.indices), 1, 0, 0, 0);
    });
    return observe(row.probe);
  }

  uint32_t observe(Probe probe) {
    constexpr size_t kPixel = 5;
    if (probe == Depth) return std::lround(read<float>(depthStencil, VK_IMAGE_ASPECT_DEPTH_BIT)[kPixel] * 256);
    if (probe == Stencil) return read<uint8_t>(depthStencil, VK_IMAGE_ASPECT_STENCIL_BIT)[kPixel];
    const Words pixels = read(color);
    if (probe == Color) return pixels[kPixel];
    uint32_t coverage = 0;
    for (size_t i = 0; i < pixels.size(); ++i) coverage |= (pixels[i] != 0 ? 1U : 0U) << i;
    return coverage;
  }

  Layout empty = layout();
  Image color = image(VK_FORMAT_R8G8B8A8_UNORM, 4, 4);
  Image depthStencil = image(VK_FORMAT_D32_SFLOAT_S8_UINT, 4, 4);
  std::vector<Image> withFourSamples{
      image(color.info.format, 4, 4, {.samples = VK_SAMPLE_COUNT_4_BIT}),
      image(depthStencil.info.format, 4, 4,
            {.samples = VK_SAMPLE_COUNT_4_BIT, .flags = VK_IMAGE_CREATE_SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_BIT_EXT})};
};

TEST_CASE_FIXTURE(Painter, "each dynamic state gives the same picture from a pipeline as from its command") {
  for (const Row& row : kRows) {
    for (const int wanted : {0, 1}) {
      for (const int held : {0, 1}) {
        INFO(std::string(row.name), " is ", row.values[wanted], ", and the pipeline holds ", row.values[held]);
        CHECK(paint(row, row.values[held], row.values[wanted]) == row.expected[wanted]);
        for (const std::string& message : takeMessages()) FAIL_CHECK(message);
      }
    }
  }
}

}  // namespace
}  // namespace lanewise::test
