#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "command/cli/comparison.h"
#include "command/programs/recording.h"
#include "command/programs/verdict.h"

namespace lanewise::cli {
namespace {

using workload::Workload;

constexpr size_t kMostRows = 20;

void printRows(std::span<const compare::Profile::Row> rows) {
  for (const auto& [name, count, cells] : rows.first(std::min(rows.size(), kMostRows))) {
    fmt::print("{:>7}", count);
    for (const compare::Profile::Cell& cell : cells) {
      fmt::print("{:>11}{:>11}", compare::printSeconds(cell.first), compare::printSeconds(cell.typical));
      if (&cell != cells.data()) fmt::print("{:>14}", compare::printRatio(cells[0].typical, cell.typical));
    }
    fmt::print("  {}\n", name);
  }
  if (rows.size() > kMostRows) fmt::print("{:>7}  and {} more, in --report and --json\n", "", rows.size() - kMostRows);
}

void printProfile(const compare::Report& report) {
  std::string drivers, columns;
  for (const compare::Participant& participant : report.participants) {
    const bool isTested = drivers.empty();
    drivers += fmt::format("{:>22.20}{:{}}", participant.driver, "", isTested ? 0 : 14);
    columns += fmt::format("{:>11}{:>11}", "first", "typical");
    if (!isTested) columns += fmt::format("{:>14}", fmt::format("{:.10} is", report.participants[0].driver));
  }
  fmt::print("{:7}{}\n{:>7}{}\n", "", drivers.erase(drivers.find_last_not_of(' ') + 1), "count", columns);
  printRows(report.profile->overall);
  printRows(report.profile->kinds);
}

class Bench : public Command {
 public:
  Bench() {
    suite_.runOptions.repetitions = 20;
    suite_.runOptions.timeout = 180;
  }

  std::vector<Option> options() override {
    return suite_.optionsWithProgram(comparison_.options(
        {{"--against", &against_,
          "Drivers' names or manifests, or for a program, recordings (by default, every other driver found)"},
         {"--repetitions", &suite_.runOptions.repetitions, "Timed runs after the first"},
         {"--warm-up", &suite_.runOptions.warmUp, "Seconds of runs that are not counted"},
         {"--budget", &suite_.runOptions.budget, "Seconds after which to stop repeating, once there are three runs"}}));
  }

  int run() override {
    if (suite_.runOptions.repetitions == 0) throw std::runtime_error("--repetitions must be at least 1");
    suite_.report.command = "bench";
    openDrivers();
    disableShaderCaches();
    if (suite_.hasProgram()) return measureProgram();
    suite_.forEach([this](const Workload& workload) { return measure(workload); });
    for (const compare::Speedup& speedup : suite_.report.speedups()) {
      fmt::print("{} takes {:.3g}x the time of {} (geometric mean of {})\n", speedup.driver, speedup.geometricMean,
                 tested_.name, speedup.workloads);
    }
    comparison_.writeReports(suite_.report);
    return suite_.finish();
  }

 private:
  void openDrivers() {
    tested_ = suite_.driver();
    enroll(suite_.report, tested_.name, tested_.info);
    for (const std::string& name : against_) {
      if (!suite_.hasProgram() || !isRecording(name)) {
        peers_.push_back(openDriver(name));
        continue;
      }
      programs::Decoded recording = programs::readRecording(name);
      recorded_[peers_.size()] = std::move(recording.times);
      peers_.push_back({{recording.driver + " (recorded)"}, recording.device});
    }
    for (const vk::Driver& driver : against_.empty() ? vk::findDrivers() : std::vector<vk::Driver>{}) {
      const std::vector<vk::DeviceInfo> devices = vk::listDevices(driver);
      if (driver.manifest != tested_.manifest && !devices.empty()) peers_.push_back({driver, devices[0]});
    }
    if (peers_.empty()) throw std::runtime_error("there is no other driver here; name one with --against");
    for (UsableDriver& peer : peers_) peer.name = enroll(suite_.report, peer.name, peer.info);
    printParticipants(suite_.report);
  }

  int measureProgram() {
    programs::Launcher launcher(suite_.launchOptions());
    std::deque<programs::Run> runs{launcher.captureTimes(tested_)};
    for (size_t i = 0; i < peers_.size(); ++i)
      runs.push_back(recorded_.contains(i) ? std::move(recorded_[i]) : launcher.captureTimes(peers_[i]));
    Finding result;
    std::vector<compare::TimedRun> timed;
    for (const programs::Run& run : runs) {
      programs::include(result, programs::judge(run, suite_.report.participants[timed.size()].driver));
      timed.push_back({run.journal, run.seconds});
    }
    suite_.addForProgram(result);
    suite_.report.profile = makeProfile(timed);
    printProfile(suite_.report);
    comparison_.writeReports(suite_.report);
    return suite_.finish();
  }

  Finding measure(const Workload& workload) const {
    const vk::Outcome outcome = suite_.run(workload, tested_);
    const compare::Side tested{tested_.name, outcome};
    Finding result = compare::judge(outcome, tested_.name);
    if (outcome.status != vk::Outcome::Status::Completed) return result;
    result = {};  // A failed expectation is part of each comparison.
    result.timings.push_back(summarizeTimes(tested));
    result.timings[0].outputsDiffer = !outcome.failures.empty();
    bool anyAgrees = false;
    for (const UsableDriver& peer : peers_) {
      compare::Reference reference{suite_.run(workload, peer)};
      Finding finding = comparison_.checkAndProbe(suite_, workload, tested_, outcome, peer, reference);
      if (reference.outcome.status == vk::Outcome::Status::Completed) {
        result.timings.push_back(compare::summarizeTimes({peer.name, reference.outcome}));
        result.timings.back().outputsDiffer = finding.differing > 0 || !reference.outcome.failures.empty();
      }
      anyAgrees |= finding.verdict == Verdict::Passed;
      if (finding.verdict != Verdict::Passed) result.summary += (result.summary.empty() ? "" : "; ") + finding.summary;
      if (finding.verdict == Verdict::Failed) result.verdict = Verdict::Failed;
      result.compared += finding.compared;
      result.excluded += finding.excluded;
      result.differing += finding.differing;
      result.largestUlps = std::max(result.largestUlps, finding.largestUlps);
      std::ranges::move(finding.details, std::back_inserter(result.details));
      std::ranges::move(finding.illustrations, std::back_inserter(result.illustrations));
    }
    if (!anyAgrees && result.verdict == Verdict::Passed) result.verdict = Verdict::Skipped;
    return result;
  }

  Suite suite_;
  Comparison comparison_;
  std::vector<std::string> against_;
  UsableDriver tested_;
  std::vector<UsableDriver> peers_;
  std::map<size_t, programs::Run> recorded_;  // By peer.
};

const Registration<Bench> kBench(
    "bench", "Time workloads side by side with other drivers, and compare their outputs",
    {{"bench --against lavapipe", "Time the scripts in the folder bench on Lanewise and on lavapipe"},
     {"--against gpu.lwrec --report times.html -- ./game", "Time each frame, pass and dispatch of a program"},
     {"scene.amber --repetitions 50 --report times.html", "Time one script on every driver found, and write a page"}});

}  // namespace
}  // namespace lanewise::cli
