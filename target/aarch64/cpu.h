// AArch64's side of target/cpu.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// Every level has vectors and FMA.
#define LANEWISE_VECTOR_FUNCTION

namespace lanewise::target {

inline constexpr const char* kLevelNames = "baseline or dotprod";
inline constexpr uint16_t kElfMachine = 183;  // EM_AARCH64

/// FPCR. The flags of the exceptions that have happened are in another register.
using FloatControl = uint64_t;
/// Rounds to nearest, keeps denormals and the payloads of NaNs, and traps nothing.
inline constexpr FloatControl kIeeeFloatControl = 0;
inline constexpr FloatControl kFlushToZero = FloatControl{1} << 24;
inline FloatControl floatControl() {
  FloatControl control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
}
/// A write drains the pipeline on many cores, and the mode is mostly right already.
inline void setFloatControl(FloatControl control) {
  if (control != floatControl()) asm volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

/// The instruction saturates, and gives 0 for NaN.
inline int32_t roundToInt(float value) {
  int32_t rounded = 0;
  asm("fcvtns %w0, %s1" : "=r"(rounded) : "w"(value));
  return value < 0x1p31F ? rounded : INT32_MIN;
}

/// `yield` takes no time on a core with one thread, and this takes some tens of cycles.
inline void spinPause() { asm volatile("isb"); }

/// The writer flushes the caches of all cores, but not what another core has already fetched from the same address.
inline void discardFetchedCode() { asm volatile("isb" : : : "memory"); }

/// Arm's cores notice by themselves that whole lines are overwritten, and then neither read nor keep them.
inline void streamFill(std::byte* to, size_t bytes, const std::byte* from) {
  __uint128_t pattern = 0;
  std::memcpy(&pattern, from, sizeof pattern);
  for (size_t i = 0; i < bytes; i += sizeof pattern) std::memcpy(to + i, &pattern, sizeof pattern);
}
inline void finishStreaming() {}

}  // namespace lanewise::target
