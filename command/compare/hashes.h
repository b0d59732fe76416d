// Hashes of what workloads output, to show that two runs gave the same bits. docs/comparing.md describes the list.
#pragma once

#include <map>

#include "command/vk/outcome.h"
#include "command/workload/workload.h"

namespace lanewise::compare {

// Covers every output value. Padding and ignored channels are left out, and all NaNs count as one.
uint64_t hashOutputs(const workload::Workload& workload, const vk::Outcome& outcome);

using Hashes = std::map<std::string, uint64_t>;  // By the workload's name.

std::string printHashes(const Hashes& hashes);
// Throws shader::InputError, which names the line.
Hashes parseHashes(std::string_view text, const std::string& path);

}  // namespace lanewise::compare
