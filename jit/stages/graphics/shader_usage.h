// What a graphics shader does that the stages around it must know.
#pragma once

#include <bitset>
#include <map>
#include <optional>

#include "jit/ir/varyings.h"

namespace lanewise::stages {

using Varyings = std::bitset<ir::kVaryingCount>;
inline constexpr uint32_t kClipWVarying = ir::kPositionSlot + 3;

/// The varying that carries a clip or cull distance.
std::optional<uint32_t> varyingOf(ir::BuiltInSlot slot);

inline bool namesBinding(ir::Op op) {
  return op == ir::Op::BufferBase || op == ir::Op::BufferSize || op == ir::Op::Descriptor ||
         op == ir::Op::DescriptorCount;
}

struct ShaderUsage {
  ShaderUsage() = default;
  /// Throws an InputError for an interface past the limits.
  explicit ShaderUsage(const ir::Shader& shader);

  bool writes(ir::BuiltIn builtIn) const { return (builtInsWritten >> static_cast<uint32_t>(builtIn) & 1) != 0; }
  /// The varying that goes to each abi::VertexOutput that the shader writes.
  std::map<uint32_t, uint32_t> rasterOutputs() const;
  bool usesInputAt(uint32_t location) const;
  bool usesOutputAt(uint32_t location) const;
  /// Whether running an invocation that nobody asked for could be noticed.
  bool needsExactInvocations() const { return hasSideEffects || usesOtherLanes; }
  /// Whether running an invocation again could be noticed, or give something else.
  bool mustRunOnce() const { return hasSideEffects || printsOrReadsClock; }
  bool operator==(const ShaderUsage&) const = default;

  Varyings inputs;
  Varyings outputs;
  Varyings outputsRead;  ///< By a tessellation control shader or a mesh shader.
  uint64_t builtInsWritten = 0;
  uint32_t clipDistances = 0;
  uint32_t cullDistances = 0;
  bool hasSideEffects = false;
  bool printsOrReadsClock = false;
  bool usesDescriptors = false;
  bool usesImages = false;
  bool usesSubgroups = false;
  bool usesPushConstants = false;
  bool usesOtherLanes = false;
  bool readsCoverage = false;  ///< Through SampleMask or a centroid.
  bool hasLoops = false;
  bool discards = false;
  bool earlyFragmentTests = false;
  bool postDepthCoverage = false;
  bool runsPerSample = false;
  bool interlocks = false;

 private:
  void note(const ir::Function& function, const ir::Inst& inst);
  void noteMeshBuiltIns();
};

}  // namespace lanewise::stages
