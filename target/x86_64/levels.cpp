#include "target/x86_64/levels.h"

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
     .permutedRegisters = 2,
     .maskedStoreBytes = 1,
     .hasFastMaskedStores = true},
};

}  // namespace

std::span<const Target> levels() { return kLevels; }

const Target& host() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v3")) return kLevels[kBaseline];
  return kLevels[__builtin_cpu_supports("x86-64-v4") ? kAvx512 : kAvx2];
}

}  // namespace lanewise::target
