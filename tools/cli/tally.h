// Prints a line for each workload, and the totals that end a run.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/vk/outcome.h"

namespace lanewise::cli {

enum class Verdict { Passed, Failed, Skipped };

struct Finding {
  Verdict verdict = Verdict::Passed;
  std::string summary;               // Follows the workload's name on its line.
  std::vector<std::string> details;  // Indented under it.
};

// What an outcome says by itself: why it did not complete, or which expectations failed.
Finding judge(const vk::Outcome& outcome, const std::string& driver);

class Tally {
 public:
  void add(const std::string& name, const Finding& finding);
  // Prints "N passed, N failed, N skipped", and returns the exit status.
  int finish() const;

 private:
  std::array<size_t, 3> counts_{};
};

}  // namespace lanewise::cli
