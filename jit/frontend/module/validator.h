// The validator of SPIRV-Tools, which is loaded when it is first asked.
#pragma once

#include <spirv-tools/libspirv.h>

#include <cstdint>
#include <span>
#include <string>

namespace lanewise::frontend {

/// The validator's first objection, or an empty string. Throws std::runtime_error if the process may not load it.
std::string askValidator(std::span<const uint32_t> words, spv_target_env rules);

}  // namespace lanewise::frontend
