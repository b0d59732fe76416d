// x86-64's side of target/cpu.h.
#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>

#define LANEWISE_VECTOR_FUNCTION [[gnu::target("avx2,fma")]]

namespace lanewise::target {

inline constexpr const char* kLevelNames = "baseline, avx2 or avx512";
inline constexpr uint16_t kElfMachine = 62;  // EM_X86_64

/// MXCSR, which also holds the flags of the exceptions that have happened.
using FloatControl = unsigned;
/// Rounds to nearest, keeps denormals and traps nothing.
inline constexpr FloatControl kIeeeFloatControl = _MM_MASK_MASK;
inline constexpr FloatControl kFlushToZero = _MM_FLUSH_ZERO_ON;
inline FloatControl floatControl() { return _mm_getcsr(); }
inline void setFloatControl(FloatControl control) { _mm_setcsr(control); }

inline int32_t roundToInt(float value) { return _mm_cvtss_si32(_mm_set_ss(value)); }

inline void spinPause() { _mm_pause(); }

/// Fetching instructions sees every store.
inline void discardFetchedCode() {}

inline void streamFill(std::byte* to, size_t bytes, const std::byte* from) {
  const __m128i pattern = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  for (size_t i = 0; i < bytes; i += sizeof pattern) _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), pattern);
}
inline void finishStreaming() { _mm_sfence(); }

}  // namespace lanewise::target
