// What the subcommands that run workloads share: their options, and the walk over files and folders.
#pragma once

#include "tools/cli/command.h"
#include "tools/cli/tally.h"
#include "tools/vk/runner.h"

namespace lanewise::cli {

class Batch {
 public:
  // The shared options, followed by the subcommand's own.
  std::vector<Option> options(const std::vector<Option>& own);

  vk::Driver driver() const { return usableDriver(driver_); }
  // Throws if there is no such driver, or it has no such device.
  static vk::Driver usableDriver(const std::string& name);

  vk::Outcome run(const workload::Workload& workload, const vk::Driver& driver) const;

  // Visits each workload and prints what was found. A file that cannot be loaded is a finding too.
  void forEach(const std::function<Finding(const workload::Workload&)>& visit);

  vk::RunOptions runOptions;
  Tally tally;

 private:
  std::vector<std::string> files() const;
  std::vector<workload::Workload> load(const std::string& path) const;

  std::vector<std::string> paths_;
  std::string driver_ = "lanewise";
  bool verbose_ = false;
};

// Replaces the file only once all of the new content is written. Makes its folder if need be.
void writeFile(const std::string& path, std::string_view content);

}  // namespace lanewise::cli
