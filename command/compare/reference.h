// The two sides of a comparison. The reference has its outputs, and how far the workload lets each value move.
#pragma once

#include "command/compare/difference.h"
#include "command/vk/runner.h"

namespace lanewise::compare {

// What one driver made of a workload.
struct Side {
  const std::string& driver;
  const vk::Outcome& outcome;
};

struct Reference {
  vk::Outcome outcome;
  std::vector<Slack> slack;  // By output. Empty until the probes have run.
};

// Runs probes of the workload on the driver that gave the reference. The driver under test has no part in this, so no
// fault of its own can excuse it.
void measureSlack(Reference& reference, const workload::Workload& workload, std::span<const workload::Probe> probes,
                  const vk::Driver& driver, vk::RunOptions options);

}  // namespace lanewise::compare
