// The rasterizer's vector loops, which are built for each instruction set and chosen at run time.
#pragma once

#include <bit>
#include <span>

#include "runtime/raster/bins.h"
#include "target/target.h"

namespace lanewise::raster {

struct Meshlet;

/// Vector loops run this many elements past the end of a list.
inline constexpr uint32_t kListOverrun = 16;

/// The tile and the state that a primitive is rasterized with.
struct RasterTarget {
  const std::byte* geometry;
  uint32_t* depth;
  abi::Point corner;
  uint32_t sampleMask;
  abi::SamplePattern pattern;
  std::array<float, 2> depthRange;
  int32_t depthSteps;  ///< 0 for floats.
  /// Each is -1 if a sample whose depth compares so with the stored one fails the test, and otherwise 0.
  int32_t failsIfLess;
  int32_t failsIfEqual;
  int32_t failsIfGreater;
  bool writesDepth;
};

/// The most primitives that one call rasterizes.
inline constexpr uint32_t kRasterizedAtOnce = 8;

/// What the rasterizer adds to.
struct Fragments {
  /// Blocks whose every sample one primitive covers, and passes. Their quads are not listed.
  struct Whole {
    const abi::Quad* next;  ///< The first quad that is drawn after them.
    uint32_t primitive;
    uint64_t blocks;
  };

  explicit Fragments(abi::Quad* quads) : begin(quads), end(quads) {}

  const abi::Quad* begin;
  abi::Quad* end;
  uint32_t wholeCount = 0;
  std::array<Whole, kRasterizedAtOnce> whole;
};

using Rasterize = void (*)(const RasterTarget& target, std::span<const BinEntry> entries, Fragments& fragments);

/// Between whole rows of a tile's quads and texels. A texel's words are `wordStride` apart in the tile.
using MoveQuadRows = void (*)(uint32_t* quads, uint32_t wordStride, std::byte* texels, size_t rowPitch, uint32_t rows);

struct Extremes {
  uint32_t least;
  uint32_t greatest;
};

/// Some primitives of one mesh.
struct MeshPrimitives {
  std::array<const uint32_t*, 3> indices;  ///< A row for each corner.
  const uint32_t* culled;                  ///< Null if none is.
  uint32_t size;
  uint32_t vertexCount;  ///< Of the mesh.
  uint32_t firstVertex;  ///< In the meshlet.
  uint32_t firstId;
};

struct Routines {
  /// Lists of words. `count` and `add` write up to kListOverrun past the end.
  void (*count)(uint32_t first, uint32_t step, uint32_t size, uint32_t* target);
  void (*add)(const uint32_t* source, uint32_t size, uint32_t amount, uint32_t* target);
  Extremes (*extremes)(const uint32_t* words, uint32_t size);
  /// Makes records of `words` words, a multiple of four, from as many rows. It writes up to kListOverrun records more.
  void (*interleave)(const uint32_t* rows, uint32_t rowStride, uint32_t words, uint32_t size, std::byte* records);
  /// Gives a meshlet those primitives that are not culled and name only their mesh's vertices. By corners, less one.
  std::array<void (*)(std::span<const MeshPrimitives> meshes, uint32_t idStep, Meshlet& meshlet), 3> listPrimitives;

  /// Culls and bins the triangles of a meshlet that has one viewport and fills its polygons.
  void (*setUpTriangles)(Meshlet& meshlet);
  /// By the logarithm of the samples, by whether depth is tested, and for three edges or four.
  std::array<std::array<std::array<Rasterize, 2>, 2>, std::bit_width(abi::kMaxSamples)> rasterize;

  /// By the logarithm of a texel's bytes.
  std::array<MoveQuadRows, 5> loadQuadRows;
  std::array<MoveQuadRows, 5> storeQuadRows;
  /// Stores texels of four bytes past the caches. Each row starts a cache line.
  MoveQuadRows streamQuadRows;
  /// Leaves in `count` words of a plane the mean of each byte over that plane and those after it.
  void (*averageBytes)(uint32_t* plane, uint32_t count, uint32_t planes);
};

/// The target's folder defines it, beside its builds of table.h.
const Routines& routinesFor(const target::Target& level);

}  // namespace lanewise::raster
