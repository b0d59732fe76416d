#include "command/cli/suite.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "runtime/exec/settings.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;
using workload::Workload;

void printTimings(std::span<const compare::Timing> timings) {
  size_t width = std::strlen("driver");
  for (const compare::Timing& timing : timings) width = std::max(width, timing.driver.size());
  fmt::print("        {:<{}}", "driver", width);
  for (const char* heading : {"pipelines", "first run", "upload", "download", "on device", "execution"})
    fmt::print("{:>11}", heading);
  fmt::print("{:>8}{:>8}\n", "spread", "ratio");
  for (const compare::Timing& timing : timings) {
    fmt::print("        {:<{}}", timing.driver, width);
    for (const double seconds :
         {timing.pipeline, timing.first, timing.upload, timing.download, timing.onDevice, timing.median}) {
      fmt::print("{:>11}", compare::printSeconds(seconds));
    }
    fmt::print("{:>7.0f}%{:>7.3g}x{}\n", timing.spread * 100, timing.median / timings[0].median,
               timing.outputsDiffer ? "  outputs differ" : "");
  }
}

}  // namespace

UsableDriver openDriver(const std::string& name) {
  const vk::Driver driver = vk::resolveDriver(name);
  if (isLanewise(driver)) exec::readSettings();  // For its warnings, since what the driver prints is not shown.
  const std::vector<vk::DeviceInfo> devices = vk::listDevices(driver);
  if (driver.device >= devices.size()) {
    throw std::runtime_error(
        fmt::format("{} ({}) does not load, or finds no such device; `lanewise devices` lists those that work", name,
                    driver.manifest));
  }
  return {driver, devices[driver.device]};
}

void disableShaderCaches() {
  setenv("LANEWISE_CACHE_SIZE", "0", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
}

bool isRecording(const std::string& name) {
  return name.ends_with(".lwrec") || (!name.ends_with(".json") && fs::is_regular_file(name));
}

void writeFile(const std::string& path, std::string_view content) {
  fs::create_directories(fs::absolute(path).parent_path());
  // A pipe or a device, such as /dev/stdout, must be written into and not replaced.
  const bool replace = !fs::exists(path) || fs::is_regular_file(fs::symlink_status(path));
  const std::string draft = replace ? path + ".part" : path;
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file) throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  if (replace) fs::rename(draft, path);
}

std::vector<Option> Suite::options(const std::vector<Option>& own) {
  std::vector<Option> all = {loader_.pathsOption(),
                             {"--driver", &driver_, "A name from `lanewise devices`, or a manifest's path"}};
  all.insert(all.end(), own.begin(), own.end());
  all.insert(all.end(), {{"--timeout", &timeout_, "Seconds after which a workload counts as hung (60)"},
                         {"--validate", &runOptions.validate, "Fail on any error of the Khronos validation layer"},
                         {"-v,--verbose", &verbose_, "Show all that the driver prints"}});
  for (const Option& option : loader_.shaderOptions()) all.push_back(option);
  return all;
}

std::vector<Option> Suite::optionsWithProgram(const std::vector<Option>& own) {
  std::vector<Option> all = options(own);
  all[0].required = false;
  all.insert(
      all.end(),
      {{"--", &launch_.program, "A program and its arguments, in place of workloads"},
       {"--frames", &launch_.frames, "End the program after this many frames, or never if 0", false, kProgramGroup},
       {"--limit", &launch_.limit, "MiB of outputs after which a run is ended", false, kProgramGroup}});
  return all;
}

programs::LaunchOptions Suite::launchOptions() {
  if (loader_.hasPaths()) throw std::runtime_error("give either workloads or a program after --, not both");
  launch_.timeout = timeout_.value_or(launch_.timeout);
  launch_.verbose = verbose_;
  launch_.validate = runOptions.validate;
  launch_.showProgress = [this](const std::string& activity) { progress_.show(activity); };
  return launch_;
}

void Suite::addForProgram(Finding finding) {
  finding.summary = capture::printable(finding.summary);
  for (std::string& line : finding.details) line = capture::printable(line);
  add(capture::printable(fmt::format("{}", fmt::join(launch_.program, " "))), std::move(finding));
}

vk::Outcome Suite::run(const Workload& workload, const vk::Driver& driver) const {
  vk::RunOptions options = runOptions;
  options.onWait = [&] {
    showProgress(fmt::format("{} on {}", fs::path(workload.name).filename().string(), driver.name));
  };
  options.onWait();
  vk::Outcome outcome = vk::run(workload, driver, options);
  if (verbose_) {
    progress_.clear();
    fmt::print(stderr, "{}", std::exchange(outcome.log, {}));
  }
  return outcome;
}

void Suite::superviseShaders(const vk::Driver& driver, bool check) {
  if (check) vk::requireLanewise(driver, "--check");
  if (check) loader_.forgoRobustness();
  runOptions.check = check;
  runOptions.stopsShaders = timeout_ && isLanewise(driver);
  loader_.lineNumbers = check || runOptions.stopsShaders;
}

void Suite::showProgress(std::string_view activity) const {
  constexpr size_t kBarWidth = 20;
  progress_.show(fmt::format("[{:<{}}] {}/{} {:.44}", std::string(filesDone_ * kBarWidth / fileCount_, '#'), kBarWidth,
                             filesDone_, fileCount_, activity));
}

void Suite::forEach(const std::function<Finding(const Workload&)>& visit) {
  if (!loader_.hasPaths()) throw std::runtime_error("name some workloads, or a program after --");
  const std::vector<std::string> files = loader_.files();
  fileCount_ = files.size();
  if (timeout_) runOptions.timeout = *timeout_;
  for (const std::string& path : files) {
    std::vector<PendingWorkload> workloads;
    attempt(path, [&] { workloads = loader_.open(path); });
    for (const PendingWorkload& pending : workloads) {
      attempt(pending.name, [&] {
        const Workload workload = pending.build();
        discardZeros(workload.resources);
        add(pending.name, visit(workload));
      });
    }
    ++filesDone_;
  }
}

void Suite::attempt(const std::string& name, const std::function<void()>& step) {
  try {
    step();
  } catch (const workload::Unsupported& missing) {
    add(name, {Verdict::Skipped, fmt::format("this command does not support {}", missing.what())});
  } catch (const std::exception& error) {
    add(name, {Verdict::Failed, "", {error.what()}});
  }
}

void Suite::add(const std::string& name, Finding finding) {
  constexpr std::string_view kWords[] = {"passed", "FAILED", "skipped"};
  progress_.clear();
  fmt::print("{:<8}{}{}{}\n", kWords[static_cast<size_t>(finding.verdict)], name, finding.summary.empty() ? "" : ": ",
             finding.summary);
  for (const std::string& detail : finding.details) fmt::print("        {}\n", detail);
  if (!finding.timings.empty()) printTimings(finding.timings);
  std::fflush(stdout);
  finding.workload = name;
  report.findings.push_back(std::move(finding));
}

int Suite::finish() const {
  fmt::print("{}\n", report.totals());
  return report.count(Verdict::Failed) == 0 ? 0 : kExitFailed;
}

}  // namespace lanewise::cli
