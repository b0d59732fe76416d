#include "tools/compare/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/compare/device_json.h"

namespace lanewise::compare {

using nlohmann::json;

size_t Report::count(Verdict verdict) const { return std::ranges::count(findings, verdict, &Finding::verdict); }

std::string Report::totals() const {
  return fmt::format("{} passed, {} failed, {} skipped", count(Verdict::Passed), count(Verdict::Failed),
                     count(Verdict::Skipped));
}

std::vector<Speedup> Report::speedups() const {
  std::vector<Speedup> all;
  for (size_t i = 1; i < participants.size(); ++i) {
    double logarithms = 0;
    size_t workloads = 0;
    for (const Finding& finding : findings) {
      const auto peer = std::ranges::find(finding.timings, participants[i].driver, &Timing::driver);
      if (peer == finding.timings.end()) continue;
      logarithms += std::log(peer->median / finding.timings[0].median);
      ++workloads;
    }
    if (workloads > 0)
      all.push_back({participants[i].driver, std::exp(logarithms / static_cast<double>(workloads)), workloads});
  }
  return all;
}

std::string toJson(const Report& report) {
  json document = {{"command", report.command}, {"drivers", json::array()}, {"workloads", json::array()}};
  for (const Verdict verdict : kVerdicts) document[std::string(nameOf(verdict))] = report.count(verdict);
  for (const Participant& participant : report.participants) {
    document["drivers"].push_back({{"name", participant.driver}, {"device", participant.device}});
  }
  for (const Speedup& speedup : report.speedups()) {
    document["speedups"][speedup.driver] = {{"geometricMean", speedup.geometricMean}, {"workloads", speedup.workloads}};
  }
  for (const Finding& finding : report.findings) {
    json item = {{"name", finding.workload},       {"verdict", nameOf(finding.verdict)}, {"summary", finding.summary},
                 {"details", finding.details},     {"compared", finding.compared},       {"excluded", finding.excluded},
                 {"differing", finding.differing}, {"largestUlps", finding.largestUlps}};
    for (const Timing& timing : finding.timings) {
      item["seconds"][timing.driver] = {{"pipeline", timing.pipeline},
                                        {"first", timing.first},
                                        {"median", timing.median},
                                        {"fastest", timing.fastest},
                                        {"slowest", timing.slowest},
                                        {"spread", timing.spread},
                                        {"onDevice", timing.onDevice},
                                        {"upload", timing.upload},
                                        {"download", timing.download},
                                        {"repetitions", timing.repetitions},
                                        {"ratio", timing.median / finding.timings[0].median}};
    }
    document["workloads"].push_back(std::move(item));
  }
  return document.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace lanewise::compare
