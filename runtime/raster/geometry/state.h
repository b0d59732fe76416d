// What the geometry phase needs of a DrawState.
#pragma once

#include <vector>

#include "jit/stages/graphics/vertex.h"
#include "runtime/raster/draw_state.h"
#include "runtime/raster/framebuffer.h"

namespace lanewise::raster {

/// A viewport, from normalized device coordinates to sub-pixels and depth.
struct Projection {
  std::array<float, 3> scale;
  std::array<float, 3> offset;
  Box bounds;  ///< The pixels within the viewport, the scissor and the render area.
};

struct GeometryState {
  GeometryState(const DrawState& state, const Framebuffer& framebuffer);

  bool isBackFacing(bool clockwise) const { return clockwise != (raster.frontFace == FrontFace::Clockwise); }
  bool culls(bool backFacing) const { return (static_cast<unsigned>(raster.cullMode) & (backFacing ? 2 : 1)) != 0; }
  /// The near plane is at z = -w times this.
  float nearScale() const { return raster.negativeOneToOne ? 1 : 0; }

  const stages::Linkage* linkage;
  const stages::ShaderUsage* shader;  ///< Of the last stage before the rasterizer.
  uint32_t recordBytes;
  std::vector<abi::VertexBuffer> buffers;
  std::vector<Projection> viewports;  ///< Just one, unless the shader chooses.
  bool lowerLeftDomainOrigin;
  bool drawsLineStrips;
  RasterState raster;
  bool clipsDepth;
  uint32_t depthSteps;
  int32_t sampleInset;  ///< No sample is nearer to a side of its pixel, in sub-pixels.
  Queries queries;
  /// With a mesh shader, where a primitive's own record has its layer and its viewport.
  std::optional<std::array<uint32_t, 2>> meshPlaces;
};

/// A primitive that stages may turn into many takes up two to this power of a draw list's slots, so that chunks stay
/// alike in work.
uint32_t slotShiftOf(const stages::Linkage& linkage);
stages::VertexKey vertexKeyOf(const DrawState& state);
bool rasterizesLines(const DrawState& state);
uint32_t sampleCountOf(const DrawState& state, const Framebuffer& framebuffer);

}  // namespace lanewise::raster
