#include <fmt/core.h>

#include <filesystem>

#include "tools/cli/comparison.h"
#include "tools/compare/recording.h"

namespace lanewise::cli {
namespace {

using workload::Workload;

class Compare : public Command {
 public:
  std::vector<Option> options() override {
    return batch_.options(
        comparison_.options({{"--against", &against_, "A driver's name or manifest, or a recording", true}}));
  }

  int run() override {
    batch_.report.command = "compare";
    tested_ = batch_.driver();
    enroll(batch_.report, tested_.name, tested_.info);
    openReference();
    batch_.forEach([this](const Workload& workload) { return compare(workload); });
    comparison_.writeReports(batch_.report);
    if (missing_ == batch_.report.findings.size())
      throw std::runtime_error(fmt::format("{} holds none of these workloads", against_));
    return batch_.finish();
  }

 private:
  void openReference() {
    if (against_.ends_with(".lwrec") || (!against_.ends_with(".json") && std::filesystem::is_regular_file(against_))) {
      recording_ = compare::Recording::decode(shader::readFile(against_), against_);
      peer_.info = recording_->device();
      peer_.name = recording_->driver() + " (recorded)";
    } else {
      peer_ = openDriver(against_);
    }
    peer_.name = enroll(batch_.report, peer_.name, peer_.info);
    for (const auto& [name, device] : batch_.report.participants)
      fmt::print("{}: {}, driver {}\n", name, device.name, device.driverVersion);
  }

  std::optional<compare::Reference> findReference(const Workload& workload) const {
    if (recording_) return recording_->find(workload);
    compare::Reference reference{batch_.run(workload, peer_)};
    measureSlack(reference, workload, peer_, batch_.runOptions);
    return reference;
  }

  Finding compare(const Workload& workload) {
    const std::optional<compare::Reference> reference = findReference(workload);
    if (!reference) {
      ++missing_;
      return {Verdict::Skipped, "it is not in the recording"};
    }
    return comparison_.check(batch_, workload, tested_, batch_.run(workload, tested_), peer_, *reference);
  }

  Batch batch_;
  Comparison comparison_;
  std::string against_;
  UsableDriver tested_, peer_;
  std::optional<compare::Recording> recording_;
  size_t missing_ = 0;
};

const Registration<Compare> kCompare(
    "compare", "Compare every output with another driver's, or with a recording",
    {{"scene.amber --against lavapipe", "Show where the outputs of the two drivers differ"},
     {"tests --against gpu.lwrec --report differences.html",
      "Compare a folder with a recording, and picture the differences"},
     {"blur.comp --against lavapipe --ulps 4", "Compare a bare shader on seeded inputs, more strictly"}});

}  // namespace
}  // namespace lanewise::cli
