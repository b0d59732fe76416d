// Runs a workload on a driver, in a process of its own.
#pragma once

#include <functional>

#include "command/vk/drivers.h"
#include "command/vk/outcome.h"
#include "command/workload/workload.h"

namespace lanewise::vk {

struct RunOptions {
  double timeout = 60;  // Seconds.
  bool validate = false;
  // These two are for Lanewise: its checking mode, and that it stops a shader after `timeout` and names it.
  bool check = false;
  bool stopsShaders = false;
  bool keepOutputs = true;
  // For benchmarks: runs after the first, which stop early, but not before three, once they have taken `budget`
  // seconds.
  uint32_t repetitions = 0;
  double budget = 3;
  double warmUp = 0.2;           // Seconds of runs before those, which are not counted.
  std::function<void()> onWait;  // Called about once a second.
};

Outcome run(const workload::Workload& workload, const Driver& driver, const RunOptions& options = {});

// Empty for a driver that does not load, or that finds no hardware.
std::vector<DeviceInfo> listDevices(const Driver& driver);

}  // namespace lanewise::vk
