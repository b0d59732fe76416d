#include "runtime/raster/geometry/lines.h"

#include <cmath>

#include "runtime/raster/edge.h"

namespace lanewise::raster {
namespace {

using abi::kSubPixels;
using abi::Point;

Point transposed(Point point) { return {point.y, point.x}; }

/// For a line that is nearer to horizontal: the side of a column that divides the diamonds which the line has left by
/// the time it reaches `point` from those that it has not. Ties go as if the point were a little up and to the left.
int32_t columnBoundary(Point point, bool goesRight) {
  const int32_t left = (point.x - 1) & -kSubPixels;
  const int32_t fromCenterX = point.x - left - kSubPixels / 2;
  const int32_t fromCenterY = ((point.y - 1) & (kSubPixels - 1)) + 1 - kSubPixels / 2;
  const int32_t distance = std::abs(fromCenterX) + std::abs(fromCenterY);
  const bool isInDiamond = fromCenterX > 0 ? distance <= kSubPixels / 2 : distance < kSubPixels / 2;
  const bool isRightOfIt = isInDiamond ? !goesRight : fromCenterX > 0;
  return isRightOfIt ? left + kSubPixels : left;
}

}  // namespace

std::array<Point, 3> rectangularLine(Point from, Point to, float width, float margin) {
  const double x = to.x - from.x;
  const double y = to.y - from.y;
  if (x == 0 && y == 0) return {};
  const double perPixel = kSubPixels / std::sqrt(x * x + y * y);
  const double half = (width / 2 + margin) * perPixel;
  const Point across{roundToInt(-y * half), roundToInt(x * half)};
  const Point beyond{roundToInt(x * margin * perPixel), roundToInt(y * margin * perPixel)};
  const Point start{from.x - beyond.x, from.y - beyond.y};
  return {{{start.x - across.x, start.y - across.y},
           {to.x + beyond.x - across.x, to.y + beyond.y - across.y},
           {start.x + across.x, start.y + across.y}}};
}

std::array<Point, 3> bresenhamLine(Point from, Point to, float width) {
  if (std::abs(to.y - from.y) > std::abs(to.x - from.x)) {
    const auto [a, b, c] = bresenhamLine(transposed(from), transposed(to), width);
    return {transposed(a), transposed(c), transposed(b)};
  }
  if (from.x == to.x) return {};
  const int32_t first = columnBoundary(from, to.x > from.x);
  const int32_t last = columnBoundary(to, to.x > from.x);
  const int32_t height = roundToInt(width) * kSubPixels;
  const auto topAt = [&](int32_t x) {
    return Point{x, from.y + roundToInt(double(x - from.x) * (to.y - from.y) / (to.x - from.x)) - height / 2};
  };
  const Point left = topAt(std::min(first, last));
  return {left, topAt(std::max(first, last)), {left.x, left.y + height}};
}

abi::LineMeasures measureLine(Point from, Point to, const std::array<Point, 3>& corners, bool isBresenham) {
  const double x = to.x - from.x;
  const double y = to.y - from.y;
  if (isBresenham) {
    const bool isSteep = std::abs(y) > std::abs(x);
    const float length = float(isSteep ? corners[2].y - corners[0].y : corners[1].x - corners[0].x) / kSubPixels;
    const bool goesBack = (isSteep ? y : x) < 0;
    const float step = (goesBack ? -1.0F : 1.0F) / kSubPixels;
    return {.along = {goesBack ? length : 0, isSteep ? 0 : step, isSteep ? step : 0}, .length = length};
  }
  const double length = std::sqrt(x * x + y * y);
  const auto distanceTowards = [&](double towardsX, double towardsY) {
    const double perX = towardsX / length / kSubPixels;
    const double perY = towardsY / length / kSubPixels;
    return abi::Plane{float((corners[0].x - from.x) * perX + (corners[0].y - from.y) * perY), float(perX), float(perY)};
  };
  return {.along = distanceTowards(x, y), .across = distanceTowards(-y, x), .length = float(length / kSubPixels)};
}

}  // namespace lanewise::raster
