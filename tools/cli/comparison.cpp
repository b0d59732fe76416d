#include "tools/cli/comparison.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise::cli {

std::vector<Option> Comparison::options(std::vector<Option> own) {
  const std::string group = "Tolerances, which override those that scripts state";
  own.insert(own.end(),
             {{"--report", &htmlPath_, "Write a self-contained HTML page"},
              {"--json", &jsonPath_, "Write the results as JSON"},
              {"--ulps", &tolerance_.ulps, "Floats agree within this many units in the last place (16)", false, group},
              {"--absolute", &tolerance_.absolute, "Or within this much of each other (0.000001)", false, group},
              {"--steps", &tolerance_.steps, "Normalized channels agree within this many steps (2)", false, group},
              {"--edges", &tolerance_.edges, "Share of an image's pixels at which an edge may have moved (0.02)", false,
               group},
              {"--outliers", &tolerance_.outliers, "Share of an output that may differ in any way (0)", false, group}});
  return own;
}

Finding Comparison::check(const Batch& batch, const workload::Workload& workload, const UsableDriver& tested,
                          const vk::Outcome& outcome, const UsableDriver& peer,
                          const compare::Reference& reference) const {
  const compare::CompareOptions options{tolerance_, !htmlPath_.empty()};
  Finding finding = compareOutcomes(workload, {tested.name, outcome}, peer.name, reference, options);
  const uint32_t size = peer.info.subgroupSize;
  if (finding.differing == 0 || !workload.followsSubgroupSize || tested.info.subgroupSize == size) return finding;
  workload::Workload resized = workload;
  resized.pipelines[0].stages[0].subgroupSize = size;
  const vk::Outcome again = batch.run(resized, tested);
  if (again.status == vk::Outcome::Status::Skipped) {
    finding.verdict = Verdict::Skipped;
    finding.summary += fmt::format("; the subgroup size may explain that, but {} lacks {}", tested.name, again.reason);
    return finding;
  }
  finding = compareOutcomes(workload, {tested.name, again}, peer.name, reference, options);
  finding.summary += fmt::format("; compared at a subgroup size of {}", size);
  return finding;
}

void Comparison::writeReports(const compare::Report& report) const {
  if (!htmlPath_.empty()) writeFile(htmlPath_, toHtml(report));
  if (!jsonPath_.empty()) writeFile(jsonPath_, toJson(report));
}

std::string enroll(compare::Report& report, const std::string& name, const vk::DeviceInfo& device) {
  std::string unique = name;
  for (int copy = 2; std::ranges::count(report.participants, unique, &compare::Participant::driver) > 0; ++copy) {
    unique = fmt::format("{}-{}", name, copy);
  }
  report.participants.push_back({unique, device});
  return unique;
}

}  // namespace lanewise::cli
