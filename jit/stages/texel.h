// Converts between the bits of a texel or vertex attribute and the values that a shader sees, for any uncompressed
// format with one plane. On constants, all of it folds.
#pragma once

#include "jit/abi/format.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

/// Red, green, blue and alpha, of the format's `valueTypeOf`. Depth and stencil are red.
using Texel = std::array<ir::Value, 4>;
/// The stored bits as i32s, lowest address first. Only the first `wordsIn` are set; a short word is zero-extended.
using TexelWords = std::array<ir::Value, 4>;

inline constexpr unsigned kAlpha = 3;

/// (0, 0, 0, 1), which stands in for the channels that a format lacks or a shader does not write.
Texel defaultTexel(ir::Builder& b, ir::Type type);

inline unsigned wordsIn(const abi::Format& format) { return (format.bytes + 3) / 4; }
/// F32, or I32 for an integer format, or I64 for a 64-bit one.
ir::Type valueTypeOf(const abi::Format& format);

/// These touch the texel's bytes and no others. A 64-bit channel is one access, so it is never torn.
TexelWords loadTexel(ir::Builder& b, const abi::Format& format, const ir::Memory& memory, ir::Value offset,
                     ir::Value predicate = nullptr);
void storeTexel(ir::Builder& b, const abi::Format& format, const ir::Memory& memory, ir::Value offset,
                const TexelWords& words, ir::Value predicate = nullptr);

/// A filter decodes up to sixteen texels for one colour, so it takes a cheaper curve for sRGB.
enum class Precision : uint8_t { Full, ForFiltering };

/// Channels that the format lacks read as (0, 0, 0, 1). sRGB becomes linear.
Texel decodeTexel(ir::Builder& b, const abi::Format& format, const TexelWords& words,
                  Precision precision = Precision::Full);
/// Rounds to nearest and clamps to the format's range, integers too. Channels that the format lacks may be null.
TexelWords encodeTexel(ir::Builder& b, const abi::Format& format, const Texel& texel);

/// The bits of each word that hold the channels in a mask (1 is red, 8 is alpha).
std::array<uint32_t, 4> channelBits(const abi::Format& format, unsigned channelMask);

/// `encodeTexel` on the host, for clear values: from the bits of four floats or integers to the words.
std::array<uint32_t, 4> packTexel(const abi::Format& format, const std::array<uint32_t, 4>& values);

}  // namespace lanewise::stages
