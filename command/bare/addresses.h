// Robust access does not cover buffer addresses: one that strays crashes a CPU driver, and loses a GPU's device.
#pragma once

#include "command/bare/lowering.h"

namespace lanewise::bare {

// Throws workload::Unsupported if the shader may use an address that no buffer of the workload gave it.
void refuseWildAddresses(const spirv::Reflection& shader);

// In a shader that uses addresses, makes each index 0 where it is outside its array: it may lie behind an address, or
// choose one. The lengths of runtime arrays are given by type.
void confineAddresses(Lowering& lowering, const std::map<spirv::Id, uint64_t>& runtimeLengths);

}  // namespace lanewise::bare
