#include <fmt/core.h>

#include "command/cli/comparison.h"
#include "command/compare/recording.h"
#include "command/programs/recording.h"
#include "command/programs/verdict.h"

namespace lanewise::cli {
namespace {

using workload::Workload;

class Compare : public Command {
 public:
  std::vector<Option> options() override {
    return suite_.optionsWithProgram(
        comparison_.options({{"--against", &against_, "A driver's name or manifest, or a recording", true},
                             {"--ignore", &ignored_, "Leave out the steps and outputs whose names hold this text",
                              false, kProgramGroup, true}}));
  }

  int run() override {
    suite_.report.command = "compare";
    tested_ = suite_.driver();
    enroll(suite_.report, tested_.name, tested_.info);
    if (suite_.hasProgram()) return compareProgram();
    openReference();
    suite_.forEach([this](const Workload& workload) { return compare(workload); });
    comparison_.writeReports(suite_.report);
    if (missing_ == suite_.report.findings.size())
      throw std::runtime_error(fmt::format("{} holds none of these workloads", against_));
    return suite_.finish();
  }

 private:
  void openReference() {
    if (isRecording(against_)) {
      recording_ = compare::Recording::decode(shader::readFile(against_), against_);
      peer_.info = recording_->device();
      peer_.name = recording_->driver() + " (recorded)";
    } else {
      peer_ = openDriver(against_);
    }
    peer_.name = enroll(suite_.report, peer_.name, peer_.info);
    printParticipants(suite_.report);
  }

  // Its outputs go into the workspace, where the layer finds them.
  programs::Run openRecordedRun(programs::Workspace& workspace) {
    programs::Decoded recording = programs::readRecording(against_);
    if (recording.outputs.journal.excerpt)
      throw std::runtime_error(fmt::format("{} is one saved step: give it as a workload", against_));
    capture::AppendedFile(workspace.dataPath()).append(recording.data);
    peer_.info = recording.device;
    peer_.name = recording.driver + " (recorded)";
    return std::move(recording.outputs);
  }

  int compareProgram() {
    programs::Launcher launcher(suite_.launchOptions());
    programs::Reference reference{.driver = isRecording(against_) ? nullptr : &peer_};
    reference.driver != nullptr ? void(peer_ = openDriver(against_))
                                : void(reference.run = openRecordedRun(launcher.workspace));
    reference.name = peer_.name = enroll(suite_.report, peer_.name, peer_.info);
    printParticipants(suite_.report);
    if (reference.driver != nullptr) reference.run = launcher.captureOutputs(peer_);
    suite_.addForProgram(
        programs::compareProgram(launcher, tested_, reference, {comparison_.compareOptions(), ignored_}));
    comparison_.writeReports(suite_.report);
    return suite_.finish();
  }

  Finding compare(const Workload& workload) {
    if (!recording_) {
      compare::Reference reference{suite_.run(workload, peer_)};
      measureSlack(reference, workload, workload.probes, peer_, suite_.runOptions);
      return comparison_.checkAndProbe(suite_, workload, tested_, suite_.run(workload, tested_), peer_, reference);
    }
    const std::optional<compare::Reference> reference = recording_->find(workload);
    if (!reference) {
      ++missing_;
      return {Verdict::Skipped, "it is not in the recording"};
    }
    return comparison_.check(suite_, workload, tested_, suite_.run(workload, tested_), peer_, *reference);
  }

  Suite suite_;
  Comparison comparison_;
  std::string against_;
  std::vector<std::string> ignored_;
  UsableDriver tested_, peer_;
  std::optional<compare::Recording> recording_;
  size_t missing_ = 0;
};

const Registration<Compare> kCompare(
    "compare", "Compare every output with another driver's, or with a recording",
    {{"scene.amber --against lavapipe", "Show where the outputs of the two drivers differ"},
     {"tests --against gpu.lwrec --report differences.html",
      "Compare a folder with a recording, and picture the differences"},
     {"--against nvidia --report differences.html -- ./game --level 1",
      "Find the first pass or dispatch of a program whose output differs"},
     {"blur.comp --against lavapipe --ulps 4", "Compare a bare shader on seeded inputs, more strictly"}});

}  // namespace
}  // namespace lanewise::cli
