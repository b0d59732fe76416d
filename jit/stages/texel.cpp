#include "jit/stages/texel.h"

#include <algorithm>

#include "jit/ir/error.h"
#include "jit/stages/numeric.h"

namespace lanewise::stages {

using namespace ir;
using abi::Numeric;

namespace {

uint32_t maskOf(unsigned bits) { return bits >= 32 ? ~0U : (1U << bits) - 1; }

Numeric numericOf(const abi::Format& format, unsigned channel) {
  return format.numeric == Numeric::Srgb && channel == kAlpha ? Numeric::Unorm : format.numeric;
}

/// Calls `visit(type, byte)` for the fewest parts of 4, 2 and 1 bytes that make up a texel.
template <typename Visit>
void forEachPart(const abi::Format& format, Visit&& visit) {
  for (unsigned byte = 0; byte < format.bytes;) {
    const unsigned size = std::bit_floor(std::min(format.bytes - byte, 4U));
    visit(integerType(size * 8), byte);
    byte += size;
  }
}

Value decodeChannel(UInt word, abi::Channel channel, Numeric numeric, Precision precision) {
  const unsigned bits = channel.bits;
  const unsigned shift = channel.offset % 32;
  const auto field = [&] {
    // One byte shuffle does the work of a shift and a mask.
    const bool innerByte = bits == 8 && (shift == 8 || shift == 16);
    if (!innerByte) return (word >> shift) & maskOf(bits);
    return UInt(word.builder(), word.builder().emit(Op::PickBytes, Type::I32, {word}, 0xFFF0 | shift / 8));
  };
  const auto signedField = [&] { return Int(word << (32 - shift - bits)) >> (32 - bits); };
  switch (numeric) {
    case Numeric::Unorm: return fromUnorm(field(), bits);
    case Numeric::Snorm: return fromSnorm(signedField(), bits);
    case Numeric::Uscaled: return toFloat(Int(field()));
    case Numeric::Sscaled: return toFloat(signedField());
    case Numeric::Uint: return field();
    case Numeric::Sint: return signedField();
    case Numeric::Srgb:
      return precision == Precision::Full ? srgbToLinear(fromUnorm(field(), bits)) : roughlyFromSrgb(field());
    default: return fromFloatBits(field(), bits);
  }
}

UInt encodeChannel(Builder& b, Value value, unsigned bits, Numeric numeric) {
  const Float real(b, value);
  const uint32_t mask = maskOf(bits);
  const auto highest = static_cast<int32_t>(mask >> 1);
  const auto saturate = [&](Int whole) {
    return UInt(bits == 32 ? whole : clamp(whole, -highest - 1, highest)) & mask;
  };
  const auto rounded = [&] { return roundToInt(clamp(real, -0x1p30F, 0x1p30F)); };
  switch (numeric) {
    case Numeric::Unorm: return toUnorm(real, bits);
    case Numeric::Snorm: return UInt(toSnorm(real, bits)) & mask;
    case Numeric::Uscaled: return UInt(clamp(rounded(), 0, mask));
    case Numeric::Sscaled: return saturate(rounded());
    case Numeric::Uint: return min(UInt(b, value), mask);
    case Numeric::Sint: return saturate(Int(b, value));
    case Numeric::Srgb: return toUnorm(linearToSrgb(clamp(real, 0.0F, 1.0F)), bits);
    default: return toFloatBits(real, bits);
  }
}

}  // namespace

Texel defaultTexel(Builder& b, Type type) {
  Value zero = b.constant(type, 0);
  return {zero, zero, zero, isFloat(type) ? b.real(type, 1) : b.constant(type, 1)};
}

Type valueTypeOf(const abi::Format& format) {
  return format.is64Bit() ? Type::I64 : format.isInteger() ? Type::I32 : Type::F32;
}

TexelWords loadTexel(Builder& b, const abi::Format& format, const Memory& memory, Value offset, Value predicate) {
  if (format.is64Bit()) return encodeTexel(b, format, {b.load(Type::I64, memory, offset, predicate)});
  TexelWords words{};
  forEachPart(format, [&](Type type, unsigned byte) {
    const UInt part = UInt(b, b.load(type, memory, UInt(b, offset) + byte, predicate)).resize(Type::I32);
    Value& word = words[byte / 4];
    word = word ? UInt(b, word) | part << byte % 4 * 8 : part;
  });
  return words;
}

void storeTexel(Builder& b, const abi::Format& format, const Memory& memory, Value offset, const TexelWords& words,
                Value predicate) {
  if (format.is64Bit()) return b.store(memory, offset, decodeTexel(b, format, words)[0], predicate);
  forEachPart(format, [&](Type type, unsigned byte) {
    b.store(memory, UInt(b, offset) + byte, (UInt(b, words[byte / 4]) >> byte % 4 * 8).resize(type), predicate);
  });
}

Texel decodeTexel(Builder& b, const abi::Format& format, const TexelWords& words, Precision precision) {
  const Type type = valueTypeOf(format);
  Texel texel = defaultTexel(b, type);
  if (format.is64Bit()) {
    texel[0] = UInt(b, words[0]).resize(type) | UInt(b, words[1]).resize(type) << 32;
  } else if (format.sharedExponent) {
    std::ranges::transform(fromSharedExponent(UInt(b, words[0])), texel.begin(), &Float::value);
  } else {
    for (unsigned i = 0; i < 4; ++i) {
      const abi::Channel channel = format.channels[i];
      if (channel.bits != 0)
        texel[i] = decodeChannel({b, words[channel.offset / 32]}, channel, numericOf(format, i), precision);
    }
  }
  return texel;
}

TexelWords encodeTexel(Builder& b, const abi::Format& format, const Texel& texel) {
  if (format.is64Bit()) return {b.resize(Type::I32, texel[0]), (UInt(b, texel[0]) >> 32).resize(Type::I32)};
  if (format.sharedExponent) return {toSharedExponent({Float(b, texel[0]), Float(b, texel[1]), Float(b, texel[2])})};
  TexelWords words{};
  std::fill_n(words.begin(), wordsIn(format), b.i32(0));
  for (unsigned i = 0; i < 4; ++i) {
    const abi::Channel channel = format.channels[i];
    if (channel.bits == 0) continue;
    Value& word = words[channel.offset / 32];
    word = UInt(b, word) | encodeChannel(b, texel[i], channel.bits, numericOf(format, i)) << channel.offset % 32;
  }
  return words;
}

std::array<uint32_t, 4> channelBits(const abi::Format& format, unsigned channelMask) {
  if (format.sharedExponent || format.is64Bit()) {  // These are written whole or not at all.
    const uint32_t all = (channelMask & (format.sharedExponent ? 7 : 1)) != 0 ? ~0U : 0;
    return {all, format.is64Bit() ? all : 0};
  }
  std::array<uint32_t, 4> bits{};
  for (unsigned i = 0; i < 4; ++i) {
    const abi::Channel channel = format.channels[i];
    if ((channelMask >> i & 1) != 0) bits[channel.offset / 32] |= maskOf(channel.bits) << channel.offset % 32;
  }
  return bits;
}

std::array<uint32_t, 4> packTexel(const abi::Format& format, const std::array<uint32_t, 4>& values) {
  if (format.is64Bit()) return values;
  Function function;
  Builder b(function);
  Texel texel;
  std::ranges::transform(values, texel.begin(), [&](uint32_t bits) { return b.constant(valueTypeOf(format), bits); });
  const TexelWords words = encodeTexel(b, format, texel);
  std::array<uint32_t, 4> packed{};
  for (unsigned i = 0; i < wordsIn(format); ++i) {
    ensure(words[i]->isConst(), "a constant texel did not fold");
    packed[i] = words[i]->imm;
  }
  return packed;
}

}  // namespace lanewise::stages
