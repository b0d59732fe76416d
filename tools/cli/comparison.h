// What `compare` and `bench` share: tolerances and report files.
#pragma once

#include "tools/cli/batch.h"

namespace lanewise::cli {

class Comparison {
 public:
  // The subcommand's own options, followed by the shared ones.
  std::vector<Option> options(std::vector<Option> own);

  // Compares as compareOutcomes() does. Where the subgroup size may explain a difference, it runs the tested driver
  // again at the peer's.
  Finding check(const Batch& batch, const workload::Workload& workload, const UsableDriver& tested,
                const vk::Outcome& outcome, const UsableDriver& peer, const compare::Reference& reference) const;
  void writeReports(const compare::Report& report) const;

 private:
  workload::Tolerance tolerance_;
  std::string htmlPath_, jsonPath_;
};

// Adds a driver to the report, under a name that no other has there. Returns that name.
std::string enroll(compare::Report& report, const std::string& name, const vk::DeviceInfo& device);

}  // namespace lanewise::cli
