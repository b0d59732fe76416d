#include "command/compare/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "command/compare/device_json.h"

namespace lanewise::compare {

using nlohmann::json;

namespace {

json toJson(const capture::Step& step) {
  return {
      {"id", step.id()}, {"frame", step.frame}, {"kind", step.kind}, {"label", step.label}, {"shaders", step.shaders}};
}

json toJson(const Profile& profile, std::span<const Participant> drivers) {
  json document;
  for (const auto& [key, rows] :
       {std::pair("overall", &profile.overall), {"kinds", &profile.kinds}, {"frames", &profile.frames}}) {
    document[key] = json::array();
    for (const Profile::Row& row : *rows) {
      json& item = document[key].emplace_back(json{{"name", row.name}, {"count", row.count}});
      for (size_t i = 0; i < row.cells.size(); ++i) {
        const auto& [first, typical, total] = row.cells[i];
        item["seconds"][drivers[i].driver] = {{"first", first}, {"typical", typical}, {"total", total}};
      }
    }
  }
  document["steps"] = json::array();
  for (const auto& [step, seconds] : profile.steps) {
    json& item = document["steps"].emplace_back(toJson(step));
    for (size_t i = 0; i < seconds.size(); ++i) item["seconds"][drivers[i].driver] = seconds[i];
  }
  return document;
}

}  // namespace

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
      if (peer == finding.timings.end() || peer->outputsDiffer || finding.timings[0].outputsDiffer) continue;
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
                                        {"outputsDiffer", timing.outputsDiffer},
                                        {"ratio", timing.median / finding.timings[0].median}};
    }
    if (finding.firstDifference) item["firstDifference"] = toJson(*finding.firstDifference);
    document["workloads"].push_back(std::move(item));
  }
  if (report.profile) document["profile"] = toJson(*report.profile, report.participants);
  return document.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace lanewise::compare
