// A part of a draw between vertex shading and binning: shaded vertices, and the primitives that are made of them.
#pragma once

#include "runtime/raster/bins.h"
#include "runtime/raster/geometry/stipple.h"
#include "runtime/raster/geometry/window.h"
#include "runtime/raster/simd/routines.h"

namespace lanewise::raster {

inline constexpr uint32_t kMaxChunkPrimitives = 2048;
static_assert(3 * kMaxChunkPrimitives + ir::kMaxWidth + kListOverrun <= abi::kMaxShadedVertices);

struct Meshlet {
  explicit Meshlet(Bins& bins) : arena(bins.arena()), records(bins.arena()), binner(bins) {}

  /// The layer or the viewport that the shader gives a primitive with this provoking vertex, or 0 if it gives none.
  [[gnu::always_inline]] uint32_t chosen(ir::BuiltIn builtIn, uint32_t primitive, uint32_t vertex) const {
    if (!state->shader->writes(builtIn)) return 0;
    const bool isLayer = builtIn == ir::BuiltIn::Layer;
    if (state->meshPlaces) return arena.at<uint32_t>(ids[primitive] + (*state->meshPlaces)[isLayer ? 0 : 1]);
    return std::bit_cast<uint32_t>(vertices.outputs[isLayer ? abi::kLayer : abi::kViewport][vertex]);
  }
  [[gnu::always_inline]] uint32_t layerOf(uint32_t primitive, uint32_t vertex) const {
    return std::min(chosen(ir::BuiltIn::Layer, primitive, vertex), kMaxLayers - 1);
  }
  [[gnu::always_inline]] uint32_t binLayerOf(uint32_t layer) const { return view ? *view : std::min(layer, lastLayer); }
  /// Gives room to write `written` primitives, of which the first `kept` stay.
  [[gnu::always_inline]] uint32_t reserveRecords(uint32_t written, uint32_t kept) {
    const uint32_t offset = records.reserve(written * sizeof(abi::Primitive));
    records.advance(kept * sizeof(abi::Primitive));
    return offset;
  }

  abi::ShadedVertices vertices;
  alignas(64) std::array<WindowVertex, abi::kMaxShadedVertices> window;
  /// Places in `vertices`: one, two or three for each primitive.
  std::array<uint32_t, 3 * (kMaxChunkPrimitives + kListOverrun)> corners;
  std::array<uint32_t, kMaxChunkPrimitives + kListOverrun> ids;  ///< As abi::Primitive::id.
  uint32_t vertexCount = 0;
  uint32_t primitiveCount = 0;

  const GeometryState* state = nullptr;
  uint32_t fragmentState = 0;  ///< That of the first viewport; the others follow.
  uint32_t varyings = 0;       ///< Where in the arena the first vertex's record is.
  std::optional<uint32_t> view;
  uint32_t lastLayer = 0;
  Stipple stipple;         ///< Of the whole chunk.
  bool isVisible = false;  ///< Whether any primitive refers to the records.

  Arena& arena;
  ArenaCursor records;
  Binner binner;
};

}  // namespace lanewise::raster
