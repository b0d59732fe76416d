// Follows the specification's chapter "Tessellation". Triangles are made with a positive area in (u, v), which is
// counter-clockwise from a lower-left origin, and turned over afterwards if need be.
#include "runtime/raster/geometry/tessellator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

namespace lanewise::raster {
namespace {

using ir::Domain;
using ir::Spacing;

constexpr int32_t kOne = 1 << 24;
/// The least that a fractional level is taken to exceed a whole one by, which keeps all points distinct.
constexpr float kEpsilon = 1.0F / 4096;

bool isFractional(Spacing spacing) { return spacing == Spacing::FractionalEven || spacing == Spacing::FractionalOdd; }

float clampLevel(float level, Spacing spacing) {
  const float least = spacing == Spacing::FractionalEven ? 2 : 1;
  const float most = abi::kMaxTessellationLevel - (spacing == Spacing::FractionalOdd ? 1 : 0);
  const float clamped = level > least ? std::min(level, most) : least;
  return isFractional(spacing) ? clamped : std::ceil(clamped);
}

/// With fractional spacing, the point of the first half after which the short segment lies. Vulkan leaves that open,
/// and this is Direct3D's choice, which GPUs follow: the new segments of successive levels split the older ones in
/// turn.
uint32_t pointBeforeShortSegment(uint32_t segments) {
  const uint32_t splitsBefore = segments < 2 ? 0 : (segments - 2) / 2;
  return splitsBefore == 0 ? 0 : 2 * (splitsBefore - std::bit_floor(splitsBefore)) + 1;
}

/// The range from 0 to kOne, in segments. A fractional level blends the divisions into as many and into two fewer.
struct Division {
  /// The level has been clamped.
  Division(float level, Spacing spacing) : segments(std::ceil(level)) {
    const bool isOdd = segments % 2 != 0;
    if (spacing == (isOdd ? Spacing::FractionalEven : Spacing::FractionalOdd)) ++segments;
    if (!isFractional(spacing)) level = segments;
    const double share = segments <= 2 ? 1 : std::max(level - (segments - 2), kEpsilon) / 2;
    const double length = share * kOne / segments, coarser = segments <= 2 ? 0 : (1 - share) * kOne / (segments - 2);
    const uint32_t split = pointBeforeShortSegment(segments);
    for (uint32_t i = 0; i <= segments / 2; ++i) {
      const double position = 2 * i == segments ? kOne / 2.0 : i * length + (i > split ? i - 1 : i) * coarser;
      at[i] = static_cast<int32_t>(std::lround(position));
      at[segments - i] = kOne - at[i];
    }
  }

  uint32_t segments;
  std::array<int32_t, abi::kMaxTessellationLevel + 1> at;
};

/// A closed loop of consecutive points.
struct Ring {
  /// Point i of a side, up to the one that starts the next side.
  auto side(uint32_t index) const {
    return [start = starts[index], first = starts[0], last = end](uint32_t i) {
      return start + i < last ? start + i : first;
    };
  }

  std::array<uint32_t, 4> starts{};
  std::array<uint32_t, 4> segments{};
  uint32_t end = 0;
};

class MeshMaker {
 public:
  MeshMaker(DomainMesh& mesh, const abi::TessellationLevels& levels, Spacing spacing)
      : mesh_(mesh), levels_(levels), spacing_(spacing) {
    // Rounding adds less than two to a level, and the triangles of a plane mesh are fewer than twice its points.
    const size_t side = std::ranges::max(levels.outer) + 3;
    const size_t inside = levels.inner[0] == 0 ? side : std::ranges::max(levels.inner) + 3;
    const size_t most = 4 * side + inside * inside;
    mesh.u.resize(most);
    mesh.v.resize(most);
    mesh.corners.resize(6 * most);
    corners_ = mesh.corners.data();
  }

  void finish() {
    mesh_.u.resize(points_);
    mesh_.v.resize(points_);
    mesh_.corners.resize(corners_ - mesh_.corners.data());
  }

  void isolines() {
    const Division lines(levels_.outer[0], Spacing::Equal);
    const Division along(levels_.outer[1], spacing_);
    for (uint32_t line = 0; line < lines.segments; ++line) {
      for (uint32_t i = 0; i <= along.segments; ++i) {
        if (i != 0) addCorners(points_ - 1, points_);
        addPoint(along.at[i], lines.at[line]);
      }
    }
  }

  void triangles() {
    // The sides are w = 0, u = 0 and v = 0, and each goes from where its first coordinate is 1 to where its second is.
    const auto addOnSide = [&](uint32_t side, int32_t second, int32_t third) {
      const std::array<int32_t, 3> weights{kOne - second - third, second, third};
      addPoint(weights[(3 - side) % 3], weights[(4 - side) % 3]);
    };
    Ring outer = outerRing({2, 0, 1}, [&](uint32_t side, int32_t along) { addOnSide(side, along, 0); });
    if (points_ == 3 && levels_.inner[0] == 1) return addCorners(0, 1, 2);

    const Division inner = innerDivision(0);
    for (uint32_t depth = 1; 2 * depth <= inner.segments; ++depth) {
      // A perpendicular from a side at t meets the ring at t - inset / 2, and the ring's corner is on a median.
      const int32_t halfInset = inner.at[depth] / 3;
      const uint32_t segments = inner.segments - 2 * depth;
      Ring ring;
      for (uint32_t side = 0; side < 3; ++side) {
        ring.starts[side] = points_;
        ring.segments[side] = segments;
        for (uint32_t i = 0; i < segments; ++i) addOnSide(side, inner.at[depth + i] - halfInset, 2 * halfInset);
      }
      if (segments == 0) addPoint(kOne / 3, kOne / 3);
      ring.end = points_;
      for (uint32_t side = 0; side < 3; ++side)
        stitch(outer.segments[side], outer.side(side), segments, ring.side(side));
      if (segments == 1) addCorners(ring.starts[0], ring.starts[1], ring.starts[2]);
      outer = ring;
    }
  }

  void quads() {
    // The sides are v = 0, u = 1, v = 1 and u = 0.
    const Ring outer = outerRing({1, 2, 3, 0}, [&](uint32_t side, int32_t along) {
      const std::array<int32_t, 4> coordinates{along, kOne, kOne - along, 0};
      addPoint(coordinates[side], coordinates[(side + 3) % 4]);
    });
    if (points_ == 4 && levels_.inner[0] == 1 && levels_.inner[1] == 1) return addQuad(0, 1, 2, 3);

    const Division across = innerDivision(0);
    const Division down = innerDivision(1);
    const uint32_t columns = across.segments - 2;
    const uint32_t rows = down.segments - 2;
    const auto grid = [=, first = uint32_t(points_)](uint32_t x, uint32_t y) { return first + y * (columns + 1) + x; };
    for (uint32_t y = 0; y <= rows; ++y) {
      for (uint32_t x = 0; x <= columns; ++x) {
        addPoint(across.at[x + 1], down.at[y + 1]);
        if (x == 0 || y == 0) continue;
        // Diagonals point towards the centre. In the middle row and column they lie as in Direct3D.
        if (2 * y - 1 != rows && (2 * x - 1 == columns || (2 * x <= columns) == (2 * y <= rows))) {
          addQuad(grid(x - 1, y - 1), grid(x, y - 1), grid(x, y), grid(x - 1, y));
        } else {
          addQuad(grid(x, y - 1), grid(x, y), grid(x - 1, y), grid(x - 1, y - 1));
        }
      }
    }
    stitch(outer.segments[0], outer.side(0), columns, [&](uint32_t i) { return grid(i, 0); });
    stitch(outer.segments[1], outer.side(1), rows, [&](uint32_t i) { return grid(columns, i); });
    stitch(outer.segments[2], outer.side(2), columns, [&](uint32_t i) { return grid(columns - i, rows); });
    stitch(outer.segments[3], outer.side(3), rows, [&](uint32_t i) { return grid(0, rows - i); });
  }

 private:
  void addPoint(int32_t u, int32_t v) {
    mesh_.u[points_] = static_cast<float>(u) / kOne;
    mesh_.v[points_++] = static_cast<float>(v) / kOne;
  }
  template <typename... Points>
  void addCorners(Points... points) {
    ((*corners_++ = points), ...);
  }
  void addQuad(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { addCorners(a, b, c, a, c, d); }

  /// Beside any other division, an inner level of 1 counts as a little more. With three segments the inner points are
  /// then on the sides, so that there are no inner triangles whatever the outer levels are, as invariance demands.
  Division innerDivision(size_t index) const {
    Division division(std::max(levels_.inner[index], 1 + kEpsilon), spacing_);
    if (levels_.inner[index] == 1 && division.segments == 3) division.at = {0, 0, kOne, kOne};
    return division;
  }

  /// Side n has the n-th of the given outer levels. `add(side, along)` adds one of its points.
  template <typename Add>
  Ring outerRing(std::initializer_list<size_t> levels, const Add& add) {
    Ring ring;
    for (uint32_t side = 0; side < levels.size(); ++side) {
      const Division division(levels_.outer[levels.begin()[side]], spacing_);
      ring.starts[side] = points_;
      ring.segments[side] = division.segments;
      for (uint32_t i = 0; i < division.segments; ++i) add(side, division.at[i]);
    }
    ring.end = points_;
    return ring;
  }

  /// Fills the strip between two parallel sides, taking their segments in the order of their middles. The inner side
  /// stands for one that is a segment longer at each end.
  template <typename Outer, typename Inner>
  void stitch(uint32_t outerSegments, const Outer& outer, uint32_t innerSegments, const Inner& inner) {
    for (uint32_t i = 0, j = 0; i < outerSegments || j < innerSegments;) {
      const uint32_t outerMiddle = (2 * i + 1) * (innerSegments + 2), innerMiddle = (2 * j + 3) * outerSegments;
      // Between two segments that face each other, the diagonal points towards the centre.
      const bool outerIsFirst = 2 * i < outerSegments ? outerMiddle < innerMiddle : outerMiddle <= innerMiddle;
      if (j == innerSegments || (i < outerSegments && outerIsFirst)) {
        addCorners(outer(i), outer(i + 1), inner(j));
        ++i;
      } else {
        addCorners(outer(i), inner(j + 1), inner(j));
        ++j;
      }
    }
  }

  DomainMesh& mesh_;
  const abi::TessellationLevels& levels_;
  Spacing spacing_;
  size_t points_ = 0;
  uint32_t* corners_;
};

/// The levels that the domain does not use are 0, and so are all of a discarded patch.
abi::TessellationLevels clampLevels(const abi::TessellationLevels& given, const ir::TessellationModes& modes) {
  const size_t sides = modes.domain == Domain::Quads ? 4 : modes.domain == Domain::Triangles ? 3 : 2;
  abi::TessellationLevels levels{};
  for (size_t i = 0; i < sides; ++i) {
    if (!(given.outer[i] > 0)) return {};
    levels.outer[i] = clampLevel(given.outer[i], sides == 2 && i == 0 ? Spacing::Equal : modes.spacing);
  }
  for (size_t i = 0; i < sides - 2; ++i) levels.inner[i] = clampLevel(given.inner[i], modes.spacing);
  return levels;
}

}  // namespace

void Tessellator::setModes(const ir::TessellationModes& modes, bool lowerLeftOrigin) {
  const auto tied = [](const ir::TessellationModes& of) {
    return std::tie(of.domain, of.spacing, of.winding, of.pointMode);
  };
  if (tied(modes) != tied(modes_) || lowerLeftOrigin != lowerLeftOrigin_) levels_.reset();
  modes_ = modes;
  lowerLeftOrigin_ = lowerLeftOrigin;
}

const DomainMesh& Tessellator::divide(const abi::TessellationLevels& given) {
  const abi::TessellationLevels levels = clampLevels(given, modes_);
  if (levels.outer[0] == 0) return discarded_;
  if (levels == levels_) return mesh_;
  levels_.reset();
  MeshMaker maker(mesh_, levels, modes_.spacing);
  if (modes_.domain == Domain::Isolines) maker.isolines();
  if (modes_.domain == Domain::Triangles) maker.triangles();
  if (modes_.domain == Domain::Quads) maker.quads();
  maker.finish();

  if (modes_.pointMode) {
    mesh_.corners.resize(mesh_.u.size());
    std::iota(mesh_.corners.begin(), mesh_.corners.end(), 0);
  } else if (modes_.domain != Domain::Isolines && (modes_.winding == ir::Winding::Clockwise) == lowerLeftOrigin_) {
    for (size_t i = 0; i < mesh_.corners.size(); i += 3) std::swap(mesh_.corners[i + 1], mesh_.corners[i + 2]);
  }
  levels_ = levels;
  return mesh_;
}

}  // namespace lanewise::raster
