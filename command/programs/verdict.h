// What the runs of a program come to.
#pragma once

#include "command/programs/differences.h"
#include "command/programs/launcher.h"

namespace lanewise::programs {

// What a run says by itself: that the program crashed or hung and where, or that it did no work.
compare::Finding judge(const Run& run, const std::string& driver);

// Adds the details of `own`, and its summary if it is a failure.
void include(compare::Finding& finding, const compare::Finding& own);

struct Reference {
  std::string name;
  Run run;
  const vk::Driver* driver;  // Null for a recording.
};

// Runs the program on the driver under test. If it differs, it runs again on each side, to tell whether the program
// differs from itself.
compare::Finding compareProgram(Launcher& launcher, const vk::Driver& tested, const Reference& reference,
                                const StepOptions& options);

}  // namespace lanewise::programs
