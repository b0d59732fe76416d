// Runs a job in a child process, so that its crash or hang is only a result.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

namespace lanewise::vk {

struct Isolated {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> answer;  // What the job wrote, to be read from its start.
  std::string accident;  // "crashed (Segmentation fault)" and the like. Empty if the job returned.
  std::string log;       // What the job wrote to its standard output and error.
};

// `onWait` is called about once a second while the job is silent. The job must write at least one byte of answer.
// The child is a fork, so the caller must have no other threads, and must not have loaded a driver.
Isolated isolate(const std::function<void(std::FILE* answer)>& job, double seconds,
                 const std::function<void()>& onWait = {});

}  // namespace lanewise::vk
