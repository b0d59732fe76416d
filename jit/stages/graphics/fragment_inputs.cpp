#include "jit/stages/graphics/fragment_inputs.h"

#include <ranges>

#include "jit/ir/error.h"

namespace lanewise::stages {

using namespace ir;
using abi::Primitive;

namespace {

constexpr float kSubPixel = 1.0F / abi::kSubPixels;

}  // namespace

Value FragmentInputs::flat(uint32_t varying) const {
  if (isOfPrimitive(varying)) return pixel_.meshField(Type::F32, linkage_.mesh->primitive.offsetOf(varying));
  return pixel_.vertexField(Type::F32, 0, linkage_.offsetOf(varying));
}

Float FragmentInputs::interpolate(uint32_t varying, Interpolation interpolation, PixelOffset at) const {
  if (isOfPrimitive(varying)) return {b, flat(varying)};
  const auto valueAt = [&](unsigned vertex, uint32_t of) {
    return Float(b, pixel_.vertexField(Type::F32, vertex, linkage_.offsetOf(of)));
  };
  Float value = valueAt(0, varying);
  for (const unsigned vertex : {1, 2}) {
    const Float w =
        interpolation == Interpolation::Smooth ? 1.0F / pixel_.inverseWAt(at) : valueAt(vertex, kClipWVarying);
    value = fma(pixel_.weightAt(vertex, at) * w, valueAt(vertex, varying) - valueAt(0, varying), value);
  }
  return value;
}

PixelOffset FragmentInputs::shadingPosition() const {
  return samples_.size() == 1 ? pixel_.positionOf(samples_[0].index) : pixel_.center();
}

PixelOffset FragmentInputs::centroid() const {
  PixelOffset at = shadingPosition();
  if (samples_.size() == 1) return at;
  const Bool isPartial = coverageMask() != (1U << samples_.size()) - 1;
  for (const Sample& sample : std::views::reverse(samples_)) {
    const PixelOffset position = pixel_.positionOf(sample.index);
    at = {select(isPartial & sample.covered, position.x, at.x), select(isPartial & sample.covered, position.y, at.y)};
  }
  return at;
}

UInt FragmentInputs::coverageMask() const {
  UInt mask(b, b.i32(0));
  for (const Sample& sample : samples_) mask |= select(sample.covered, 1 << sample.index, 0);
  return mask;
}

Float FragmentInputs::fragCoord(unsigned component) const {
  const PixelOffset at = shadingPosition();
  if (component == 0) return toFloat(pixel_.x()) + at.x * kSubPixel;
  if (component == 1) return toFloat(pixel_.y()) + at.y * kSubPixel;
  return component == 2 ? pixel_.depthAt(at) : pixel_.inverseWAt(at);
}

/// A point's first two corners are its top left and top right ones.
Float FragmentInputs::pointCoord(unsigned component) const {
  const auto cornerX = [&](size_t corner) {
    return Int(b, pixel_.primitiveField(Type::I32, offsetof(Primitive, corners) + corner * sizeof(abi::Point)));
  };
  const PixelOffset at = pixel_.fromOrigin(shadingPosition());
  return (component == 0 ? at.x : at.y) / toFloat(cornerX(1) - cornerX(0));
}

Value FragmentInputs::primitiveId() const {
  if (!linkage_.mesh) return pixel_.primitiveField(Type::I32, offsetof(Primitive, id));
  return isOfPrimitive(kPrimitiveIdSlot) ? b.bitcast(Type::I32, flat(kPrimitiveIdSlot)) : b.i32(0);
}

Value FragmentInputs::builtIn(BuiltInSlot slot) const {
  if (const auto varying = varyingOf(slot)) return interpolate(*varying, Interpolation::Smooth, pixel_.center());
  switch (slot.builtIn) {
    case BuiltIn::FragCoord: return fragCoord(slot.component);
    case BuiltIn::PointCoord: return pointCoord(slot.component);
    case BuiltIn::FrontFacing: return !pixel_.isBackFacing();
    case BuiltIn::SampleId: return samples_[0].index;
    case BuiltIn::SamplePosition: return (slot.component == 0 ? shadingPosition().x : shadingPosition().y) * kSubPixel;
    case BuiltIn::SampleMask: return slot.component == 0 ? coverageMask().value() : b.i32(0);
    case BuiltIn::PrimitiveId: return primitiveId();
    case BuiltIn::ViewportIndex: return pixel_.flags() >> Primitive::kViewportShift & 0xFF;
    case BuiltIn::Layer: return pixel_.flags() >> Primitive::kLayerShift;
    case BuiltIn::ViewIndex: return argumentField(b, Type::I32, offsetof(abi::FragmentArguments, viewIndex));
    default: throw InputError("the fragment shader reads a built-in that belongs to another stage");
  }
}

}  // namespace lanewise::stages
