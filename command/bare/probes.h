// Finds out which of a shader's results Vulkan leaves open, by making variants of it that decide otherwise.
//
// An Undefined probe puts a value of its own wherever a result is undefined: in variables that were never written,
// after a shift by 32, and so on. A Rounding probe moves each inexact result by the error that Vulkan allows, and a
// Noise probe by a random part of it. An output that differs between the shader and one of its probes depends on such a
// choice.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::bare {

// Empty if the entry point leaves the driver no choice. `shader` is the module's index in its workload.
std::vector<workload::Probe> makeProbes(const shader::Spirv& words, size_t entryPoint, size_t shader);
// The Rounding and Noise probes of a script's fragment and compute shaders. What is undefined is its author's to avoid.
std::vector<workload::Probe> makeScriptProbes(const workload::Workload& script);

}  // namespace lanewise::bare
