#include "jit/stages/graphics/pixel.h"

namespace lanewise::stages {

using namespace ir;
using abi::FragmentArguments;
using abi::Primitive;

namespace {

Value loadGeometry(Type type, UInt offset) {
  Builder& b = offset.builder();
  return b.load(type, argumentMemory(b, offsetof(FragmentArguments, geometry), kGivenMemory), offset);
}

size_t offsetOfVertex(unsigned vertex) { return offsetof(Primitive, vertices) + vertex * sizeof(Primitive::Vertex); }

}  // namespace

Pixel::Pixel(UInt primitive, Int x, Int y, UInt word, uint32_t samples, abi::SamplePattern pattern)
    : primitive_(primitive),
      x_(x + Int(builder(), argumentField(builder(), Type::I32, offsetof(FragmentArguments, tileX)))),
      y_(y + Int(builder(), argumentField(builder(), Type::I32, offsetof(FragmentArguments, tileY)))),
      word_(word),
      samples_(samples),
      pattern_(pattern) {}

Pixel Pixel::neighbour(UInt corner) const {
  Pixel other = *this;
  other.x_ = (x_ & -2) + Int(corner % 2);
  other.y_ = (y_ & -2) + Int(corner / 2);
  other.word_ = (word_ & -4) + corner;
  return other;
}

PixelOffset Pixel::center() const {
  const Float half(builder(), builder().real(Type::F32, abi::kSubPixels / 2.0));
  return {half, half};
}

PixelOffset Pixel::positionOf(UInt sample) const {
  const auto along = [&](uint32_t word) {
    return toFloat(Int((word >> (sample & (samples_ - 1)) * 4 & 15) * (abi::kSubPixels / 16)));
  };
  return {along(pattern_.x), along(pattern_.y)};
}

Value Pixel::primitiveField(Type type, size_t offset) const { return loadGeometry(type, primitive_ + offset); }

Value Pixel::vertexField(Type type, unsigned vertex, uint32_t offset) const {
  const UInt record(builder(),
                    primitiveField(Type::I32, offsetOfVertex(vertex) + offsetof(Primitive::Vertex, varyings)));
  return loadGeometry(type, record + offset);
}

Value Pixel::meshField(Type type, uint32_t offset) const {
  return loadGeometry(type, UInt(builder(), primitiveField(Type::I32, offsetof(Primitive, id))) + offset);
}

Value Pixel::constant(Type type, size_t offset) const {
  return loadField(builder(), type, argumentField(builder(), Type::I64, offsetof(FragmentArguments, constants)),
                   offset);
}

PixelOffset Pixel::fromOrigin(PixelOffset at) const {
  const auto along = [&](Int pixel, size_t axis) {
    // Loaded as a float, it goes straight into a vector.
    const Int origin(asBits(Float(builder(), primitiveField(Type::F32, offsetof(Primitive, corners) + axis))));
    return toFloat((pixel << abi::kSubPixelBits) - origin);
  };
  return {along(x_, offsetof(abi::Point, x)) + at.x, along(y_, offsetof(abi::Point, y)) + at.y};
}

abi::PlaneOf<Float> Pixel::planeAt(size_t offset) const {
  const auto field = [&](size_t within) { return Float(builder(), primitiveField(Type::F32, offset + within)); };
  return {field(offsetof(abi::Plane, origin)), field(offsetof(abi::Plane, perX)), field(offsetof(abi::Plane, perY))};
}

Float Pixel::depthAt(PixelOffset at) const {
  const PixelOffset middle = center();
  const auto [x, y] = fromOrigin(middle);
  const auto plane = planeAt(offsetof(Primitive, depth));
  const Float atCenter = (plane.origin + plane.perY * y) + plane.perX * x;
  if (at.x.value() == middle.x.value() && at.y.value() == middle.y.value()) return atCenter;
  return atCenter + (plane.perX * (at.x - middle.x) + plane.perY * (at.y - middle.y));
}

Float Pixel::weightAt(unsigned vertex, PixelOffset at) const {
  return evaluate(offsetOfVertex(vertex) + offsetof(Primitive::Vertex, weight), at);
}

Float Pixel::evaluate(size_t plane, PixelOffset at) const {
  const auto [x, y] = fromOrigin(at);
  const auto [origin, perX, perY] = planeAt(plane);
  return fma(perX, x, fma(perY, y, origin));
}

Memory Pixel::tile() const { return argumentMemory(builder(), offsetof(FragmentArguments, tile), kOwnedMemory); }

UInt Pixel::offsetOf(uint32_t word, const Sample& sample) const {
  return word_ * 4 + (sample.index + word * samples_) * abi::kPlaneBytes;
}

UInt Pixel::load(uint32_t word, const Sample& sample) const {
  return {builder(), builder().load(Type::I32, tile(), offsetOf(word, sample))};
}

void Pixel::store(uint32_t word, const Sample& sample, Value value) const {
  builder().store(tile(), offsetOf(word, sample), value, sample.covered);
}

}  // namespace lanewise::stages
