#include "jit/stages/image/cube.h"

namespace lanewise::stages {

using namespace ir;

namespace {

/// For each face, its s, its t and its outward normal: 1 is x, 2 is y and 3 is z.
constexpr int kFaceAxes[kCubeFaces][3] = {{-3, -2, 1}, {3, -2, -1}, {1, 3, 2}, {1, -3, -2}, {1, -2, 3}, {-1, -2, -3}};

/// How the face beyond one edge lies. Each word has four bits for each face.
struct AdjacentFaces {
  static constexpr uint32_t kEdgeIsColumn = 1;
  static constexpr uint32_t kEdgeIsLast = 2;
  static constexpr uint32_t kRunsBackward = 4;
  uint32_t faces = 0;
  uint32_t flags = 0;
};

AdjacentFaces facesAcross(unsigned axis, bool upward) {
  AdjacentFaces all;
  for (unsigned face = 0; face < kCubeFaces; ++face) {
    const auto& own = kFaceAxes[face];
    const int way = upward ? own[axis] : -own[axis];
    const unsigned next = 2 * (std::abs(way) - 1) + (way < 0 ? 1 : 0);
    const auto& other = kFaceAxes[next];
    const unsigned across = std::abs(other[0]) == std::abs(own[2]) ? 0 : 1;
    const uint32_t flags = (across == 0 ? AdjacentFaces::kEdgeIsColumn : 0) |
                           (other[across] == own[2] ? AdjacentFaces::kEdgeIsLast : 0) |
                           (other[1 - across] != own[1 - axis] ? AdjacentFaces::kRunsBackward : 0);
    all.faces |= next << 4 * face;
    all.flags |= flags << 4 * face;
  }
  return all;
}

}  // namespace

CubeFace::CubeFace(const Vector3& direction) {
  const auto [x, y, z] = direction;
  alongZ_ = abs(z) >= max(abs(x), abs(y));
  alongY_ = (!alongZ_) & (abs(y) >= abs(x));
  negative_ = select(alongZ_, z, select(alongY_, y, x)) < 0.0F;
  onFace_ = toFaceAxes(direction);
}

Vector3 CubeFace::toFaceAxes(const Vector3& vector) const {
  const auto [x, y, z] = vector;
  const UInt sign = select(negative_, UInt(1U << 31), 0);
  const auto flip = [&](Float value) { return asFloat(asBits(value) ^ sign); };
  return {select(alongY_, x, flip(select(alongZ_, x, -z))), select(alongY_, flip(z), -y),
          flip(select(alongZ_, z, select(alongY_, y, x)))};
}

UInt CubeFace::index() const {
  return select(alongZ_, UInt(4), select(alongY_, UInt(2), 0)) + select(negative_, UInt(1), 0);
}

std::array<Float, 2> CubeFace::coordinates() const {
  const auto project = [&](Float side) { return clamp(fma(side / onFace_[2], 0.5F, 0.5F), 0.0F, 1.0F); };
  return {project(onFace_[0]), project(onFace_[1])};
}

std::array<Float, 2> CubeFace::derivatives(const Vector3& change) const {
  const Vector3 turned = toFaceAxes(change);
  const Float scale = 0.5F / onFace_[2];
  const auto quotientRule = [&](unsigned i) { return fma(-(onFace_[i] / onFace_[2]), turned[2], turned[i]) * scale; };
  return {quotientRule(0), quotientRule(1)};
}

TexelPlace acrossCubeEdge(const TexelPlace& nearest, const std::array<EdgeCrossing, 2>& crossings, UInt size) {
  const auto [x, y, face] = nearest;
  const Bool sideways = crossings[0].happens;
  const auto entry = [&, shift = face * 4](uint32_t AdjacentFaces::* word) {
    return select(sideways, UInt(facesAcross(0, crossings[0].upward).*word),
                  facesAcross(1, crossings[1].upward).*word) >>
           shift;
  };
  const auto has = [flags = entry(&AdjacentFaces::flags)](uint32_t flag) { return (flags & flag) == flag; };
  const UInt position = select(sideways, y, x);
  const UInt along = select(has(AdjacentFaces::kRunsBackward), size - 1 - position, position);
  const UInt edge = select(has(AdjacentFaces::kEdgeIsLast), size - 1, 0);
  const Bool isColumn = has(AdjacentFaces::kEdgeIsColumn);
  const Bool leaves = sideways | crossings[1].happens;
  return {select(leaves, select(isColumn, edge, along), x), select(leaves, select(isColumn, along, edge), y),
          select(leaves, entry(&AdjacentFaces::faces) & 7, face)};
}

}  // namespace lanewise::stages
