// The front end's interface: one entry point of a SPIR-V module becomes scalar IR.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "jit/ir/shader.h"

namespace lanewise::frontend {

inline constexpr unsigned kDefaultSubgroupSize = 32;

/// The accesses that the application has asked to be well defined. Checking mode does not report them.
struct Robustness {
  bool buffers = false;
  bool images = false;
  bool nullDescriptors = false;
};

struct Source {
  std::span<const uint32_t> words;
  std::string entryPoint;                       ///< If empty, the first one of the stage.
  std::optional<ir::Stage> stage;               ///< If absent, any.
  std::map<uint32_t, uint64_t> specialization;  ///< The bits of each constant, by SpecId.
  unsigned subgroupSize = kDefaultSubgroupSize;
  bool viewIndexIsDeviceIndex = false;
  bool checks = false;  ///< The code reports its own faults, so it must run under an abi::Supervisor.
  std::string name;     ///< What the application calls the module, if anything.
  Robustness robustness;
  bool addressesArePointers = false;  ///< There is no device, so an address is a pointer of the program's own.
  bool usesHeaps = false;             ///< Its bindings are mapped as jit/abi/heaps.h says, and not to sets.
};

/// Throws an ir::InputError that names the instruction, for a module that is malformed, unsupported or too large.
ir::Shader translate(const Source& source);

/// A message that names the shader, if the validator of SPIRV-Tools finds its module invalid for Vulkan.
std::optional<std::string> findViolation(const Source& source);

}  // namespace lanewise::frontend
