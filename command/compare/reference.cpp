#include "command/compare/reference.h"

#include <algorithm>

namespace lanewise::compare {

void measureSlack(Reference& reference, const workload::Workload& workload, std::span<const workload::Probe> probes,
                  const vk::Driver& driver, vk::RunOptions options) {
  if (reference.outcome.status != vk::Outcome::Status::Completed || probes.empty() || workload.outputs.empty()) return;
  reference.slack.resize(workload.outputs.size());
  options.repetitions = 0;
  workload::Workload variant = workload;
  discardZeros(variant.resources);
  // The first half of the noise finds the slack, and the second also shows how often that is exceeded.
  auto uncounted = std::ranges::count(probes, workload::Probe::Kind::Noise, &workload::Probe::kind) / 2;
  for (const workload::Probe& probe : probes) {
    variant.shaders = workload.shaders;
    for (const auto& [shader, words] : probe.shaders) variant.shaders[shader].words = words;
    const vk::Outcome probed = vk::run(variant, driver, options);
    const bool counts = probe.kind == workload::Probe::Kind::Noise && uncounted-- <= 0;
    // A probe that does not complete has no outputs, and excuses nothing.
    for (size_t i = 0; i < probed.outputs.size(); ++i) {
      Slack& slack = reference.slack[i];
      const uint64_t uncovered =
          widen(slack, workload.outputs[i], reference.outcome.outputs[i], probed.outputs[i], probe.kind);
      if (counts) slack.escapes += uncovered;
    }
  }
}

}  // namespace lanewise::compare
