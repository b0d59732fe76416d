#include "jit/stages/image/cube.h"

namespace lanewise::stages {

using namespace ir;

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

// Texel centres are points on a cube that reaches from -size to size. A texel that is off the face is folded around
// the edge, and then selects its face as any direction does.
TexelPlace acrossCubeEdge(Int x, Int y, UInt face, UInt size) {
  const Float side = toFloat(Int(size));
  const Bool offX = UInt(x) >= size;
  const Bool offY = UInt(y) >= size;
  const auto centre = [&](Int index) { return toFloat(index * 2 + 1) - side; };
  const Float s = clamp(centre(x), -side, side);
  const Float reach = select(offX, side - 1.0F, side);
  const Float t = clamp(centre(y), -reach, reach);
  const Float outward = select(offX | offY, side - 1.0F, side);

  const UInt sign = face << 31;
  const auto flip = [&](Float value) { return asFloat(asBits(value) ^ sign); };
  const Bool alongX = face < 2;
  const Bool alongY = face / 2 == 1;
  const CubeFace neighbour({select(alongX, flip(outward), select(alongY, s, flip(s))),
                            select(alongY, flip(outward), -t),
                            select(alongX, flip(-s), flip(select(alongY, t, outward)))});
  const auto texel = [&](unsigned i) { return UInt(truncToInt(neighbour.coordinates()[i] * side)); };
  return {texel(0), texel(1), neighbour.index()};
}

}  // namespace lanewise::stages
