// What came of running a workload on a driver.
#pragma once

#include "command/workload/element_type.h"

namespace lanewise::vk {

struct DeviceInfo {
  std::string name, type, driverVersion, apiVersion;
  uint32_t subgroupSize = 0;
};

// Wall-clock seconds of one run, from recording the commands to the end of the wait.
struct Repetition {
  double upload = 0, execute = 0, download = 0;
  double onDevice = 0;  // The part of `execute` between the device's own timestamps, if it has any.
};

struct Outcome {
  enum class Status { Completed, Skipped, Broken };

  Status status = Status::Completed;
  std::string reason;                 // What was missing, or what went wrong, if it did not complete.
  std::vector<std::string> failures;  // Expectations that did not hold, and validation errors.
  std::string log;                    // What the driver printed.
  DeviceInfo device;
  std::vector<workload::Bytes> outputs;  // In the order of the workload's, from the first repetition.
  double pipelineSeconds = 0;
  std::vector<Repetition> repetitions;  // The first includes whatever the driver compiles on first use.
};

}  // namespace lanewise::vk
