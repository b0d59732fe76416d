// All the findings of a comparison or a benchmark, for people and for programs.
#pragma once

#include "command/compare/finding.h"
#include "command/compare/profile.h"

namespace lanewise::compare {

struct Participant {
  std::string driver;
  vk::DeviceInfo device;
};

// How many times faster the driver under test is than another, over the workloads on which both agree.
struct Speedup {
  std::string driver;
  double geometricMean;
  size_t workloads;
};

struct Report {
  std::string command;
  std::vector<Participant> participants;  // The driver under test is first.
  std::vector<Finding> findings;
  std::optional<Profile> profile;  // The times of a program.

  size_t count(Verdict verdict) const;
  std::string totals() const;  // "N passed, N failed, N skipped"
  std::vector<Speedup> speedups() const;
};

// One page that needs no other file, and runs no script.
std::string toHtml(const Report& report);
std::string toJson(const Report& report);

}  // namespace lanewise::compare
