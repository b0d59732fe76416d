#include "jit/stages/graphics/blend.h"

#include "jit/stages/graphics/advanced_blend.h"

namespace lanewise::stages {

using namespace ir;
using abi::BlendFactor;
using abi::BlendOp;

namespace {

class Blender {
 public:
  Blender(const abi::Format& format, const Pixel& pixel, const Texel& source, const Texel& second, const Texel& stored)
      : format_(format) {
    Builder& b = pixel.builder();
    for (unsigned c = 0; c < 4; ++c) {
      const size_t constant = offsetof(abi::FragmentConstants, blendConstants) + c * sizeof(float);
      source_[c] = inRange({b, source[c]});
      second_[c] = inRange({b, second[c]});
      constant_[c] = inRange({b, pixel.constant(Type::F32, constant)});
      destination_[c] = {b, stored[c]};
    }
  }

  /// The result is in units of which `one` make 1, and so is `stored`, the channel's destination.
  Float blend(const abi::BlendEquation& equation, unsigned c, Float stored, float one) const {
    const auto scaled = [&](Float value) { return one == 1 ? value : value * one; };
    if (equation.op == BlendOp::Min) return min(scaled(source_[c]), stored);
    if (equation.op == BlendOp::Max) return max(scaled(source_[c]), stored);
    const Float source = equation.op == BlendOp::ReverseSubtract ? -source_[c] : source_[c];
    const Float destination = equation.op == BlendOp::Subtract ? -stored : stored;
    // A term that is multiplied by zero is left out, even if it is infinite.
    const Float zero(source.builder(), source.builder().real(Type::F32, 0));
    const Float first = equation.source == BlendFactor::Zero ? zero : source * scaled(factor(equation.source, c));
    if (equation.destination == BlendFactor::Zero) return first;
    return fma(destination, factor(equation.destination, c), first);
  }

  Texel blendAdvanced(const abi::Blend& blend) const {
    const float halfStep =
        format_.numeric == abi::Numeric::Unorm ? 0.5F / float(std::max((1 << format_.channels[0].bits) - 1, 1)) : 0;
    const Rgba result = stages::blendAdvanced(blend, source_, destination_, halfStep);
    return {result[0], result[1], result[2], result[3]};
  }

 private:
  /// For a fixed-point attachment, sources and constants are clamped to its range. One minus such a value is not, and
  /// in a signed format it can reach 2, as in the conformance suite's reference renderer.
  Float inRange(Float value) const {
    if (format_.isFloat()) return value;
    return clamp(value, format_.numeric == abi::Numeric::Snorm ? -1.0F : 0.0F, 1.0F);
  }

  /// Any but Zero, whose term `blend` leaves out.
  Float factor(BlendFactor factor, unsigned c) const {
    switch (factor) {
      case BlendFactor::SrcColor: return source_[c];
      case BlendFactor::OneMinusSrcColor: return 1.0F - source_[c];
      case BlendFactor::DstColor: return destination_[c];
      case BlendFactor::OneMinusDstColor: return 1.0F - destination_[c];
      case BlendFactor::SrcAlpha: return source_[kAlpha];
      case BlendFactor::OneMinusSrcAlpha: return 1.0F - source_[kAlpha];
      case BlendFactor::DstAlpha: return destination_[kAlpha];
      case BlendFactor::OneMinusDstAlpha: return 1.0F - destination_[kAlpha];
      case BlendFactor::ConstantColor: return constant_[c];
      case BlendFactor::OneMinusConstantColor: return 1.0F - constant_[c];
      case BlendFactor::ConstantAlpha: return constant_[kAlpha];
      case BlendFactor::OneMinusConstantAlpha: return 1.0F - constant_[kAlpha];
      case BlendFactor::SrcAlphaSaturate:
        return c == kAlpha ? this->factor(BlendFactor::One, c) : min(source_[kAlpha], 1.0F - destination_[kAlpha]);
      case BlendFactor::Src1Color: return second_[c];
      case BlendFactor::OneMinusSrc1Color: return 1.0F - second_[c];
      case BlendFactor::Src1Alpha: return second_[kAlpha];
      case BlendFactor::OneMinusSrc1Alpha: return 1.0F - second_[kAlpha];
      default: return {source_[c].builder(), source_[c].builder().real(Type::F32, 1)};
    }
  }

  const abi::Format& format_;
  Rgba source_;
  Rgba second_;
  Rgba constant_;
  Rgba destination_;
};

/// An unsigned normalized channel comes and goes as the integer that it is stored as, which saves scaling it.
Texel blendTexel(Builder& b, const Blender& blender, const abi::Blend& blend, const abi::Format& format, Texel texel) {
  for (unsigned c = 0; c < 4; ++c) {
    const abi::BlendEquation& equation = c == kAlpha ? blend.alpha : blend.color;
    if (format.numeric == abi::Numeric::Unorm) {
      const auto one = static_cast<float>((1U << format.channels[c].bits) - 1);
      const Int whole = roundToInt(blender.blend(equation, c, toFloat(Int(b, texel[c])), one));
      texel[c] = equation.op == BlendOp::Add ? whole : max(whole, 0);
    } else {
      texel[c] = blender.blend(equation, c, {b, texel[c]}, 1);
    }
  }
  return texel;
}

UInt applyLogic(abi::LogicOp op, UInt source, UInt destination) {
  if (op == abi::LogicOp::Copy) return source;
  // Each bit of a VkLogicOp is one row of its truth table.
  const std::array cases{source & destination, source & ~destination, ~source & destination, ~source & ~destination};
  UInt result = source & 0;
  for (unsigned bit = 0; bit < cases.size(); ++bit) {
    if ((static_cast<unsigned>(op) >> bit & 1) != 0) result |= cases[bit];
  }
  return result;
}

}  // namespace

void writeColor(const ColorKey& key, const Pixel& pixel, const Sample& sample, const Texel& color,
                const Texel& second) {
  Builder& b = pixel.builder();
  const abi::Format& format = abi::formatOf(key.format);
  TexelWords stored{};
  for (unsigned word = 0; word < wordsIn(format); ++word) stored[word] = pixel.load(key.firstWord + word, sample);

  const Texel destination = decodeTexel(b, format, stored);
  abi::Format units = format;
  if (key.blend.enable && !key.blend.isAdvanced() && format.numeric == abi::Numeric::Unorm)
    units.numeric = abi::Numeric::Uint;
  Texel texel = color;
  if (key.blend.enable) {
    const Blender blender(format, pixel, color, second, destination);
    texel = key.blend.isAdvanced() ? blender.blendAdvanced(key.blend)
                                   : blendTexel(b, blender, key.blend, format, decodeTexel(b, units, stored));
  }
  // Channels that share an exponent have no bits of their own to keep.
  for (unsigned c = 0; format.sharedExponent && c < kAlpha; ++c) {
    if ((key.blend.writeMask >> c & 1) == 0) texel[c] = destination[c];
  }
  const TexelWords encoded = encodeTexel(b, units, texel);
  const auto written = channelBits(format, key.blend.writeMask);
  const auto all = channelBits(format, 15);
  for (unsigned word = 0; word < wordsIn(format); ++word) {
    if (written[word] == 0) continue;
    const UInt old(b, stored[word]);
    UInt next = applyLogic(key.logicOp, {b, encoded[word]}, old);
    if (written[word] != all[word] || key.logicOp != abi::LogicOp::Copy) next = old ^ ((old ^ next) & written[word]);
    pixel.store(key.firstWord + word, sample, next);
  }
}

}  // namespace lanewise::stages
