// Compares the outputs of two runs of a program, step by step.
#pragma once

#include "command/compare/finding.h"

namespace lanewise::programs {

struct StepOptions {
  compare::CompareOptions comparison;
  std::vector<std::string> ignored;  // A step or an output is left out if its name holds one of these.
};

struct StepDifference {
  const capture::Step *step, *partner;  // Either is null if only the other run has such a step.
  compare::Finding finding;
};

struct Differences {
  std::vector<StepDifference> steps;  // In the order of the run.
  size_t agreeing = 0;
  uint64_t values = 0, excused = 0;  // The latter are pixels at edges, and outliers.
  std::vector<std::string> notes;    // On what could not be compared.
  std::vector<compare::Illustration> lastPicture;
};

// `isCut` tells that a run ended early, so that it may lack the other's last steps.
struct ComparedRun {
  const std::string& driver;
  const capture::Journal& journal;
  bool isCut;

  // A run that was ended after some frames says nothing about later ones.
  bool reaches(const capture::Step& step) const {
    return journal.ending != capture::Ending::Complete || step.frame <= journal.frameSeconds.size();
  }
};

Differences compareRuns(const ComparedRun& tested, const ComparedRun& reference, std::span<const uint8_t> data,
                        const StepOptions& options);

}  // namespace lanewise::programs
