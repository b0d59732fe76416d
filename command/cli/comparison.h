// What `compare` and `bench` share: tolerances and report files.
#pragma once

#include "command/cli/suite.h"

namespace lanewise::cli {

class Comparison {
 public:
  // The subcommand's own options, followed by the shared ones.
  std::vector<Option> options(std::vector<Option> own);

  // Compares as compareOutcomes() does. Where the subgroup size may explain a difference, it runs the tested driver
  // again at the peer's.
  Finding check(const Suite& suite, const workload::Workload& workload, const UsableDriver& tested,
                const vk::Outcome& outcome, const UsableDriver& peer, const compare::Reference& reference) const;
  // Likewise, with a peer that is at hand. Probes take as long as the workload, so those that have not run yet do so
  // only if there is a difference to explain.
  Finding checkAndProbe(const Suite& suite, const workload::Workload& workload, const UsableDriver& tested,
                        const vk::Outcome& outcome, const UsableDriver& peer, compare::Reference& reference) const;
  compare::CompareOptions compareOptions() const { return {tolerance_, !htmlPath_.empty()}; }
  void writeReports(const compare::Report& report) const;

 private:
  workload::Tolerance tolerance_;
  std::string htmlPath_, jsonPath_;
};

// Adds a driver to the report, under a name that no other has there. Returns that name.
std::string enroll(compare::Report& report, const std::string& name, const vk::DeviceInfo& device);
void printParticipants(const compare::Report& report);

}  // namespace lanewise::cli
