#include "command/cli/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "command/bare/probes.h"

namespace lanewise::cli {

std::vector<Option> Comparison::options(std::vector<Option> own) {
  const std::string group = "Tolerances, which override those that scripts state and the wider defaults of programs";
  own.insert(own.end(),
             {{"--report", &htmlPath_, "Write a self-contained HTML page"},
              {"--json", &jsonPath_, "Write the results as JSON"},
              {"--ulps", &tolerance_.ulps, "Floats agree within this many units in the last place (16)", false, group},
              {"--absolute", &tolerance_.absolute, "Or within this much of each other (0.000001)", false, group},
              {"--steps", &tolerance_.steps, "Normalized channels agree within this many steps (2)", false, group},
              {"--edges", &tolerance_.edges, "Share of an image's pixels at which an edge may have moved (0.02)", false,
               group},
              {"--strict", &tolerance_.isStrict,
               "Give scripts no slack for imprecise functions, and programs these defaults", false, group},
              {"--outliers", &tolerance_.outliers, "Share of an output that may differ in any way (0)", false, group}});
  return own;
}

Finding Comparison::check(const Suite& suite, const workload::Workload& workload, const UsableDriver& tested,
                          const vk::Outcome& outcome, const UsableDriver& peer,
                          const compare::Reference& reference) const {
  const compare::CompareOptions options = compareOptions();
  Finding finding = compareOutcomes(workload, {tested.name, outcome}, peer.name, reference, options);
  const uint32_t size = peer.info.subgroupSize;
  if (finding.differing == 0 || !workload.followsSubgroupSize || tested.info.subgroupSize == size) return finding;
  workload::Workload resized = workload;
  resized.pipelines[0].stages[0].subgroupSize = size;
  const vk::Outcome again = suite.run(resized, tested);
  if (again.status == vk::Outcome::Status::Skipped) {
    finding.verdict = Verdict::Skipped;
    finding.summary += fmt::format("; the subgroup size may explain that, but {} lacks {}", tested.name, again.reason);
    return finding;
  }
  finding = compareOutcomes(workload, {tested.name, again}, peer.name, reference, options);
  finding.summary += fmt::format("; compared at a subgroup size of {}", size);
  return finding;
}

Finding Comparison::checkAndProbe(const Suite& suite, const workload::Workload& workload, const UsableDriver& tested,
                                  const vk::Outcome& outcome, const UsableDriver& peer,
                                  compare::Reference& reference) const {
  Finding finding = check(suite, workload, tested, outcome, peer, reference);
  if (finding.verdict != Verdict::Failed || finding.differing == 0 || !reference.slack.empty()) return finding;
  const bool script = workload.probes.empty();
  if (script && tolerance_.isStrict) return finding;
  measureSlack(reference, workload, script ? bare::makeScriptProbes(workload) : workload.probes, peer,
               suite.runOptions);
  // Where a script's tolerance is stated, it is the whole of it.
  for (size_t i = 0; script && i < reference.slack.size(); ++i) {
    if (tolerance_.limitsValues() || workload.outputs[i].tolerance.limitsValues()) reference.slack[i] = {};
  }
  return check(suite, workload, tested, outcome, peer, reference);
}

void Comparison::writeReports(const compare::Report& report) const {
  if (!htmlPath_.empty()) writeFile(htmlPath_, toHtml(report));
  if (!jsonPath_.empty()) writeFile(jsonPath_, toJson(report));
}

std::string enroll(compare::Report& report, const std::string& name, const vk::DeviceInfo& device) {
  std::string unique = capture::printable(name);
  for (int copy = 2; std::ranges::count(report.participants, unique, &compare::Participant::driver) > 0; ++copy) {
    unique = fmt::format("{}-{}", capture::printable(name), copy);
  }
  report.participants.push_back({unique, device});
  return unique;
}

void printParticipants(const compare::Report& report) {
  for (const auto& [name, device] : report.participants)
    fmt::print("{}: {}\n", name, capture::printable(device.name + ", driver " + device.driverVersion));
}

}  // namespace lanewise::cli
