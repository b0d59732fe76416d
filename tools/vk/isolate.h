// Runs a job in a child process, so that its crash or hang is only a result.
#pragma once

#include <functional>
#include <string>

#include "tools/workload/element_type.h"

namespace lanewise::vk {

struct Isolated {
  workload::Bytes answer;
  std::string accident;  // "crashed (Segmentation fault)" and the like. Empty if the job returned.
  std::string log;       // What the job wrote to its standard output and error.
};

// The child is a fork, so the caller must have no other threads, and must not have loaded a driver.
Isolated isolate(const std::function<workload::Bytes()>& job, double seconds);

}  // namespace lanewise::vk
