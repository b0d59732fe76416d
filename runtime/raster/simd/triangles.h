// Set-up of a triangle in each lane. A first pass culls, so that the second, which makes planes, has full vectors.
#pragma once

#include "runtime/raster/edge.h"
#include "runtime/raster/geometry/setup.h"
#include "runtime/raster/simd/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

using Vertices = WindowVertexOf<Int, Float>;

/// For the vertices from `first` on, a bit for each plane that they are outside.
inline Int outsidePlanes(const Meshlet& meshlet, uint32_t first) {
  const GeometryState& state = *meshlet.state;
  const auto output = [&](uint32_t index) { return Float::load_unaligned(&meshlet.vertices.outputs[index][first]); };
  const Float w = output(abi::kClipW);
  Int planes = maskOf(w <= 0.0F) & 1;
  if (state.clipsDepth)
    planes |= (maskOf(output(abi::kClipZ) < -w * state.nearScale()) & 2) | (maskOf(output(abi::kClipZ) > w) & 4);
  for (uint32_t i = 0; i < state.shader->clipDistances + state.shader->cullDistances; ++i) {
    planes |= maskOf(output(abi::kFirstDistance + i) < 0.0F) & (8 << i);
  }
  return planes;
}

inline void projectVertices(Meshlet& meshlet) {
  const Projection viewport = meshlet.state->viewports[0];
  for (uint32_t first = 0; first < meshlet.vertexCount; first += kLanes) {
    const auto output = [&](uint32_t index) { return Float::load_unaligned(&meshlet.vertices.outputs[index][first]); };
    const auto window =
        project(viewport, output(abi::kClipX), output(abi::kClipY), output(abi::kClipZ), output(abi::kClipW));
    const auto inGuardBand = [](Float at) { return (at > float{kGuardBandLow}) & (at < float{kGuardBandHigh}); };
    const Int planes = outsidePlanes(meshlet, first);
    const auto isFinite = window.depth * 0.0F == 0.0F;
    const auto isInside = (maskOf(inGuardBand(window.x) & inGuardBand(window.y) & isFinite) & maskOf(planes == 0)) != 0;
    storeRows(&meshlet.window[first], sizeof(WindowVertex),
              {asFloat(select(isInside, roundToInt(window.x), Int(kNeedsClipping))),
               asFloat(select(isInside, roundToInt(window.y), planes)), window.depth, window.inverseW});
  }
}

/// The members that are masks are negative where they hold.
struct Triangles {
  /// `cornersOf(lane)` gives the address of three places in the meshlet's vertices.
  template <typename CornersOf>
  [[gnu::always_inline]] Triangles(const Meshlet& meshlet, const CornersOf& cornersOf) {
    const auto vertexAt = [&](uint32_t corner) __attribute__((always_inline)) {
      const Rows rows = loadRows([&](uint32_t lane) { return &meshlet.window[cornersOf(lane)[corner]]; });
      return Vertices{asInt(rows[0]), asInt(rows[1]), rows[2], rows[3]};
    };
    a = vertexAt(0);
    b = vertexAt(1);
    c = vertexAt(2);
    const BoxOf<Int> extent{min(min(a.x, b.x), c.x), min(min(a.y, b.y), c.y), max(max(a.x, b.x), c.x),
                            max(max(a.y, b.y), c.y)};
    const Box& bounds = meshlet.state->viewports[0].bounds;
    const BoxOf<Int> pixels = pixelsSampling(extent, meshlet.state->sampleInset);
    box = {max(pixels.left, Int(bounds.left)), max(pixels.top, Int(bounds.top)), min(pixels.right, Int(bounds.right)),
           min(pixels.bottom, Int(bounds.bottom))};
    isCut =
        (pixels.left - box.left) | (pixels.top - box.top) | (box.right - pixels.right) | (box.bottom - pixels.bottom);
    area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    needsClipping = maskOf(extent.left == kNeedsClipping);
    isOutside = maskOf(extent.right == kNeedsClipping) & maskOf((a.y & b.y & c.y) != 0);
    isLarge = maskOf(max(extent.right - extent.left, extent.bottom - extent.top) > kSmallExtent);
  }

  /// Up to this many sub-pixels across, the area and the edge functions fit in 32 bits.
  static constexpr int32_t kSmallExtent = 120 * abi::kSubPixels;

  Vertices a;
  Vertices b;
  Vertices c;
  BoxOf<Int> box;
  Int area;
  Int isCut;
  Int needsClipping;
  Int isOutside;  ///< All three vertices are outside one plane.
  Int isLarge;
};

/// Negative for the triangles whose box is at most 2x2 pixels and which hold none of their centres.
[[gnu::always_inline]] inline Int missesEveryCenter(const Triangles& triangles) {
  const auto& box = triangles.box;
  const Int x = (box.left << abi::kSubPixelBits) + abi::kSubPixels / 2;
  const Int y = (box.top << abi::kSubPixelBits) + abi::kSubPixels / 2;
  const Int flip = triangles.area >> 31;
  std::array<Int, 4> outside{Int(0), Int(0), Int(0), Int(0)};
  const auto test = [&](const Vertices& from, const Vertices& to) __attribute__((always_inline)) {
    const Int perX = ((from.y - to.y) ^ flip) - flip;
    const Int perY = ((to.x - from.x) ^ flip) - flip;
    const Int first = perX * (x - from.x) + perY * (y - from.y);
    const Int below = first + (perY << abi::kSubPixelBits);
    outside[0] |= first;
    outside[1] |= first + (perX << abi::kSubPixelBits);
    outside[2] |= below;
    outside[3] |= below + (perX << abi::kSubPixelBits);
  };
  test(triangles.a, triangles.b);
  test(triangles.b, triangles.c);
  test(triangles.c, triangles.a);
  return outside[0] & outside[1] & outside[2] & outside[3] & (max(box.right - box.left, box.bottom - box.top) - 2);
}

/// Lists the triangles that may cover a sample, and gives their number.
inline uint32_t cullTriangles(const Meshlet& meshlet, uint32_t* survivors) {
  const GeometryState& state = *meshlet.state;
  const Int cullsClockwise(state.culls(state.isBackFacing(true)) ? -1 : 0);
  const Int cullsOthers(state.culls(state.isBackFacing(false)) ? -1 : 0);
  uint32_t kept = 0;
  for (uint32_t first = 0; first < meshlet.primitiveCount; first += kLanes) {
    const uint32_t* corners = &meshlet.corners[first * 3];
    const Triangles triangles(meshlet, [&](uint32_t lane) { return corners + lane * 3; });
    const Int area = triangles.area;
    const Int isOffScreen = (triangles.box.right - triangles.box.left) | (triangles.box.bottom - triangles.box.top);
    const Int isUnsure = triangles.needsClipping | triangles.isLarge;
    Int culled = (maskOf(area == 0) | (area & cullsOthers) | (-area & cullsClockwise)) & ~isUnsure;
    const Int isPastEnd = Int(meshlet.primitiveCount - first - 1) - laneIndex();
    culled |= (isOffScreen & ~triangles.needsClipping) | triangles.isOutside | isPastEnd;
    if (signsOf(~culled) == 0) continue;
    if (state.sampleInset == abi::kSubPixels / 2) culled |= missesEveryCenter(triangles) & ~isUnsure;
    kept += storeCompressed(&survivors[kept], laneIndex() + Int(first), signsOf(~culled));
  }
  return kept;
}

/// Writes a record for each lane. Those of the triangles that are large or need clipping are meaningless.
[[gnu::always_inline]] inline void writeRecords(const Meshlet& meshlet, const Triangles& triangles,
                                                const uint32_t* numbers, abi::Primitive* records) {
  const GeometryState& state = *meshlet.state;
  const auto isClockwise = triangles.area > 0;
  const auto pick = [&](Float first, Float second) {
    return asFloat(select(isClockwise, asInt(first), asInt(second)));
  };
  const auto clockwise = [&](const Vertices& first, const Vertices& second) {
    return Vertices{select(isClockwise, first.x, second.x), select(isClockwise, first.y, second.y),
                    pick(first.depth, second.depth), pick(first.inverseW, second.inverseW)};
  };
  const Vertices& a = triangles.a;
  const Vertices b = clockwise(triangles.b, triangles.c);
  const Vertices c = clockwise(triangles.c, triangles.b);
  const Gradients<Float> gradients(to_float(b.x - a.x), to_float(b.y - a.y), to_float(c.x - a.x), to_float(c.y - a.y),
                                   to_float(abs(triangles.area)));
  const Int flags = (triangles.isCut >> 31 & abi::Primitive::kCut) |
                    select(isClockwise, Int(state.isBackFacing(true) ? abi::Primitive::kBackFacing : 0),
                           Int(state.isBackFacing(false) ? abi::Primitive::kBackFacing : 0));
  const Rows places = loadRows([&](uint32_t lane) { return &meshlet.corners[numbers[lane] * 3]; });

  const auto storeAt = [&](size_t offset, const Rows& rows) __attribute__((always_inline)) {
    storeRows(reinterpret_cast<std::byte*>(records) + offset, sizeof(abi::Primitive), rows);
  };
  const auto storeVertex = [&](size_t vertex, const abi::PlaneOf<Float>& weight) __attribute__((always_inline)) {
    const Int varyings = asInt(places[vertex]) * Int(state.recordBytes) + Int(meshlet.varyings);
    storeAt(offsetof(abi::Primitive, vertices) + vertex * sizeof(abi::Primitive::Vertex),
            {weight.origin, weight.perX, weight.perY, asFloat(varyings)});
  };
  const auto depth = gradients.planeThrough(a.depth, b.depth, c.depth);
  const Float zero(0.0F);
  static_assert(offsetof(abi::Primitive, state) == 24 && offsetof(abi::Primitive, flags) == 28);
  storeAt(0, {asFloat(a.x), asFloat(a.y), asFloat(b.x), asFloat(b.y)});
  storeAt(16, {asFloat(c.x), asFloat(c.y), asFloat(Int(meshlet.fragmentState)), asFloat(flags)});
  storeAt(offsetof(abi::Primitive, depth),
          {depth.origin, depth.perX, depth.perY,
           asFloat(byLane([&](uint32_t lane) { return meshlet.ids[numbers[lane]]; }))});
  storeVertex(0, gradients.planeThrough(a.inverseW, b.inverseW, c.inverseW));
  storeVertex(1, gradients.planeThrough(zero, pick(b.inverseW, zero), pick(zero, c.inverseW)));
  storeVertex(2, gradients.planeThrough(zero, pick(zero, b.inverseW), pick(c.inverseW, zero)));
}

/// Applies what few draws have, depth bias and a layer, and gives the layer.
inline uint32_t finishRecord(const Meshlet& meshlet, uint32_t triangle, abi::Primitive& record) {
  const uint32_t* corners = &meshlet.corners[triangle * 3];
  if (meshlet.state->raster.depthBias.enable) {
    const auto depthAt = [&](uint32_t corner) { return __builtin_fabsf(meshlet.window[corners[corner]].depth); };
    record.depth.origin +=
        depthBiasOf(*meshlet.state, record.depth, std::max(std::max(depthAt(0), depthAt(1)), depthAt(2)));
  }
  const uint32_t layer = meshlet.layerOf(triangle, corners[0]);
  record.flags |= layer << abi::Primitive::kLayerShift;
  return meshlet.binLayerOf(layer);
}

inline void setUpTriangles(Meshlet& meshlet) {
  projectVertices(meshlet);
  std::array<uint32_t, kMaxChunkPrimitives + kListOverrun> survivors;
  const uint32_t total = cullTriangles(meshlet, survivors.data());
  if (total == 0) return;
  store(&survivors[total], Int(0));
  meshlet.isVisible = true;
  const bool isPlain = !meshlet.state->raster.depthBias.enable && !meshlet.state->shader->writes(ir::BuiltIn::Layer);
  const uint32_t plainLayer = meshlet.binLayerOf(0);

  for (uint32_t first = 0; first < total; first += kLanes) {
    const uint32_t* numbers = &survivors[first];
    const uint32_t lanes = std::min(total - first, kLanes);
    const Triangles triangles(meshlet, [&](uint32_t lane) { return &meshlet.corners[numbers[lane] * 3]; });
    const uint32_t offset = meshlet.reserveRecords(kLanes, lanes);
    auto* records = &meshlet.arena.at<abi::Primitive>(offset);
    writeRecords(meshlet, triangles, numbers, records);

    std::array<Box, kLanes> boxes;
    const auto& [left, top, right, bottom] = triangles.box;
    storeRows(boxes.data(), sizeof(Box), {asFloat(left), asFloat(top), asFloat(right), asFloat(bottom)});
    const uint32_t others = signsOf(triangles.needsClipping | triangles.isLarge);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      if ((others >> lane & 1) != 0) {
        setUpPrimitive(meshlet, numbers[lane], 3);
      } else {
        const uint32_t layer = isPlain ? plainLayer : finishRecord(meshlet, numbers[lane], records[lane]);
        meshlet.binner.add(offset + lane * sizeof(abi::Primitive), boxes[lane], layer);
      }
    }
  }
}

}  // namespace lanewise::raster::LANEWISE_SIMD
