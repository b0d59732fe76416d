// The front end's door: one entry point of a SPIR-V module becomes scalar IR.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "jit/ir/shader.h"

namespace lanewise::frontend {

inline constexpr unsigned kDefaultSubgroupSize = 32;

struct Source {
  std::span<const uint32_t> words;
  std::string entryPoint;                       ///< If empty, the first one of the stage.
  std::optional<ir::Stage> stage;               ///< If absent, any.
  std::map<uint32_t, uint64_t> specialization;  ///< The bits of each constant, by SpecId.
  unsigned subgroupSize = kDefaultSubgroupSize;
  bool viewIndexIsDeviceIndex = false;
};

/// Throws an ir::InputError that names the instruction, for a module that is malformed, unsupported or too large.
ir::Shader translate(const Source& source);

}  // namespace lanewise::frontend
