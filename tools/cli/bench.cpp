#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "tools/cli/comparison.h"

namespace lanewise::cli {
namespace {

using workload::Workload;

// A compiled shader from an earlier run would hide the time that pipeline creation takes.
void disableShaderCaches() {
  setenv("LANEWISE_CACHE_SIZE", "0", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
}

class Bench : public Command {
 public:
  Bench() {
    batch_.runOptions.repetitions = 20;
    batch_.runOptions.timeout = 180;
  }

  std::vector<Option> options() override {
    return batch_.options(comparison_.options(
        {{"--against", &against_, "Drivers' names or manifests (by default, every other driver found)"},
         {"--repetitions", &batch_.runOptions.repetitions, "Timed runs after the first"},
         {"--warm-up", &batch_.runOptions.warmUp, "Seconds of runs that are not counted"},
         {"--budget", &batch_.runOptions.budget, "Seconds after which to stop repeating, once there are three runs"}}));
  }

  int run() override {
    if (batch_.runOptions.repetitions == 0) throw std::runtime_error("--repetitions must be at least 1");
    batch_.report.command = "bench";
    openDrivers();
    disableShaderCaches();
    batch_.forEach([this](const Workload& workload) { return measure(workload); });
    for (const compare::Speedup& speedup : batch_.report.speedups()) {
      fmt::print("{} takes {:.3g}x the time of {} (geometric mean of {})\n", speedup.driver, speedup.geometricMean,
                 tested_.name, speedup.workloads);
    }
    comparison_.writeReports(batch_.report);
    return batch_.finish();
  }

 private:
  void openDrivers() {
    tested_ = batch_.driver();
    enroll(batch_.report, tested_.name, tested_.info);
    for (const std::string& name : against_) peers_.push_back(openDriver(name));
    for (const vk::Driver& driver : against_.empty() ? vk::findDrivers() : std::vector<vk::Driver>{}) {
      const std::vector<vk::DeviceInfo> devices = vk::listDevices(driver);
      if (driver.manifest != tested_.manifest && !devices.empty()) peers_.push_back({driver, devices[0]});
    }
    if (peers_.empty()) throw std::runtime_error("there is no other driver here; name one with --against");
    for (UsableDriver& peer : peers_) peer.name = enroll(batch_.report, peer.name, peer.info);
    for (const auto& [name, device] : batch_.report.participants)
      fmt::print("{}: {}, driver {}\n", name, device.name, device.driverVersion);
  }

  // Probes take as long as the workload, so they run only when there is a difference to explain.
  Finding check(const Workload& workload, compare::Side tested, const UsableDriver& peer,
                compare::Reference& reference) const {
    Finding finding = comparison_.check(batch_, workload, tested_, tested.outcome, peer, reference);
    if (finding.differing == 0 || workload.probes.empty()) return finding;
    measureSlack(reference, workload, peer, batch_.runOptions);
    return comparison_.check(batch_, workload, tested_, tested.outcome, peer, reference);
  }

  Finding measure(const Workload& workload) const {
    const vk::Outcome outcome = batch_.run(workload, tested_);
    const compare::Side tested{tested_.name, outcome};
    Finding result = compare::judge(outcome, tested_.name);
    if (result.verdict != Verdict::Passed) return result;
    for (const UsableDriver& peer : peers_) {
      compare::Reference reference{batch_.run(workload, peer)};
      Finding finding = check(workload, tested, peer, reference);
      if (finding.verdict == Verdict::Passed) {
        if (result.timings.empty()) result.timings.push_back(summarizeTimes(tested));
        result.timings.push_back(compare::summarizeTimes({peer.name, reference.outcome}));
      } else {
        result.summary +=
            fmt::format("{}{} is not timed: {}", result.summary.empty() ? "" : "; ", peer.name, finding.summary);
      }
      if (finding.verdict == Verdict::Failed) result.verdict = Verdict::Failed;
      result.compared += finding.compared;
      result.excluded += finding.excluded;
      result.differing += finding.differing;
      result.largestUlps = std::max(result.largestUlps, finding.largestUlps);
      std::ranges::move(finding.details, std::back_inserter(result.details));
      std::ranges::move(finding.illustrations, std::back_inserter(result.illustrations));
    }
    if (result.timings.empty() && result.verdict == Verdict::Passed) result.verdict = Verdict::Skipped;
    return result;
  }

  Batch batch_;
  Comparison comparison_;
  std::vector<std::string> against_;
  UsableDriver tested_;
  std::vector<UsableDriver> peers_;
};

const Registration<Bench> kBench(
    "bench", "Time workloads side by side with other drivers, where their outputs agree",
    {{"bench --against lavapipe", "Time the scripts in the folder bench on Lanewise and on lavapipe"},
     {"scene.amber --repetitions 50 --report times.html", "Time one script on every driver found, and write a page"}});

}  // namespace
}  // namespace lanewise::cli
