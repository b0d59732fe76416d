// x86-64's side of target/vector.h: SSE2 or AVX2, and the few operations that xsimd lacks.
#pragma once

#include <xsimd/xsimd.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __AVX2__
#define LANEWISE_SIMD avx2
#else
#define LANEWISE_SIMD sse2
#endif

namespace lanewise::target::LANEWISE_SIMD {

using Int = xsimd::batch<int32_t, xsimd::LANEWISE_SIMD>;
using UInt = xsimd::batch<uint32_t, xsimd::LANEWISE_SIMD>;
using Float = xsimd::batch<float, xsimd::LANEWISE_SIMD>;
inline constexpr uint32_t kLanes = Int::size;

inline Float asFloat(Int bits) { return xsimd::bitwise_cast<Float>(bits); }
inline Int asInt(Float value) { return xsimd::bitwise_cast<Int>(value); }
/// All ones where a comparison holds.
inline Int maskOf(Int::batch_bool_type holds) { return holds.data; }
inline Int maskOf(Float::batch_bool_type holds) { return asInt(holds.data); }

inline Int load(const void* words) { return Int::load_unaligned(static_cast<const int32_t*>(words)); }
inline void store(void* words, Int value) { value.store_unaligned(static_cast<int32_t*>(words)); }

/// Four consecutive words for each lane.
using Rows = std::array<Float, 4>;

#ifdef __AVX2__
#define LANEWISE_INTRINSIC(name) _mm256_##name
inline Float loadRowPair(const float* first, const float* fifth) { return _mm256_loadu2_m128(fifth, first); }
inline void storeRowPair(float* first, float* fifth, Float rows) { _mm256_storeu2_m128(fifth, first, rows); }
inline Int bySign(Int sign, Int ifNegative, Int otherwise) {
  return asInt(_mm256_blendv_ps(asFloat(otherwise), asFloat(ifNegative), asFloat(sign)));
}

/// For each set of lanes, their numbers in order, a byte each.
inline constexpr std::array<uint64_t, 256> kLanesInSet = [] {
  std::array<uint64_t, 256> table{};
  for (uint32_t set = 1; set < table.size(); ++set) table[set] = table[set & (set - 1)] << 8 | std::countr_zero(set);
  return table;
}();

/// Writes the words of a set of lanes side by side, and gives their number. A whole vector may be overwritten.
inline uint32_t storeCompressed(void* words, Int value, uint32_t lanes) {
  store(words, _mm256_permutevar8x32_epi32(value, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kLanesInSet[lanes]))));
  return __builtin_popcount(lanes);
}
#else
#define LANEWISE_INTRINSIC(name) _mm_##name
inline Float loadRowPair(const float* first, const float*) { return _mm_loadu_ps(first); }
inline void storeRowPair(float* first, float*, Float rows) { _mm_storeu_ps(first, rows); }
inline Int bySign(Int sign, Int ifNegative, Int otherwise) { return select(sign < 0, ifNegative, otherwise); }

inline uint32_t storeCompressed(void* words, Int value, uint32_t lanes) {
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const int32_t word = value.get(lane);
    std::memcpy(static_cast<int32_t*>(words) + count, &word, sizeof(word));
    count += lanes >> lane & 1;
  }
  return count;
}
#endif

/// Stores to aligned memory, past the caches.
inline void stream(float* to, Float value) { LANEWISE_INTRINSIC(stream_ps)(to, value); }

/// A bit for each lane that is negative.
inline uint32_t signsOf(Int value) { return LANEWISE_INTRINSIC(movemask_ps)(asFloat(value)); }
/// For each four lanes 16 bits: their signs in the first vector, then in the second, and so on.
[[gnu::always_inline]] inline uint32_t signsByQuad(const std::array<Int, 4>& values) {
  return LANEWISE_INTRINSIC(movemask_epi8)(LANEWISE_INTRINSIC(packs_epi16)(
      LANEWISE_INTRINSIC(packs_epi32)(values[0], values[1]), LANEWISE_INTRINSIC(packs_epi32)(values[2], values[3])));
}
inline Int roundToInt(Float value) { return LANEWISE_INTRINSIC(cvtps_epi32)(value); }
/// `bound` where the value is NaN or equal to it.
inline Float atLeast(Float value, Float bound) { return LANEWISE_INTRINSIC(max_ps)(value, bound); }
inline Float atMost(Float value, Float bound) { return LANEWISE_INTRINSIC(min_ps)(value, bound); }

/// Within each four lanes: the first two of `a` and of `b`, and their last two.
inline Float firstPairs(Float a, Float b) { return LANEWISE_INTRINSIC(shuffle_ps)(a, b, 0x44); }
inline Float lastPairs(Float a, Float b) { return LANEWISE_INTRINSIC(shuffle_ps)(a, b, 0xEE); }

[[gnu::always_inline]] inline Rows transposed(const Rows& rows) {
  const Float a = LANEWISE_INTRINSIC(unpacklo_ps)(rows[0], rows[1]);
  const Float b = LANEWISE_INTRINSIC(unpacklo_ps)(rows[2], rows[3]);
  const Float c = LANEWISE_INTRINSIC(unpackhi_ps)(rows[0], rows[1]);
  const Float d = LANEWISE_INTRINSIC(unpackhi_ps)(rows[2], rows[3]);
  return {firstPairs(a, b), lastPairs(a, b), firstPairs(c, d), lastPairs(c, d)};
}

#undef LANEWISE_INTRINSIC

}  // namespace lanewise::target::LANEWISE_SIMD
