#include "target/x86_64/levels.h"

#include <cpuid.h>

#include "target/target.h"

namespace lanewise::target {
namespace {

constexpr Target kLevels[] = {
    {.name = "baseline", .level = kBaseline, .lanes = 4, .registers = 16, .strips = Target::Strips::Sampling},
    // Its masked stores are several times slower than plain ones on AMD's CPUs.
    {.name = "avx2",
     .level = kAvx2,
     .lanes = 8,
     .registers = 16,
     .hasFma = true,
     .hasGather = true,
     .hasByteShuffle = true,
     .permutedRegisters = 1,
     .maskedStoreBytes = 4,
     .strips = Target::Strips::Sampling},
    {.name = "avx512",
     .level = kAvx512,
     .lanes = 16,
     .registers = 32,
     .hasMaskRegisters = true,
     .hasFma = true,
     .hasGather = true,
     .hasByteShuffle = true,
     .permutedBytes = 2,
     .permutedRegisters = 2,
     .maskedStoreBytes = 1,
     .hasFastMaskedStores = true},
};

/// AVX-VNNI, which not all compilers can ask for by name.
bool hasShortVnni() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
}

Target detect() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v3")) return kLevels[kBaseline];
  Target found = kLevels[__builtin_cpu_supports("x86-64-v4") ? kAvx512 : kAvx2];
  found.hasByteDot = found.level == kAvx512 ? __builtin_cpu_supports("avx512vnni") != 0 : hasShortVnni();
  return found;
}

}  // namespace

std::span<const Target> levels() { return kLevels; }

const Target& host() {
  static const Target kHost = detect();
  return kHost;
}

}  // namespace lanewise::target
