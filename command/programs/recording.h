// A program's outputs and times on one driver, or one of its steps, as a file. docs/programs.md describes it.
#pragma once

#include "command/programs/launcher.h"
#include "command/vk/outcome.h"
#include "command/workload/workload.h"

namespace lanewise::programs {

struct Recording {
  std::string driver;
  vk::DeviceInfo device;
  std::vector<std::string> program;
  Run outputs, times;
};

std::string encode(const Recording& recording, std::span<const uint8_t> data);

struct Decoded : Recording {
  workload::Bytes bytes;
  std::span<const uint8_t> data;  // Lies in `bytes`.
};

// Both throw shader::InputError.
Decoded readRecording(const std::string& path);
workload::Workload readSavedStep(const std::string& path);

}  // namespace lanewise::programs
