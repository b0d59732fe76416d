// A benchmark's repetitions, reduced to the figures that a report shows.
#pragma once

#include "command/compare/reference.h"

namespace lanewise::compare {

// All in seconds.
struct Timing {
  std::string driver;
  double pipeline = 0, first = 0;
  double median = 0, fastest = 0, slowest = 0;
  double spread = 0;  // Half the interquartile range, as a share of the median.
  double onDevice = 0, upload = 0, download = 0;
  size_t repetitions = 0;
  bool outputsDiffer = false;  // From those of the driver under test, or from the script's expectations.
};

// The outcome must have repetitions after the first.
Timing summarizeTimes(Side side);

// With a unit that leaves three digits: "1.25 ms".
std::string printSeconds(double seconds);

}  // namespace lanewise::compare
