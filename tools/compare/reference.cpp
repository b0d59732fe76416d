#include "tools/compare/reference.h"

namespace lanewise::compare {

void measureSlack(Reference& reference, const workload::Workload& workload, const vk::Driver& driver,
                  vk::RunOptions options) {
  if (reference.outcome.status != vk::Outcome::Status::Completed || workload.probes.empty() || workload.outputs.empty())
    return;
  reference.slack.resize(workload.outputs.size());
  options.repetitions = 0;
  workload::Workload variant = workload;
  for (const workload::Probe& probe : workload.probes) {
    variant.shaders[probe.shader].words = probe.words;
    const vk::Outcome probed = vk::run(variant, driver, options);
    // A probe that does not complete has no outputs, and excuses nothing.
    for (size_t i = 0; i < probed.outputs.size(); ++i) {
      widen(reference.slack[i], workload.outputs[i], reference.outcome.outputs[i], probed.outputs[i], probe.kind);
    }
  }
}

}  // namespace lanewise::compare
