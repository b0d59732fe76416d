// Runs a program on a driver, under the capture layer.
#pragma once

#include <functional>

#include "command/programs/workspace.h"
#include "command/vk/drivers.h"

namespace lanewise::programs {

struct Run {
  capture::Journal journal;
  std::string accident;  // "crashed (Killed)" and the like. Empty if it ended well, or was captured in full.
  std::string log;       // The end of what it printed.
  double seconds = 0;
};

struct LaunchOptions {
  std::vector<std::string> program;
  uint32_t frames = 30;
  uint32_t limit = 1024;  // MiB that one run may add to the data.
  double timeout = 60;    // Seconds without progress.
  bool verbose = false;   // Passes on what the program prints.
  bool validate = false;
  std::function<void(const std::string&)> showProgress;
};

class Launcher {
 public:
  explicit Launcher(LaunchOptions options);

  // A run goes no further than its reference was let go. The layer replaces each output with that of the reference.
  Run captureOutputs(const vk::Driver& driver, const Run* reference = nullptr);
  Run captureTimes(const vk::Driver& driver, const Run* reference = nullptr);
  Run captureStep(const vk::Driver& driver, const std::string& id);

  Workspace workspace;

 private:
  Run launch(const vk::Driver& driver, capture::Plan plan, const Run* reference = nullptr);

  LaunchOptions options_;
};

}  // namespace lanewise::programs
