#include "jit/stages/graphics/blend.h"

namespace lanewise::stages {

using namespace ir;
using abi::BlendFactor;
using abi::BlendOp;

namespace {

constexpr unsigned kAlpha = 3;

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

  Float blend(const abi::BlendEquation& equation, unsigned c) const {
    if (equation.op == BlendOp::Min) return min(source_[c], destination_[c]);
    if (equation.op == BlendOp::Max) return max(source_[c], destination_[c]);
    const Float source = equation.op == BlendOp::ReverseSubtract ? -source_[c] : source_[c];
    const Float destination = equation.op == BlendOp::Subtract ? -destination_[c] : destination_[c];
    // A term that is multiplied by zero is left out, even if it is infinite.
    const Float zero(source.builder(), source.builder().real(Type::F32, 0));
    const Float first = equation.source == BlendFactor::Zero ? zero : source * factor(equation.source, c);
    if (equation.destination == BlendFactor::Zero) return first;
    return fma(destination, factor(equation.destination, c), first);
  }

 private:
  using Color = std::array<Float, 4>;

  /// For a fixed-point attachment, sources and factors are clamped to its range.
  Float inRange(Float value) const {
    if (format_.isFloat()) return value;
    return clamp(value, format_.numeric == abi::Numeric::Snorm ? -1.0F : 0.0F, 1.0F);
  }
  Float oneMinus(Float value) const {
    return format_.numeric == abi::Numeric::Snorm ? inRange(1.0F - value) : 1.0F - value;
  }

  Float factor(BlendFactor factor, unsigned c) const {
    switch (factor) {
      case BlendFactor::SrcColor: return source_[c];
      case BlendFactor::OneMinusSrcColor: return oneMinus(source_[c]);
      case BlendFactor::DstColor: return destination_[c];
      case BlendFactor::OneMinusDstColor: return oneMinus(destination_[c]);
      case BlendFactor::SrcAlpha: return source_[kAlpha];
      case BlendFactor::OneMinusSrcAlpha: return oneMinus(source_[kAlpha]);
      case BlendFactor::DstAlpha: return destination_[kAlpha];
      case BlendFactor::OneMinusDstAlpha: return oneMinus(destination_[kAlpha]);
      case BlendFactor::ConstantColor: return constant_[c];
      case BlendFactor::OneMinusConstantColor: return oneMinus(constant_[c]);
      case BlendFactor::ConstantAlpha: return constant_[kAlpha];
      case BlendFactor::OneMinusConstantAlpha: return oneMinus(constant_[kAlpha]);
      case BlendFactor::SrcAlphaSaturate:
        return c == kAlpha ? 1.0F : min(source_[kAlpha], oneMinus(destination_[kAlpha]));
      case BlendFactor::Src1Color: return second_[c];
      case BlendFactor::OneMinusSrc1Color: return oneMinus(second_[c]);
      case BlendFactor::Src1Alpha: return second_[kAlpha];
      case BlendFactor::OneMinusSrc1Alpha: return oneMinus(second_[kAlpha]);
      default: return 1.0F;
    }
  }

  const abi::Format& format_;
  Color source_;
  Color second_;
  Color constant_;
  Color destination_;
};

UInt applyLogic(abi::LogicOp op, UInt source, UInt destination) {
  if (op == abi::LogicOp::Copy) return source;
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

  Texel result = color;
  if (key.blend.enable) {
    const Blender blender(format, pixel, color, second, decodeTexel(b, format, stored));
    for (unsigned c = 0; c < 4; ++c) result[c] = blender.blend(c == kAlpha ? key.blend.alpha : key.blend.color, c);
  }

  const TexelWords encoded = encodeTexel(b, format, result);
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
