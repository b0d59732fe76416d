#include "jit/stages/image/filter.h"

#include <algorithm>

#include "jit/stages/comparison.h"

namespace lanewise::stages {

using namespace ir;

namespace {

static_assert(abi::kSubTexelBits == 8, "a weight is one byte");

// For PickBytes, which reads these from the right.
constexpr uint64_t kEvenBytes = 0xF2F0;
constexpr uint64_t kOddBytes = 0xF3F1;
constexpr uint64_t kBytesToFixedPoint = 0x2F0F;
constexpr uint64_t kFirstByteInLowBytes = 0xF0F0;
constexpr uint64_t kFirstByteInHighBytes = 0x0F0F;

bool averagesTexels(const ImageInstruction& instruction, const abi::SamplerState& sampler) {
  return instruction.op.action == ImageAction::Sample && sampler.reduction == abi::Reduction::WeightedAverage &&
         (sampler.minFilter == abi::Filter::Linear || sampler.magFilter == abi::Filter::Linear);
}

bool canPack(const ImageInstruction& instruction, const abi::Format& format, const abi::SamplerState& sampler) {
  const auto modes = std::span(sampler.address).first(instruction.axes());
  return format.numeric == abi::Numeric::Unorm && format.channels[0].bits == 8 &&
         averagesTexels(instruction, sampler) && !instruction.has(ImageOperand::Reference) &&
         std::ranges::count(modes, abi::AddressMode::ClampToBorder) == 0;
}

/// Normalized formats cannot hold anything else, so their borders and depth references are clamped.
Float clampToFormat(Float value, const abi::Format& format) {
  if (format.isFloat()) return format.numeric == abi::Numeric::Ufloat ? max(value, 0.0F) : value;
  return clamp(value, format.numeric == abi::Numeric::Snorm ? -1.0F : 0.0F, 1.0F);
}

}  // namespace

TexelFilter::TexelFilter(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler)
    : b(instruction.b),
      instruction_(instruction),
      format_(view.format()),
      sampler_(sampler),
      packed_(canPack(instruction, format_, sampler)) {}

Value TexelFilter::pickBytes(Value word, uint64_t choice) const {
  return b.emit(Op::PickBytes, Type::I32, {word}, choice);
}

Texel TexelFilter::border() const {
  Texel texel{};
  for (unsigned i = 0; i < 4; ++i) {
    const size_t offset = offsetof(abi::SamplerDescriptor, border) + i * sizeof(uint32_t);
    const UInt bits(b, loadField(b, Type::I32, instruction_.operand(ImageOperand::Sampler), offset));
    texel[i] = format_.isInteger() ? bits.resize(valueTypeOf(format_)).value() : clampToFormat(asFloat(bits), format_);
  }
  return texel;
}

Float TexelFilter::compareWithReference(Float depth) const {
  const Float reference = clampToFormat(instruction_.real(ImageOperand::Reference), format_);
  return select(compare(sampler_.compare, reference, depth), Float(1.0F), 0.0F);
}

Blend TexelFilter::unpack(const Tap& tap) const {
  if (packed_) return {{pickBytes(tap.words[0], kEvenBytes), pickBytes(tap.words[0], kOddBytes)}};
  const bool isRough = averagesTexels(instruction_, sampler_);
  Texel texel = decodeTexel(b, format_, tap.words, isRough ? Precision::ForFiltering : Precision::Full);
  if (tap.isBorder) {
    const Texel color = border();
    for (unsigned i = 0; i < 4; ++i) {
      if (format_.channels[i].bits != 0) texel[i] = b.select(*tap.isBorder, color[i], texel[i]);
    }
  }
  if (instruction_.has(ImageOperand::Reference) && !format_.isInteger()) texel[0] = compareWithReference({b, texel[0]});
  return {{texel.begin(), texel.end()}};
}

Value TexelFilter::mixFloats(Float first, Float second, Weight weight) const {
  if (first.value() == second.value()) return first;
  weight = weight & 0xFF;
  if (sampler_.reduction != abi::Reduction::WeightedAverage) {
    const bool wantsLeast = sampler_.reduction == abi::Reduction::Min;
    return select(weight == 0, first, wantsLeast ? min(first, second) : max(first, second));
  }
  const Float share = toFloat(Int(weight)) * 0x1p-8F;
  const bool mayBeInfinite = format_.isFloat() && !instruction_.has(ImageOperand::Reference);
  if (!mayBeInfinite) return fma(second - first, share, first);
  return select(weight == 0, first, fma(second, share, first * (1.0F - share)));
}

// Bytes mix exactly into 8.8. From there on each step is off by less than 1/256 of a byte's step, and by nothing where
// the colours are equal.
Value TexelFilter::mixHalves(Value first, Value second, Weight weight, bool hasFraction) const {
  if (!hasFraction) {
    Value share = pickBytes(weight, kFirstByteInLowBytes);
    Value rest = b.emit(Op::SubHalves, {b.i32(0x01000100), share});
    return b.emit(Op::AddHalves, {b.emit(Op::MulHalves, {first, rest}), b.emit(Op::MulHalves, {second, share})});
  }
  Value share = pickBytes(weight, kFirstByteInHighBytes);
  Value rest = b.emit(Op::SubHalves, {first, b.emit(Op::MulHighHalves, {first, share})});
  return b.emit(Op::AddHalves, {rest, b.emit(Op::MulHighHalves, {second, share})});
}

Blend TexelFilter::mix(const Blend& first, const Blend& second, Weight weight) const {
  Blend mixed{first.parts, packed_};
  for (size_t i = 0; i < mixed.parts.size(); ++i) {
    mixed.parts[i] = packed_ ? mixHalves(first.parts[i], second.parts[i], weight, first.hasFraction)
                             : mixFloats({b, first.parts[i]}, {b, second.parts[i]}, weight);
  }
  return mixed;
}

Blend TexelFilter::withFraction(const Blend& blend) const {
  if (!packed_ || blend.hasFraction) return blend;
  return {{pickBytes(blend.parts[0], kBytesToFixedPoint), pickBytes(blend.parts[1], kBytesToFixedPoint)}, true};
}

Blend TexelFilter::nothing() const {
  return packed_ ? Blend{Values(2, b.i32(0)), true} : Blend{Values(4, b.real(Type::F32, 0))};
}

Texel TexelFilter::finish(const Blend& blend) const {
  if (!packed_) return {blend.parts[0], blend.parts[1], blend.parts[2], blend.parts[3]};
  const Blend fixed = withFraction(blend);
  Texel texel = decodeTexel(b, format_, {b.i32(0)});
  for (unsigned i = 0; i < 4; ++i) {
    if (format_.channels[i].bits == 0) continue;
    const unsigned byte = format_.channels[i].offset / 8;
    const UInt halves(b, fixed.parts[byte % 2]);
    texel[i] = toFloat(byte < 2 ? halves & 0xFFFF : halves >> 16) * (1.0F / 255 / 256);
  }
  return texel;
}

}  // namespace lanewise::stages
