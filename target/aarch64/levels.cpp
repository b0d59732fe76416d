#include "target/aarch64/levels.h"

#include <sys/auxv.h>

#include "target/target.h"

namespace lanewise::target {
namespace {

constexpr Target levelOf(std::string_view name, Level level) {
  return {.name = name,
          .level = level,
          .lanes = 4,
          .registers = 32,
          .selectsBits = true,
          .hasFma = true,
          .hasByteDot = level >= kDotProduct,
          .hasByteShuffle = true,
          .hasInterleavedAccesses = true,
          .permutedBytes = 1,
          .permutedRegisters = 4,
          .strips = Target::Strips::Sampling};
}

constexpr Target kLevels[] = {levelOf("baseline", kBaseline), levelOf("dotprod", kDotProduct)};

}  // namespace

std::span<const Target> levels() { return kLevels; }

const Target& host() {
  constexpr uint64_t kNeeded = HWCAP_ASIMDDP | HWCAP_ATOMICS;
  static const Target& level = kLevels[(getauxval(AT_HWCAP) & kNeeded) == kNeeded ? kDotProduct : kBaseline];
  return level;
}

}  // namespace lanewise::target
