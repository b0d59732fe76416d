// The verdict on one workload, with what a reader needs to understand it.
#pragma once

#include <array>

#include "tools/compare/reference.h"

namespace lanewise::compare {

enum class Verdict { Passed, Failed, Skipped };
constexpr std::array<std::string_view, 3> kVerdictNames = {"passed", "failed", "skipped"};

// Two images and a map of their differences, each as a PNG file.
struct Illustration {
  std::string title, reference;
  std::array<std::string, 3> png;
};

// All in seconds.
struct Timing {
  std::string driver;
  double pipeline = 0, first = 0;
  double median = 0, fastest = 0, slowest = 0;
  double spread = 0;  // Half the interquartile range, as a share of the median.
  double onDevice = 0, upload = 0, download = 0;
  size_t repetitions = 0;
};

struct Finding {
  Verdict verdict = Verdict::Passed;
  std::string summary;               // Follows the workload's name on its line.
  std::vector<std::string> details;  // Indented under it.
  std::string workload;
  uint64_t compared = 0, excluded = 0, differing = 0;
  double largestUlps = 0;
  std::vector<Illustration> illustrations;
  std::vector<Timing> timings;  // The driver under test, then each that agrees with it.
};

// What an outcome says by itself: why it did not complete, or which expectations failed.
Finding judge(const vk::Outcome& outcome, const std::string& driver);

struct Side {
  const std::string& driver;
  const vk::Outcome& outcome;
};

struct CompareOptions {
  workload::Tolerance tolerance;
  bool illustrate = false;
};

Finding compareOutcomes(const workload::Workload& workload, Side tested, const std::string& referenceDriver,
                        const Reference& reference, const CompareOptions& options);

Timing summarizeTimes(Side side);

}  // namespace lanewise::compare
