// AArch64's side of target/vector.h: NEON, and the few operations that xsimd lacks.
#pragma once

#include <arm_neon.h>
#include <xsimd/xsimd.hpp>

#include <array>
#include <cstdint>

#define LANEWISE_SIMD neon64

// xsimd multiplies by an estimate of the reciprocal, as 32-bit Arm has to. Its other divisions of floats call this one.
template <>
inline xsimd::batch<float, xsimd::neon64>& xsimd::batch<float, xsimd::neon64>::operator/=(const batch& other) noexcept {
  return *this = vdivq_f32(*this, other);
}

namespace lanewise::target::LANEWISE_SIMD {

using Int = xsimd::batch<int32_t, xsimd::LANEWISE_SIMD>;
using UInt = xsimd::batch<uint32_t, xsimd::LANEWISE_SIMD>;
using Float = xsimd::batch<float, xsimd::LANEWISE_SIMD>;
inline constexpr uint32_t kLanes = Int::size;

inline Float asFloat(Int bits) { return vreinterpretq_f32_s32(bits); }
inline Int asInt(Float value) { return vreinterpretq_s32_f32(value); }
/// All ones where a comparison holds.
inline Int maskOf(Int::batch_bool_type holds) { return vreinterpretq_s32_u32(holds.data); }
inline Int maskOf(Float::batch_bool_type holds) { return vreinterpretq_s32_u32(holds.data); }

// As bytes, which may alias anything.
inline Int load(const void* words) { return vreinterpretq_s32_u8(vld1q_u8(static_cast<const uint8_t*>(words))); }
inline void store(void* words, Int value) { vst1q_u8(static_cast<uint8_t*>(words), vreinterpretq_u8_s32(value)); }

/// Four consecutive words for each lane.
using Rows = std::array<Float, 4>;

inline Float loadRowPair(const float* first, const float*) { return asFloat(load(first)); }
inline void storeRowPair(float* first, float*, Float rows) { store(first, asInt(rows)); }
inline Int bySign(Int sign, Int ifNegative, Int otherwise) {
  return vbslq_s32(vcltzq_s32(sign), ifNegative, otherwise);
}

/// For each set of lanes, the numbers of their bytes in order.
inline constexpr auto kBytesInSet = [] {
  std::array<std::array<uint8_t, 16>, 16> table{};
  for (uint32_t set = 0; set < table.size(); ++set) {
    for (uint8_t byte = 0, count = 0; byte < 16; ++byte) {
      if ((set >> byte / 4 & 1) != 0) table[set][count++] = byte;
    }
  }
  return table;
}();

/// Writes the words of a set of lanes side by side, and gives their number. A whole vector may be overwritten.
inline uint32_t storeCompressed(void* words, Int value, uint32_t lanes) {
  vst1q_u8(static_cast<uint8_t*>(words), vqtbl1q_u8(vreinterpretq_u8_s32(value), vld1q_u8(kBytesInSet[lanes].data())));
  // Only the vector unit counts bits.
  static constexpr std::array<uint8_t, 16> kSizes{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  return kSizes[lanes];
}

/// A plain store: see streamFill.
inline void stream(float* to, Float value) { store(to, asInt(value)); }

/// A bit for each lane that is negative.
inline uint32_t signsOf(Int value) { return vaddvq_u32(vandq_u32(vcltzq_s32(value), uint32x4_t{1, 2, 4, 8})); }
/// 16 bits: the signs in the first vector, then in the second, and so on.
[[gnu::always_inline]] inline uint32_t signsByQuad(const std::array<Int, 4>& values) {
  // Each lane gathers its four signs in bits 19, 23, 27 and 31.
  const int32x4_t signs = vsriq_n_s32(vsriq_n_s32(values[3], values[2], 4), vsriq_n_s32(values[1], values[0], 4), 8);
  const uint32x4_t alone = vandq_u32(vreinterpretq_u32_s32(signs), vdupq_n_u32(0x88880000));
  return vaddvq_u32(vshlq_u32(alone, int32x4_t{-19, -18, -17, -16}));
}
/// INT32_MIN for NaN and out of range.
inline Int roundToInt(Float value) {
  return vbslq_s32(vcltq_f32(value, vdupq_n_f32(0x1p31F)), vcvtnq_s32_f32(value), vdupq_n_s32(INT32_MIN));
}
/// `bound` where the value is NaN or equal to it. The instructions for extremes differ for NaN and for two zeros.
inline Float atLeast(Float value, Float bound) { return vbslq_f32(vcgtq_f32(value, bound), value, bound); }
inline Float atMost(Float value, Float bound) { return vbslq_f32(vcltq_f32(value, bound), value, bound); }

/// The first two lanes of `a` and of `b`, and their last two.
inline Float firstPairs(Float a, Float b) {
  return vreinterpretq_f32_f64(vzip1q_f64(vreinterpretq_f64_f32(a), vreinterpretq_f64_f32(b)));
}
inline Float lastPairs(Float a, Float b) {
  return vreinterpretq_f32_f64(vzip2q_f64(vreinterpretq_f64_f32(a), vreinterpretq_f64_f32(b)));
}

[[gnu::always_inline]] inline Rows transposed(const Rows& rows) {
  const Float a = vzip1q_f32(rows[0], rows[1]);
  const Float b = vzip1q_f32(rows[2], rows[3]);
  const Float c = vzip2q_f32(rows[0], rows[1]);
  const Float d = vzip2q_f32(rows[2], rows[3]);
  return {firstPairs(a, b), lastPairs(a, b), firstPairs(c, d), lastPairs(c, d)};
}

}  // namespace lanewise::target::LANEWISE_SIMD
