// From the files and folders on a command line to workloads.
#pragma once

#include "command/bare/bare.h"
#include "command/cli/command.h"

namespace lanewise::cli {

// A workload that has not been built yet. Building it may throw, and then only this one is lost.
struct PendingWorkload {
  std::string name;
  std::function<workload::Workload()> build;
};

// Whether the first word after "--" is a workload or a folder of them, and not a program.
bool namesWorkloads(const std::string& word);

class WorkloadLoader {
 public:
  Option pathsOption() {
    return {"workloads", &paths_, "AmberScript files, shaders, saved steps, or folders of them", true};
  }
  bool hasPaths() const { return !paths_.empty(); }
  std::vector<Option> shaderOptions();

  // A folder gives its scripts, or if it has none, its shaders.
  std::vector<std::string> files() const;
  // One for a script, and one for each entry point of a shader.
  std::vector<PendingWorkload> open(const std::string& path) const;

  bool lineNumbers = false;  // Whether shaders that are compiled from source keep them.
  void forgoRobustness() { bare_.robust = false; }

 private:
  shader::Source readShader(const std::string& path) const;

  std::vector<std::string> paths_;
  std::string entry_, stage_, target_;
  bare::Options bare_;
};

}  // namespace lanewise::cli
