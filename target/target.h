// What the rest of the driver may know about a CPU: its abilities and costs, never its name or its instructions.
// docs/targets.md lists what the folder of a CPU family provides.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lanewise::target {

/// One level of a CPU family's instruction set. Every level gives the same bits.
struct Target {
  std::string_view name;
  unsigned level;      ///< Its index in `levels()`. A CPU that runs a level runs those before it.
  unsigned lanes;      ///< The 32-bit lanes of a vector register.
  unsigned registers;  ///< Vector registers.
  /// A condition is a bit for each lane, in registers of its own. Otherwise it fills its lane of a vector.
  bool hasMaskRegisters = false;
  /// A mask chooses between two vectors bit by bit, and no instruction looks at the signs of its lanes alone.
  bool selectsBits = false;
  bool hasFma = false;
  bool hasGather = false;  ///< Of 32-bit elements, under a mask.
  /// One instruction does `dotbytes`. Some CPUs of a level have it and others do not, so only `host()` says so.
  bool hasByteDot = false;
  /// One instruction picks the bytes of each 16 of a vector from those same 16.
  bool hasByteShuffle = false;
  /// One instruction loads or stores a vector of each word of records that have two to four.
  bool hasInterleavedAccesses = false;
  /// The smallest element that `permutedRegisters` holds for, in bytes.
  unsigned permutedBytes = 4;
  /// How many registers one cheap instruction picks 32-bit elements from, by indices in another.
  unsigned permutedRegisters = 0;
  /// The smallest element that can be stored under a mask, or 0 if none can.
  unsigned maskedStoreBytes = 0;
  bool hasFastMaskedStores = false;  ///< They cost no more than plain ones.
  /// Which wide kernels LLVM's code runs in strips (jit/passes/strips.h). With few registers, those that sample
  /// textures are faster that way. Strips need conditions that fill their lanes.
  enum class Strips : uint8_t { None, Sampling, All } strips = Strips::None;
  /// Whether the family's instruction patterns serve. Without them, all arithmetic takes its portable form.
  bool hasPatterns = true;
};

/// Of the family that the driver is built for, oldest first. Code can be generated for any of them, whatever the CPU.
std::span<const Target> levels();

/// The newest level that this CPU and its operating system run.
const Target& host();

/// Null if no level has that name.
inline const Target* find(std::string_view name) {
  for (const Target& level : levels()) {
    if (level.name == name) return &level;
  }
  return nullptr;
}

}  // namespace lanewise::target
