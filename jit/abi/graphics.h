// What the rasterizer and the vertex and fragment kernels both read.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/abi/graphics_state.h"

namespace lanewise::abi {

/// The most vertices that one call shades, and room to pad the last batch.
inline constexpr uint32_t kMaxMeshletVertices = 8192;
inline constexpr uint32_t kMaxShadedVertices = kMaxMeshletVertices + 80;

/// The outputs of a vertex kernel that clipping and set-up read. Cull distances follow clip distances.
enum VertexOutput : uint8_t {
  kClipX,
  kClipY,
  kClipZ,
  kClipW,
  kPointSize,
  kLayer,
  kViewport,
  kPrimitiveId,
  kFirstDistance
};

struct alignas(64) ShadedVertices {
  std::array<uint32_t, kMaxShadedVertices> vertexIndices;
  std::array<uint32_t, kMaxShadedVertices> instanceIndices;
  /// By VertexOutput. A layer, a viewport or an id is the bits of an integer.
  std::array<std::array<float, kMaxShadedVertices>, kFirstDistance + kMaxDistances> outputs;
};

struct VertexBuffer {
  const std::byte* base = nullptr;
  uint32_t size = 0;
  uint32_t stride = 0;
  uint32_t divisor = 1;
  uint32_t indexLimit = 0;  ///< The first element that starts past the end. Clamping to it keeps offsets from wrapping.
};

/// How the arguments of every stage before the rasterizer begin.
struct StageArguments {
  const Bindings* bindings = nullptr;
  ShadedVertices* vertices = nullptr;  ///< Only the last stage writes its outputs.
  std::byte* varyings = nullptr;       ///< A record for each vertex, laid out by stages::Linkage.
  uint32_t viewIndex = 0;
};

/// A vertex kernel is called as `entry(scratch, &arguments, count)`. It runs whole batches, so the indices are padded
/// and there is room for the padding's varyings.
struct VertexArguments {
  StageArguments stage;
  const VertexBuffer* buffers = nullptr;  ///< By binding.
  uint32_t baseVertex = 0;
  uint32_t baseInstance = 0;
  uint32_t drawIndex = 0;
};

inline constexpr int32_t kSubPixelBits = 8;
inline constexpr int32_t kSubPixels = 1 << kSubPixelBits;

/// In sub-pixels.
struct Point {
  int32_t x = 0;
  int32_t y = 0;
};

constexpr SamplePattern standardPattern(uint32_t samples) {
  constexpr auto kSixteenths = std::to_array<Point>({
      // clang-format off
      {8, 8},
      {12, 12}, {4, 4},
      {6, 2}, {14, 6}, {2, 10}, {10, 14},
      {9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1},
      // clang-format on
  });
  static_assert(kSixteenths.size() == 2 * kMaxSamples - 1);
  SamplePattern pattern;
  for (uint32_t i = 0; i < samples; ++i) pattern.set(i, kSixteenths[samples - 1 + i].x, kSixteenths[samples - 1 + i].y);
  return pattern;
}

/// From the pixel's top left corner.
constexpr Point samplePosition(SamplePattern pattern, uint32_t sample) {
  const auto along = [sample](uint32_t word) {
    return static_cast<int32_t>(word >> 4 * sample & 15) * (kSubPixels / 16);
  };
  return {along(pattern.x), along(pattern.y)};
}

/// A linear function of the window position: its value at a primitive's first corner, and its steps per sub-pixel.
template <typename Number>
struct PlaneOf {
  Number origin;
  Number perX;
  Number perY;
};
using Plane = PlaneOf<float>;

/// A triangle, or the parallelogram that stands for a line or a point, ready to rasterize. Clipping makes new corners
/// but no new vertices: the planes always give the weights of the three vertices that were shaded.
struct alignas(32) Primitive {
  static constexpr uint32_t kBackFacing = 1;
  static constexpr uint32_t kParallelogram = 2;  ///< There is a fourth corner, opposite the first.
  static constexpr uint32_t kCenterSampled = 4;  ///< Every sample is covered if the pixel's centre is.
  static constexpr uint32_t kCut = 8;            ///< It reaches past the scissor, the viewport or the render area.
  static constexpr uint32_t kViewportShift = 8;
  static constexpr uint32_t kLayerShift = 16;

  struct Vertex {
    /// For the first vertex 1 / w, and for the others their barycentric coordinate over w.
    Plane weight;
    uint32_t varyings;  ///< An offset from FragmentArguments::geometry.
  };

  std::array<Point, 3> corners;  ///< Clockwise.
  uint32_t state;                ///< For the rasterizer.
  uint32_t flags;
  Plane depth;
  uint32_t id;                     ///< For a mesh's primitive, the offset of its own record instead.
  std::array<Vertex, 3> vertices;  ///< The provoking one is first.
};

/// Follows the Primitive of a line that is stippled or smooth. All are in pixels.
struct alignas(32) LineMeasures {
  Plane along;   ///< From the line's start.
  Plane across;  ///< From its axis.
  float length;
  float stippleStart;  ///< How far into the pattern the lines before it in its strip have gone.
};

/// A tile is a number of planes, each with a 32-bit word for every pixel, stored as rows of 2x2 quads. A plane holds
/// one word of one sample of one attachment. Depth is a float, or an integer so small that its bits sort as floats do.
inline constexpr int32_t kTileSide = 64;
inline constexpr int32_t kQuadsPerRow = kTileSide / 2;
inline constexpr int32_t kQuadsPerTile = kQuadsPerRow * kQuadsPerRow;
/// The padding keeps a pixel's planes from competing for one set of the cache.
inline constexpr uint32_t kPlaneWords = kTileSide * kTileSide + 80;
inline constexpr uint32_t kPlaneBytes = kPlaneWords * 4;
/// A tile is 8x8 blocks, so a set of them is 64 bits.
inline constexpr int32_t kBlockSide = 8;

constexpr uint32_t wordInPlane(uint32_t x, uint32_t y) {
  return (y / 2 * kQuadsPerRow + x / 2) * 4 + y % 2 * 2 + x % 2;
}

/// The words of a tile's pixel. Word n of sample s is in plane `n * samples + s`.
inline constexpr uint32_t kDepthWord = 0;
inline constexpr uint32_t kStencilWord = 1;
inline constexpr uint32_t kFirstColorWord = 2;

/// The samples of a quad's four pixels: bit `sample * 4 + pixel`.
using Coverage = uint32_t;
static_assert(8 * sizeof(Coverage) >= size_t{4} * kMaxSamples);

constexpr Coverage fullCoverage(uint32_t samples) { return ~Coverage{0} >> (8 * sizeof(Coverage) - 4 * samples); }

struct Quad {
  uint32_t primitive = 0;  ///< An offset from FragmentArguments::geometry.
  uint32_t index = 0;      ///< In the tile.
  Coverage coverage = 0;
};

/// Pixels of any primitives, all at different places.
struct alignas(64) LonePixels {
  static constexpr uint32_t kCapacity = 1024;

  std::array<uint32_t, kCapacity> primitives;
  std::array<uint32_t, kCapacity> words;  ///< In a plane.
};

struct FragmentConstants {
  std::array<float, 4> blendConstants{};
  std::array<float, 2> depthRange{0, 1};  ///< What depth is clamped to.
  std::array<float, 2> depthBounds{0, 1};
  std::array<StencilValues, 2> stencil{};
  float lineWidth = 1;
  float stippleFactor = 1;
  uint32_t stipplePattern = 0;
  bool operator==(const FragmentConstants&) const = default;
};

/// How a fragment kernel takes its work.
enum class FragmentForm : uint8_t {
  /// `entry(scratch, &arguments, quads, count)`: quads of any primitives, filling whole batches. Those of one batch may
  /// be at the same place but never share a sample.
  Quads,
  /// `entry(scratch, &arguments, primitive, blocks)`: blocks whose every sample one primitive covers.
  Blocks,
  /// `entry(scratch, &arguments, &lonePixels, count)`: whole batches of pixels with one sample, and no helpers. Only
  /// for a shader whose stages::Neighbours are dispensable.
  Pixels,
};

struct FragmentArguments {
  const Bindings* bindings = nullptr;
  const FragmentConstants* constants = nullptr;
  const std::byte* geometry = nullptr;
  uint32_t* tile = nullptr;
  int32_t tileX = 0;  ///< In pixels.
  int32_t tileY = 0;
  uint32_t viewIndex = 0;
  uint32_t samplesPassed = 0;  ///< A kernel that counts samples adds to this.
};

}  // namespace lanewise::abi
