// All that a draw depends on, whether a pipeline or a dynamic-state command set it. Enumerators have Vulkan's values.
#pragma once

#include "jit/abi/mesh.h"
#include "runtime/raster/pass.h"
#include "runtime/raster/queries.h"

namespace lanewise::compiler {
class GraphicsProgram;
}

namespace lanewise::raster {

inline constexpr uint32_t kMaxViewports = 16;
inline constexpr float kMaxPointSize = 1024;
inline constexpr float kMaxLineWidth = 1024;

/// Of a point or a line. A NaN gives 1.
inline float limitedSize(float size, float greatest) { return size > 1 ? std::min(size, greatest) : 1; }

enum class Topology : uint8_t {
  // clang-format off
  PointList, LineList, LineStrip, TriangleList, TriangleStrip, TriangleFan,
  LineListWithAdjacency, LineStripWithAdjacency, TriangleListWithAdjacency, TriangleStripWithAdjacency, PatchList,
  // clang-format on
};
enum class PolygonMode : uint8_t { Fill, Line, Point };
enum class CullMode : uint8_t { None, Front, Back, FrontAndBack };
enum class FrontFace : uint8_t { CounterClockwise, Clockwise };
/// Default lines are strict, which is to say rectangular.
enum class LineMode : uint8_t { Default, Rectangular, Bresenham, Smooth };

struct VertexBinding {
  const std::byte* data = nullptr;
  uint32_t size = 0;  ///< Attributes past it read as zero.
  uint32_t stride = 0;
  bool perInstance = false;
  uint32_t divisor = 1;
};

struct InputState {
  std::array<abi::VertexAttribute, abi::kMaxVertexAttributes> attributes{};  ///< By location.
  std::array<VertexBinding, abi::kMaxVertexBindings> bindings{};
  Topology topology = Topology::TriangleList;
  bool primitiveRestart = false;
  uint32_t patchControlPoints = 1;
  bool lowerLeftDomainOrigin = false;
};

/// Has the layout of VkViewport.
struct Viewport {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float minDepth = 0;
  float maxDepth = 1;
  bool operator==(const Viewport&) const = default;
};

/// As VkDepthBiasRepresentationEXT.
enum class BiasUnit : uint8_t { OfFormat, Normalized, One };

struct DepthBias {
  bool enable = false;
  float constant = 0;
  float clamp = 0;
  float slope = 0;
  BiasUnit unit = BiasUnit::OfFormat;
  bool isExact = false;  ///< A normalized unit is a bare step, even though rounding may lose that.
};

struct LineStipple {
  uint32_t factor = 1;
  uint16_t pattern = 0xFFFF;

  /// The pixels that each bit of the pattern lasts for.
  float repeats() const { return static_cast<float>(std::clamp(factor, 1U, 256U)); }
};

struct RasterState {
  bool discard = false;
  uint32_t stream = 0;  ///< The one of a geometry shader's streams that is rasterized.
  PolygonMode polygonMode = PolygonMode::Fill;
  CullMode cullMode = CullMode::None;
  FrontFace frontFace = FrontFace::CounterClockwise;
  bool lastVertexProvokes = false;
  bool depthClamp = false;
  std::optional<bool> depthClip;  ///< If absent, the opposite of `depthClamp`.
  bool negativeOneToOne = false;
  bool hasUnrestrictedDepth = false;  ///< A float attachment then takes depths outside 0 to 1.
  LineMode lineMode = LineMode::Default;
  float lineWidth = 1;
  bool stippleEnable = false;
  LineStipple stipple;
  DepthBias depthBias;
};

struct MultisampleState {
  uint32_t samples = 1;  ///< Counts only in a pass without attachments.
  uint32_t sampleMask = ~0U;
  bool hasOwnPattern = false;
  abi::SamplePattern pattern;
  float minSampleShading = 0;  ///< 0 if sample shading is not enabled.
  bool alphaToCoverage = false;
  bool alphaToOne = false;
};

struct DepthStencilState {
  bool depthTest = false;
  bool depthWrite = false;
  abi::Comparison depthCompare = abi::Comparison::Always;
  bool boundsTest = false;
  std::array<float, 2> bounds{0, 1};
  bool stencilTest = false;
  std::array<abi::StencilOps, 2> stencilOps{};  ///< Front, then back.
  std::array<abi::StencilValues, 2> stencilValues{};
  bool isReadInOrder = false;  ///< Input attachments show what all earlier fragments left, without a barrier.
};

struct ColorState {
  std::array<abi::Blend, abi::kMaxColorAttachments> blends{};
  uint8_t writeEnables = 0xFF;  ///< A bit for each attachment.
  bool logicOpEnable = false;
  abi::LogicOp logicOp = abi::LogicOp::Copy;
  std::array<float, 4> blendConstants{};
  /// For each attachment, the location of the output that it gets. One past the last is none.
  std::array<uint8_t, abi::kMaxColorAttachments> locations{0, 1, 2, 3, 4, 5, 6, 7};
  bool isReadInOrder = false;  ///< As for depth and stencil.
};

struct DrawState {
  compiler::GraphicsProgram* program = nullptr;
  InputState input;
  uint32_t viewportCount = 1;
  std::array<Viewport, kMaxViewports> viewports{};
  std::array<Rect, kMaxViewports> scissors{};
  RasterState raster;
  MultisampleState multisample;
  DepthStencilState depthStencil;
  ColorState color;
  /// Those that the pipeline has a format for. A draw neither tests nor writes the others.
  AttachmentSet attachments = kAllAttachments;
  Queries queries;
};

struct IndexBuffer {
  const std::byte* data = nullptr;
  uint64_t size = 0;                     ///< In bytes. Indices past it read as zero.
  uint32_t indexBytes = 0;               ///< 1, 2 or 4; or 0 for a draw that is not indexed.
  std::optional<uint32_t> restartIndex;  ///< If absent, the largest index.
};

struct Draw {
  IndexBuffer indices;
  uint32_t count = 0;  ///< Of vertices or indices.
  uint32_t instanceCount = 1;
  uint32_t first = 0;  ///< The first vertex or index.
  int32_t vertexOffset = 0;
  uint32_t firstInstance = 0;
  uint32_t drawIndex = 0;
  std::optional<abi::MeshGrid> grid;  ///< Of a draw of meshes, which has nothing else but its index.
};

}  // namespace lanewise::raster
