// The verdict on one workload, with what a reader needs to understand it.
#pragma once

#include <array>

#include "command/capture/journal.h"
#include "command/compare/reference.h"
#include "command/compare/timing.h"

namespace lanewise::compare {

enum class Verdict { Passed, Failed, Skipped };
constexpr Verdict kVerdicts[] = {Verdict::Passed, Verdict::Failed, Verdict::Skipped};

inline std::string_view nameOf(Verdict verdict) {
  constexpr std::string_view kNames[] = {"passed", "failed", "skipped"};
  return kNames[static_cast<size_t>(verdict)];
}

// Two images and a map of their differences, each as a PNG file.
struct Illustration {
  std::string title, reference;
  std::array<std::string, 3> png;
};

struct Finding {
  Verdict verdict = Verdict::Passed;
  std::string summary;               // Follows the workload's name on its line.
  std::vector<std::string> details;  // Indented under it.
  std::string workload;
  uint64_t compared = 0, excluded = 0, differing = 0;
  uint64_t excused = 0;  // Pixels at edges, and outliers.
  double largestUlps = 0;
  std::vector<Illustration> illustrations;
  std::vector<Timing> timings;                   // The driver under test, then each other that completed.
  std::optional<capture::Step> firstDifference;  // In a program.
};

// What an outcome says by itself: why it did not complete, or which expectations failed.
Finding judge(const vk::Outcome& outcome, const std::string& driver);

struct CompareOptions {
  workload::Tolerance tolerance;
  bool illustrate = false;
};

Finding compareOutcomes(const workload::Workload& workload, Side tested, const std::string& referenceDriver,
                        const Reference& reference, const CompareOptions& options);

}  // namespace lanewise::compare
