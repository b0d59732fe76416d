#include "runtime/raster/geometry/setup.h"

#include <cmath>

#include "runtime/raster/edge.h"
#include "runtime/raster/geometry/clipper.h"
#include "runtime/raster/geometry/lines.h"

namespace lanewise::raster {
namespace {

using abi::Point;
using abi::Primitive;

/// A vertex after clipping, with what each of a Primitive's planes is there.
struct Corner {
  Point at;
  float depth;
  std::array<float, 3> weights;
  float pointSize;
};

class Setup {
 public:
  Setup(Meshlet& meshlet, uint32_t primitive, uint32_t count) : meshlet_(meshlet), state_(*meshlet.state) {
    const uint32_t* corners = &meshlet.corners[primitive * count];
    // A line keeps its direction, so its provoking vertex is moved to the front only here.
    isReversed_ = count == 2 && state_.raster.lastVertexProvokes;
    for (uint32_t i = 0; i < 3; ++i) vertices_[i] = corners[i >= count ? 0 : isReversed_ ? 1 - i : i];

    const uint32_t chosen = meshlet.chosen(ir::BuiltIn::ViewportIndex, primitive, vertices_[0]);
    const uint32_t viewport = chosen < state_.viewports.size() ? chosen : 0;
    viewport_ = &state_.viewports[viewport];
    record_.state = meshlet.fragmentState + viewport;
    record_.flags = viewport << Primitive::kViewportShift | meshlet.layerOf(primitive, vertices_[0])
                                                                << Primitive::kLayerShift;
    record_.id = meshlet.ids[primitive];
    for (uint32_t i = 0; i < 3; ++i)
      record_.vertices[i].varyings = meshlet.varyings + vertices_[i] * state_.recordBytes;
  }

  void run(uint32_t count) {
    const Clipper clipper(state_, *viewport_, meshlet_.vertices, std::span(vertices_).first(count));
    if (clipper.result().empty()) return;
    std::array<Corner, Clipper::kCapacity> corners;
    std::ranges::transform(clipper.result(), corners.begin(),
                           [&](const ClipVertex& vertex) { return cornerOf(vertex); });
    if (count == 1) point(corners[0]);
    if (count == 2) line(corners[isReversed_ ? 1 : 0], corners[isReversed_ ? 0 : 1]);
    if (count == 3) polygon(std::span(corners).first(clipper.result().size()));
  }

 private:
  Corner cornerOf(const ClipVertex& vertex) const {
    const auto& [x, y, z, w] = vertex.position;
    const auto window = project<float>(*viewport_, x, y, z, w);
    const auto snap = [](float at) {
      return roundToInt(at > kGuardBandLow ? std::min<float>(at, kGuardBandHigh) : kGuardBandLow);
    };
    float pointSize = 0;
    for (uint32_t i = 0; i < 3 && state_.shader->writes(ir::BuiltIn::PointSize); ++i) {
      if (vertex.barycentrics[i] != 0)
        pointSize += vertex.barycentrics[i] * meshlet_.vertices.outputs[abi::kPointSize][vertices_[i]];
    }
    return {{snap(window.x), snap(window.y)},
            window.depth,
            {window.inverseW, float(vertex.barycentrics[1]) * window.inverseW,
             float(vertex.barycentrics[2]) * window.inverseW},
            pointSize};
  }

  static Gradients<float> gradientsOf(Point a, Point b, Point c) {
    return {float(b.x - a.x), float(b.y - a.y), float(c.x - a.x), float(c.y - a.y), float(doubleArea(a, b, c))};
  }

  float biasOf(const Corner& a, const Corner& b, const Corner& c) const {
    if (!state_.raster.depthBias.enable) return 0;
    const bool hasSlope = doubleArea(a.at, b.at, c.at) != 0;
    return depthBiasOf(state_,
                       hasSlope ? gradientsOf(a.at, b.at, c.at).planeThrough(a.depth, b.depth, c.depth) : abi::Plane{},
                       std::max({std::abs(a.depth), std::abs(b.depth), std::abs(c.depth)}));
  }

  void polygon(std::span<Corner> corners) {
    int64_t area = 0;
    size_t largest = 1;  // Of the fan's triangles, the one whose slope rounding disturbs least.
    const auto areaOf = [&](size_t i) { return doubleArea(corners[0].at, corners[i].at, corners[i + 1].at); };
    for (size_t i = 1; i + 1 < corners.size(); ++i) {
      area += areaOf(i);
      if (std::abs(areaOf(i)) > std::abs(areaOf(largest))) largest = i;
    }
    const bool isBackFacing = area == 0 || state_.isBackFacing(area > 0);
    if (state_.culls(isBackFacing)) return;
    if (isBackFacing) record_.flags |= Primitive::kBackFacing;

    if (state_.raster.polygonMode != PolygonMode::Fill)
      return outline(corners, biasOf(corners[0], corners[largest], corners[largest + 1]));
    for (size_t i = 1; i + 1 < corners.size(); ++i) {
      // Rounding can turn a sliver of a clipped polygon over.
      if (area > 0 && areaOf(i) > 0) triangle(corners[0], corners[i], corners[i + 1]);
      if (area < 0 && areaOf(i) < 0) triangle(corners[0], corners[i + 1], corners[i]);
    }
  }

  void outline(std::span<Corner> corners, float bias) {
    for (Corner& corner : corners) corner.depth += bias;
    for (size_t i = 0; i < corners.size(); ++i) {
      if (state_.raster.polygonMode == PolygonMode::Line) line(corners[i], corners[(i + 1) % corners.size()]);
      if (state_.raster.polygonMode == PolygonMode::Point) point(corners[i]);
    }
  }

  void triangle(const Corner& a, const Corner& b, const Corner& c) {
    const Gradients<float> gradients = gradientsOf(a.at, b.at, c.at);
    record_.depth = gradients.planeThrough(a.depth, b.depth, c.depth);
    if (state_.raster.depthBias.enable) record_.depth.origin += biasOf(a, b, c);
    for (size_t i = 0; i < 3; ++i)
      record_.vertices[i].weight = gradients.planeThrough(a.weights[i], b.weights[i], c.weights[i]);
    emit({a.at, b.at, c.at}, 0);
  }

  /// Values change along the line and not across it.
  void line(const Corner& from, const Corner& to) {
    const RasterState& raster = state_.raster;
    const bool isBresenham = raster.lineMode == LineMode::Bresenham;
    const bool isSmooth = raster.lineMode == LineMode::Smooth;
    const float width = limitedSize(raster.lineWidth, kMaxLineWidth);
    const auto corners = isBresenham ? bresenhamLine(from.at, to.at, width)
                                     : rectangularLine(from.at, to.at, width, isSmooth ? 0.5F : 0);
    if (doubleArea(corners[0], corners[1], corners[2]) <= 0) return;
    const double x = to.at.x - from.at.x;
    const double y = to.at.y - from.at.y;
    const double perX = x / (x * x + y * y);
    const double perY = y / (x * x + y * y);
    const double atOrigin = (corners[0].x - from.at.x) * perX + (corners[0].y - from.at.y) * perY;
    const auto plane = [&](double first, double last) {
      return abi::Plane{float(first + (last - first) * atOrigin), float((last - first) * perX),
                        float((last - first) * perY)};
    };
    record_.depth = plane(from.depth, to.depth);
    for (size_t i = 0; i < 3; ++i) record_.vertices[i].weight = plane(from.weights[i], to.weights[i]);
    const uint32_t flags = Primitive::kParallelogram | (isBresenham || isSmooth ? Primitive::kCenterSampled : 0);
    const bool isMeasured = raster.stippleEnable || isSmooth;
    const uint32_t extra = emit(corners, flags, isMeasured ? sizeof(abi::LineMeasures) : 0);
    if (!isMeasured) return;

    abi::LineMeasures measures = measureLine(from.at, to.at, corners, isBresenham);
    if (raster.stippleEnable) {
      measures.stippleStart = meshlet_.stipple.end().counter;
      meshlet_.stipple.advance(extra, measures.length, static_cast<float>(16 * raster.stipple.repeats()));
    }
    if (extra != 0) meshlet_.arena.at<abi::LineMeasures>(extra) = measures;
  }

  void point(const Corner& center) {
    const int32_t half = roundToInt(limitedSize(center.pointSize, kMaxPointSize) * abi::kSubPixels / 2);
    const auto [x, y] = center.at;
    record_.depth = {center.depth, 0, 0};
    for (size_t i = 0; i < 3; ++i) record_.vertices[i].weight = {center.weights[i], 0, 0};
    emit({{{x - half, y - half}, {x + half, y - half}, {x - half, y + half}}}, Primitive::kParallelogram);
  }

  /// Gives the offset of the extra bytes, which follow the record, or 0 if the primitive covers nothing.
  uint32_t emit(const std::array<Point, 3>& corners, uint32_t flags, uint32_t extraBytes = 0) {
    record_.corners = corners;
    const auto& [a, b, c] = corners;
    const Point d = (flags & Primitive::kParallelogram) != 0 ? fourthCorner(record_) : a;
    const Box extent{std::min({a.x, b.x, c.x, d.x}), std::min({a.y, b.y, c.y, d.y}), std::max({a.x, b.x, c.x, d.x}),
                     std::max({a.y, b.y, c.y, d.y})};
    const Box pixels = pixelsSampling(extent, state_.sampleInset);
    const Box box = intersect(pixels, viewport_->bounds);
    if (isEmpty(box)) return 0;
    if (box != pixels) flags |= Primitive::kCut;
    const uint32_t offset = meshlet_.records.take(sizeof(Primitive) + extraBytes);
    (meshlet_.arena.at<Primitive>(offset) = record_).flags |= flags;
    meshlet_.binner.addLarge(offset, box, meshlet_.binLayerOf(record_.flags >> Primitive::kLayerShift));
    meshlet_.isVisible = true;
    return offset + sizeof(Primitive);
  }

  Meshlet& meshlet_;
  const GeometryState& state_;
  const Projection* viewport_;
  std::array<uint32_t, 3> vertices_;
  bool isReversed_;
  Primitive record_;
};

float biasUnitOf(const GeometryState& state, float greatestDepth) {
  const DepthBias& bias = state.raster.depthBias;
  if (bias.unit == BiasUnit::One) return 1;
  if (bias.unit == BiasUnit::OfFormat && state.depthSteps == 0) {
    // The last place of the greatest depth.
    constexpr uint32_t kExponent = 0x7F800000;
    return std::bit_cast<float>(std::bit_cast<uint32_t>(greatestDepth) & kExponent) * 0x1p-23F;
  }
  if (state.depthSteps == 0) return 0x1p-24F;
  const float step = 1.0F / (state.depthSteps + 1);
  // A bare step could be lost in the rounding of floats, and the specification allows up to two.
  return bias.isExact ? step : step + std::min(step, 0x1p-23F);
}

/// Restarts the pattern, unless the primitive is a line that goes on from the last one in a strip.
void followStrip(Meshlet& meshlet, uint32_t primitive, uint32_t count) {
  const auto positionOf = [&](uint32_t corner) {
    const uint32_t vertex = meshlet.corners[primitive * count + corner];
    const auto& outputs = meshlet.vertices.outputs;
    return std::array{outputs[abi::kClipX][vertex], outputs[abi::kClipY][vertex], outputs[abi::kClipZ][vertex],
                      outputs[abi::kClipW][vertex]};
  };
  const bool isInStrip = count == 2 && meshlet.state->drawsLineStrips;
  if (isInStrip && primitive == 0 && meshlet.ids[0] != 0) {
    meshlet.stipple.goOnIfJoined(positionOf(0), positionOf(1));
  } else if (isInStrip && primitive != 0 && meshlet.corners[primitive * 2] == meshlet.corners[primitive * 2 - 1]) {
    meshlet.stipple.goOn(positionOf(1));
  } else {
    meshlet.stipple.restart(positionOf(count - 1));
  }
}

}  // namespace

void setUpPrimitive(Meshlet& meshlet, uint32_t primitive, uint32_t corners) {
  if (meshlet.state->raster.stippleEnable) followStrip(meshlet, primitive, corners);
  Setup(meshlet, primitive, corners).run(corners);
}

float depthBiasOf(const GeometryState& state, const abi::Plane& depth, float greatestDepth) {
  const DepthBias& bias = state.raster.depthBias;
  const float slope = std::max(std::abs(depth.perX), std::abs(depth.perY)) * abi::kSubPixels;
  const float offset = slope * bias.slope + biasUnitOf(state, greatestDepth) * bias.constant;
  return bias.clamp > 0 ? std::min(offset, bias.clamp) : bias.clamp < 0 ? std::max(offset, bias.clamp) : offset;
}

}  // namespace lanewise::raster
