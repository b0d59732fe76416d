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
