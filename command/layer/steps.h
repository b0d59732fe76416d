// Finds the passes, dispatches and traces among a batch's commands.
#pragma once

#include <memory>

#include "command/layer/accesses.h"

namespace lanewise::layer {

using Commands = std::span<const Held* const>;

struct FoundStep {
  capture::Step step;  // Without its number and its frame.
  size_t first, last;  // Its commands.
  Accesses accesses;
  std::vector<std::shared_ptr<Shader>> shaders;
  const capture::Step* partner = nullptr;  // In the reference.
};

// `labels` are the debug labels that are open, before and after. With inputs, `accesses` has all that a step reads
// through descriptors, too.
std::vector<FoundStep> findSteps(const Objects& objects, Commands commands, std::vector<std::string>& labels,
                                 bool withInputs);

}  // namespace lanewise::layer
