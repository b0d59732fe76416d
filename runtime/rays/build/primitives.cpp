#include "runtime/rays/build/primitives.h"

#include <cmath>

#include "jit/abi/align.h"

namespace lanewise::rays {
namespace {

float fromHalf(uint32_t bits) {
  const uint32_t magnitude = (bits & 0x7fff) << 13;
  const bool isFinite = (bits & 0x7c00) != 0x7c00;
  // The product moves the exponent to its new bias, and makes a denormal half normal.
  const float value = std::bit_cast<float>(isFinite ? magnitude : magnitude | 0x7f80'0000) * (isFinite ? 0x1p112F : 1);
  return (bits & 0x8000) != 0 ? -value : value;
}

float decodeChannel(const std::byte* vertex, abi::Channel channel, abi::Numeric numeric) {
  if (channel.bits == 0) return 0;
  const unsigned shift = channel.offset % 8;
  uint64_t word = 0;
  std::memcpy(&word, vertex + channel.offset / 8, abi::divideUp(shift + channel.bits, 8));
  const uint32_t mask = UINT32_MAX >> (32 - channel.bits);
  const uint32_t bits = word >> shift & mask;
  if (numeric == abi::Numeric::Sfloat) return channel.bits == 16 ? fromHalf(bits) : std::bit_cast<float>(bits);
  if (numeric == abi::Numeric::Unorm) return static_cast<float>(bits) / static_cast<float>(mask);
  const int32_t value = static_cast<int32_t>(bits << (32 - channel.bits)) >> (32 - channel.bits);
  return std::max(static_cast<float>(value) / static_cast<float>(mask >> 1), -1.0F);
}

/// To the end of the last coordinate.
size_t bytesOfPosition(const abi::Format& format) {
  unsigned bits = 0;
  for (size_t axis = 0; axis < 3; ++axis)
    bits = std::max<unsigned>(bits, format.channels[axis].offset + format.channels[axis].bits);
  return abi::divideUp(bits, 8);
}

}  // namespace

bool isVertexFormat(const abi::Format& format) {
  using enum abi::Numeric;
  const bool isReal = format.numeric == Sfloat || format.numeric == Unorm || format.numeric == Snorm;
  const bool isPlain = format.isColor() && !format.isCompressed() && !format.isPlanar() && !format.is64Bit();
  return isReal && isPlain && format.channels[1].bits >= 8;
}

TriangleReader::TriangleReader(const Geometry& geometry, const Context& context)
    : context_(&context),
      format_(geometry.format),
      vertices_(geometry.data.data()),
      indices_(geometry.indices.data()),
      stride_(geometry.stride),
      indexBytes_(geometry.indexBytes),
      count_(geometry.count),
      hasTransform_(geometry.transform.has_value()) {
  if (format_ == nullptr || !isVertexFormat(*format_)) return;
  vertexCount_ = itemsIn(geometry, bytesOfPosition(*format_));
  hasThreeFloats_ = format_->channels[2].bits == 32;
  if (indexBytes_ != 0) count_ = std::min<uint64_t>(count_, geometry.indices.size() / 3 / indexBytes_);
  for (size_t i = 0; hasTransform_ && i < columns_.size(); ++i) {
    const abi::Transform& rows = *geometry.transform;
    columns_[i] = Float4{rows[i], rows[4 + i], rows[8 + i], 0};
  }
}

Float4 TriangleReader::decode(const std::byte* data) const {
  const auto along = [&](size_t axis) { return decodeChannel(data, format_->channels[axis], format_->numeric); };
  return Float4{along(0), along(1), along(2), 0};
}

Triangle TriangleReader::outside() const {
  context_->report(Fault::Primitive);
  return Triangle();
}

Triangle TriangleReader::unreachable(Float4 a, Float4 b, Float4 c) {
  if (std::isnan(a[0]) || std::isnan(b[0]) || std::isnan(c[0])) return Triangle();
  const Float4 place = withinReach(a);
  return {{{place, place}, Presence::Invisible}, {}};
}

BoxReader::BoxReader(const Geometry& geometry, const Context& context)
    : context_(&context),
      geometry_(&geometry),
      count_(std::min<uint64_t>(geometry.count, itemsIn(geometry, sizeof(abi::Bounds)))) {}

Primitive BoxReader::operator[](uint32_t index) const {
  if (index >= count_) {
    context_->report(Fault::Primitive);
    return Primitive();
  }
  const Box given = Box::of(read<abi::Bounds>(&geometry_->data[index * geometry_->stride]));
  if (std::isnan(given.lower[0])) return Primitive();
  const Float4 lower = withinReach(given.lower);
  if (!given.isProper()) return {{lower, lower}, Presence::Invisible};
  return {{lower, withinReach(given.upper)}, Presence::Visible};
}

}  // namespace lanewise::rays
