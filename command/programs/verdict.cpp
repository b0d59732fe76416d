#include "command/programs/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <sstream>

namespace lanewise::programs {
namespace {

using capture::Ending;
using capture::Step;
using compare::Finding;
using compare::Verdict;

constexpr size_t kMostLines = 8;

ComparedRun sideOf(const std::string& driver, const Run& run) {
  return {driver, run.journal, !run.accident.empty() || run.journal.ending == Ending::Limit};
}

void addSome(Finding& finding, const std::string& heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) finding.details.push_back(heading);
  for (const std::string& line : lines | std::views::take(kMostLines)) finding.details.push_back("  " + line);
  if (lines.size() > kMostLines) finding.details.push_back(fmt::format("  and {} more", lines.size() - kMostLines));
}

const Step& stepOf(const StepDifference& difference) {
  return difference.step != nullptr ? *difference.step : *difference.partner;
}

// Describes the first in full, and lists the others.
void explain(Finding& finding, const std::string& heading, std::span<const StepDifference> differences) {
  if (differences.empty()) return;
  finding.details.push_back(heading + stepOf(differences[0]).title());
  for (const std::string& line : differences[0].finding.details) finding.details.push_back("  " + line);
  std::vector<std::string> others;
  for (const StepDifference& difference : differences) {
    if (&difference != differences.data()) others.push_back(stepOf(difference).title());
    for (compare::Illustration picture : difference.finding.illustrations) {
      picture.title = stepOf(difference).title() + ": " + picture.title;
      finding.illustrations.push_back(std::move(picture));
    }
  }
  addSome(finding, "and then at:", others);
}

// Runs the program again as `first` ran, and gives the steps of `first` that come out otherwise.
std::set<const Step*> findUnsteady(Launcher& launcher, const vk::Driver& driver, const Run& first, const Run& inputs,
                                   const StepOptions& options) {
  const Run again = launcher.captureOutputs(driver, &inputs);
  const StepOptions plain{{options.comparison.tolerance}, options.ignored};
  std::set<const Step*> steps;
  for (const StepDifference& difference :
       compareRuns(sideOf(driver.name, first), sideOf(driver.name, again), launcher.workspace.mapData(), plain).steps)
    steps.insert(difference.step);
  steps.erase(nullptr);
  return steps;
}

}  // namespace

void include(Finding& finding, const Finding& own) {
  if (own.verdict == Verdict::Failed) finding.summary += (finding.summary.empty() ? "" : "; ") + own.summary;
  if (own.verdict == Verdict::Failed) finding.verdict = Verdict::Failed;
  for (const std::string& line : own.details) {
    if (line.starts_with(' ') || std::ranges::count(finding.details, line) == 0) finding.details.push_back(line);
  }
}

Finding judge(const Run& run, const std::string& driver) {
  const capture::Journal& journal = run.journal;
  Finding finding{.details = journal.notes};
  if (journal.ending == Ending::Limit)
    finding.details.emplace_back("the capture ended at its limit of disk space, which --limit raises");
  if (run.accident.empty() && !journal.steps.empty()) return finding;
  finding.verdict = Verdict::Failed;
  finding.summary = fmt::format("on {}, it {}", driver,
                                run.accident.empty() ? "ran no pass or dispatch that could be captured" : run.accident);
  if (!journal.steps.empty())
    finding.details.push_back(
        fmt::format("the last step that ended on {} was {}", driver, journal.steps.back().title()));
  addSome(finding, fmt::format("these were running on {}:", driver),
          journal.running.value_or(std::vector<std::string>()));
  std::vector<std::string> printed;
  std::istringstream log(run.log);
  for (std::string line; std::getline(log, line);) printed.push_back("| " + line);
  printed.erase(printed.begin(), printed.end() - std::min(printed.size(), kMostLines));
  addSome(finding, fmt::format("its last output on {}:", driver), printed);
  return finding;
}

Finding compareProgram(Launcher& launcher, const vk::Driver& tested, const Reference& reference,
                       const StepOptions& options) {
  if (reference.run.journal.steps.empty()) return judge(reference.run, reference.name);
  const Run run = launcher.captureOutputs(tested, &reference.run);
  Differences found = compareRuns(sideOf(tested.name, run), sideOf(reference.name, reference.run),
                                  launcher.workspace.mapData(), options);
  std::set<const Step*> unsteady;
  const auto isSteady = [&](const StepDifference& difference) {
    return !unsteady.contains(difference.step) && !unsteady.contains(difference.partner);
  };
  if (!found.steps.empty() && run.accident.empty())
    unsteady = findUnsteady(launcher, tested, run, reference.run, options);
  if (reference.driver != nullptr && reference.run.accident.empty() && std::ranges::any_of(found.steps, isSteady))
    unsteady.merge(findUnsteady(launcher, *reference.driver, reference.run, reference.run, options));
  std::vector<StepDifference> real, byChance;
  for (const StepDifference& difference : found.steps) (isSteady(difference) ? real : byChance).push_back(difference);

  const std::vector<Step>& steps = run.journal.steps;
  Finding finding{.verdict = found.steps.empty() ? Verdict::Passed : Verdict::Failed, .compared = found.values};
  if (!real.empty()) {
    finding.summary = fmt::format("differs from {} in {} of {} steps", reference.name, real.size(),
                                  found.steps.size() + found.agreeing);
    finding.firstDifference = stepOf(real[0]);
  } else if (!byChance.empty()) {
    finding.summary = fmt::format("differs from itself between two runs, in {} of {} steps", byChance.size(),
                                  found.steps.size() + found.agreeing);
  } else if (found.values > 0) {
    finding.summary =
        fmt::format("{} steps in {} frames agree ({} values)", found.agreeing, steps.back().frame, found.values);
    if (found.excused > 0) finding.summary += fmt::format("; {} pixels apart at edges or scattered", found.excused);
    finding.illustrations = std::move(found.lastPicture);
  }
  for (const StepDifference& difference : found.steps) finding.differing += difference.finding.differing;
  explain(finding, "first at ", real);
  explain(finding, "between two runs on one driver, first at ", byChance);
  include(finding, {.details = found.notes});
  include(finding, judge(run, tested.name));
  include(finding, judge(reference.run, reference.name));
  if (finding.summary.empty())
    return {Verdict::Skipped, "it ran on both, but has no output to compare", finding.details};
  return finding;
}

}  // namespace lanewise::programs
