#include "jit/stages/graphics/line_coverage.h"

namespace lanewise::stages {

using namespace ir;
using abi::FragmentConstants;
using abi::LineMeasures;

namespace {

constexpr size_t kMeasures = sizeof(abi::Primitive);

Float measure(const Pixel& pixel, size_t field) {
  return {pixel.builder(), pixel.primitiveField(Type::F32, kMeasures + field)};
}

Float realConstant(const Pixel& pixel, size_t field) { return {pixel.builder(), pixel.constant(Type::F32, field)}; }

/// How much of a pixel, whose centre is at `center`, lies between 0 and `end`.
Float overlap(Float center, Float end) { return max(min(center + 0.5F, end) - max(center - 0.5F, 0.0F), 0.0F); }

}  // namespace

Bool isInDash(const Pixel& pixel, UInt sample) {
  const auto alongAt = [&](PixelOffset at) { return pixel.evaluate(kMeasures + offsetof(LineMeasures, along), at); };
  const Bool isCenterSampled = (pixel.flags() & abi::Primitive::kCenterSampled) != 0;
  const Float along = select(isCenterSampled, alongAt(pixel.center()), alongAt(pixel.positionOf(sample)));
  const Float counter = max(along, 0.0F) + measure(pixel, offsetof(LineMeasures, stippleStart));
  const UInt bit(truncToInt(counter / realConstant(pixel, offsetof(FragmentConstants, stippleFactor))));
  const UInt pattern(pixel.builder(), pixel.constant(Type::I32, offsetof(FragmentConstants, stipplePattern)));
  return (pattern >> bit % 16 & 1) != 0;
}

Float smoothCoverage(const Pixel& pixel) {
  const Float along = pixel.evaluate(kMeasures + offsetof(LineMeasures, along), pixel.center());
  const Float across = pixel.evaluate(kMeasures + offsetof(LineMeasures, across), pixel.center());
  const Float width = realConstant(pixel, offsetof(FragmentConstants, lineWidth));
  return overlap(along, measure(pixel, offsetof(LineMeasures, length))) * overlap(fma(width, 0.5F, across), width);
}

}  // namespace lanewise::stages
