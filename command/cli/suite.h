// What the subcommands that run workloads share: their options, the walk over the workloads, and its printed account.
#pragma once

#include "command/cli/progress.h"
#include "command/cli/workloads.h"
#include "command/compare/report.h"
#include "command/programs/launcher.h"

namespace lanewise::cli {

using compare::Finding;
using compare::Verdict;

constexpr const char* kProgramGroup = "Options for programs";

struct UsableDriver : vk::Driver {
  vk::DeviceInfo info;
};

// Throws if there is no such driver, or it has no such device.
UsableDriver openDriver(const std::string& name);

// A compiled shader from an earlier run would hide the time that pipeline creation takes.
void disableShaderCaches();

// Whether --against names a recording and not a driver.
bool isRecording(const std::string& name);

// Replaces the file only once all of the new content is written. Makes its folder if need be.
void writeFile(const std::string& path, std::string_view content);

class Suite {
 public:
  // The shared options, with the subcommand's own among them.
  std::vector<Option> options(const std::vector<Option>& own);

  // For a subcommand that also takes a program.
  std::vector<Option> optionsWithProgram(const std::vector<Option>& own);
  bool hasProgram() const { return !launch_.program.empty(); }
  programs::LaunchOptions launchOptions();
  // Prints and keeps what was found.
  void addForProgram(Finding finding);

  UsableDriver driver() const { return openDriver(driver_); }
  vk::Outcome run(const workload::Workload& workload, const vk::Driver& driver) const;

  // From now on, Lanewise names a shader that outlasts a --timeout, and with `check`, reports the bugs in shaders.
  void superviseShaders(const vk::Driver& driver, bool check);

  // Visits each workload, and prints and keeps what was found. One that cannot be loaded is a finding too.
  void forEach(const std::function<Finding(const workload::Workload&)>& visit);
  // Prints "N passed, N failed, N skipped", and returns the exit status.
  int finish() const;

  vk::RunOptions runOptions;
  compare::Report report;

 private:
  void attempt(const std::string& name, const std::function<void()>& step);
  void add(const std::string& name, Finding finding);
  void showProgress(std::string_view activity) const;

  WorkloadLoader loader_;
  programs::LaunchOptions launch_;
  mutable Progress progress_;
  std::string driver_ = "lanewise";
  std::optional<double> timeout_;
  bool verbose_ = false;
  size_t filesDone_ = 0, fileCount_ = 0;
};

}  // namespace lanewise::cli
