#include <fmt/core.h>

#include <filesystem>

#include "command/cli/suite.h"
#include "command/compare/recording.h"
#include "command/programs/recording.h"
#include "command/programs/verdict.h"

namespace lanewise::cli {
namespace {

class Record : public Command {
 public:
  std::vector<Option> options() override {
    return suite_.optionsWithProgram(
        {{"-o,--output", &path_, "The recording to write (by default DRIVER.lwrec, or stepID.lwstep)"},
         {"--step", &step_, "Save this one pass or dispatch, as a workload that runs alone", false, kProgramGroup}});
  }

  int run() override {
    const UsableDriver driver = suite_.driver();
    if (suite_.hasProgram()) return recordProgram(driver);
    if (!step_.empty()) throw std::runtime_error("--step needs a program after --");
    compare::Recording recording(driver.name, driver.info);
    bool recorded = false;
    suite_.forEach([&](const workload::Workload& workload) {
      compare::Reference reference{suite_.run(workload, driver)};
      measureSlack(reference, workload, workload.probes, driver, suite_.runOptions);
      Finding finding = compare::judge(reference.outcome, driver.name);
      recording.add(workload, std::move(reference));
      recorded = true;
      return finding;
    });
    if (recorded) write(recording.encode(), driver);
    return suite_.finish();
  }

 private:
  int recordProgram(const UsableDriver& driver) {
    if (!step_.empty() && !path_.empty() && shader::extensionOf(path_) != "lwstep")
      throw std::runtime_error("the name of a saved step must end in .lwstep");
    const programs::LaunchOptions options = suite_.launchOptions();
    programs::Launcher launcher(options);
    programs::Recording recording{
        driver.name, driver.info, options.program,
        step_.empty() ? launcher.captureOutputs(driver) : launcher.captureStep(driver, step_)};
    const std::vector<capture::Step>& steps = recording.outputs.journal.steps;
    Finding finding = programs::judge(recording.outputs, driver.name);
    if (finding.verdict == Verdict::Passed && step_.empty()) {
      disableShaderCaches();
      recording.times = launcher.captureTimes(driver, &recording.outputs);
      finding.summary = fmt::format("{} steps in {} frames", steps.size(), steps.back().frame);
      if (!recording.times.accident.empty()) finding = programs::judge(recording.times, driver.name);
    } else if (!step_.empty() && recording.outputs.accident.empty()) {
      finding.summary =
          steps.empty() ? fmt::format("on {}, step {} was not captured", driver.name, step_) : steps[0].title();
    }
    suite_.addForProgram(finding);
    if (!steps.empty())
      write(encode(recording, launcher.workspace.mapData()), driver, !recording.outputs.accident.empty());
    return suite_.finish();
  }

  void write(const std::string& bytes, const UsableDriver& driver, bool isPartial = false) const {
    std::filesystem::path path = !path_.empty()  ? path_
                                 : step_.empty() ? driver.name + ".lwrec"
                                                 : "step" + step_ + ".lwstep";
    if (isPartial && std::filesystem::is_regular_file(path))
      path.replace_extension("partial" + path.extension().string());
    writeFile(path, bytes);
    fmt::print("wrote {} ({} bytes): {}, driver {}\n", path.string(), bytes.size(), driver.info.name,
               driver.info.driverVersion);
  }

  Suite suite_;
  std::string path_, step_;
};

const Registration<Record> kRecord("record", "Store a driver's outputs, to compare against on a machine without it",
                                   {{"tests --driver lavapipe --output reference.lwrec",
                                     "Store what a driver gives for the folder tests"},
                                    {"--driver nvidia -o game.lwrec -- ./game", "Store a program's outputs and times"},
                                    {"--step 17 -o shadows.lwstep -- ./game", "Save one pass, to run it alone"}});

}  // namespace
}  // namespace lanewise::cli
