// What a pipeline's shaders do that the stages around them must know, and where the varyings between them are.
#pragma once

#include <bitset>
#include <optional>

#include "jit/abi/graphics_state.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

/// Varyings are numbered by slot, and the built-ins that travel the same way come after the slots.
inline constexpr uint32_t kSlotCount = 128;
inline constexpr uint32_t kClipDistanceVarying = kSlotCount;
inline constexpr uint32_t kCullDistanceVarying = kClipDistanceVarying + abi::kMaxDistances;
inline constexpr uint32_t kClipWVarying = kCullDistanceVarying + abi::kMaxDistances;
using Varyings = std::bitset<kClipWVarying + 1>;

/// The varying that carries a clip or cull distance.
std::optional<uint32_t> varyingOf(ir::BuiltInSlot slot);

inline bool namesBinding(ir::Op op) {
  return op == ir::Op::BufferBase || op == ir::Op::BufferSize || op == ir::Op::Descriptor;
}

struct ShaderUsage {
  ShaderUsage() = default;
  /// Throws an InputError for an interface past the limits.
  explicit ShaderUsage(const ir::Shader& shader);

  bool writes(ir::BuiltIn builtIn) const { return (builtInsWritten >> static_cast<uint32_t>(builtIn) & 1) != 0; }
  bool usesInputAt(uint32_t location) const;
  bool usesOutputAt(uint32_t location) const;
  /// Whether running an invocation that nobody asked for could be noticed, or could fault.
  bool needsExactInvocations() const { return hasSideEffects || usesRawPointers; }

  Varyings inputs;
  Varyings outputs;
  uint64_t builtInsWritten = 0;
  uint32_t clipDistances = 0;
  uint32_t cullDistances = 0;
  bool hasSideEffects = false;
  bool usesRawPointers = false;
  bool usesDescriptors = false;
  bool usesPushConstants = false;
  bool usesOtherLanes = false;
  bool readsCoverage = false;  ///< Through SampleMask or a centroid.
  bool hasLoops = false;
  bool discards = false;
  bool earlyFragmentTests = false;
  bool runsPerSample = false;

 private:
  void note(const ir::Function& function, const ir::Inst& inst);
};

/// A vertex's record holds the varyings that the fragment shader reads, in order, and nothing else.
struct Linkage {
  ShaderUsage vertex;
  ShaderUsage fragment;

  bool carries(uint32_t varying) const { return fragment.inputs[varying]; }
  uint32_t offsetOf(uint32_t varying) const { return 4 * (fragment.inputs << (Varyings().size() - varying)).count(); }
  /// Records are moved 16 bytes at a time.
  uint32_t recordBytes() const { return (fragment.inputs.count() + 3) / 4 * 16; }
};

}  // namespace lanewise::stages
