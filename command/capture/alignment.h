// Pairs the steps of one run with those of another, as they come.
//
// A program may do a little more on one driver than on another, such as one more dispatch for a sum. So a step is
// paired with the first of the next few steps of the reference, in the same frame, that has its kind, label and sizes
// of outputs:
//
//   reference   A  B  C     D
//   this run    A     C  X  D      B and X stay alone.
//
// Partners need not have the same shaders, since a program may choose them by the driver. But a step is not paired with
// one of other shaders if either of the two has an exact twin close ahead in the other run.
#pragma once

#include <map>
#include <span>

#include "command/capture/journal.h"

namespace lanewise::capture {

class Alignment {
 public:
  // Each device's steps must be together.
  explicit Alignment(std::span<const Step> reference) : reference_(reference) {}

  // Gives the partner of the first step, or null. The others are those known to follow it.
  const Step* pair(std::span<const Step> steps);
  // Whether the reference has nothing left for this step or a later one.
  bool isExhausted(const Step& step) { return candidatesFor(step).empty(); }

 private:
  std::span<const Step>& candidatesFor(const Step& step);

  std::span<const Step> reference_;
  std::map<uint32_t, std::span<const Step>> left_;  // By device.
};

}  // namespace lanewise::capture
