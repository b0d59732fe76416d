#include "command/compare/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "command/compare/illustration.h"

namespace lanewise::compare {
namespace {

using Status = vk::Outcome::Status;
using workload::Output;

constexpr size_t kMostLines = 10, kMostIllustrations = 4;

void addSome(std::vector<std::string>& details, const std::vector<std::string>& lines) {
  details.insert(details.end(), lines.begin(), lines.begin() + std::min(lines.size(), kMostLines));
  if (lines.size() > kMostLines) details.push_back(fmt::format("and {} more", lines.size() - kMostLines));
}

std::vector<std::string> explain(const Output& output, const Difference& difference) {
  const bool image = output.width > 0;
  std::vector<std::string> lines = {
      fmt::format("{}: {} of {} {} differ", output.name, difference.differing,
                  image ? output.count : difference.compared, image ? "pixels" : "values"),
      "  first " + describe(output, difference.first)};
  if (difference.differing > 1 || difference.worst.field != difference.first.field)
    lines.push_back("  worst " + describe(output, difference.worst));
  return lines;
}

// The outputs of a workload that completed on both sides.
Finding compareOutputs(const workload::Workload& workload, const vk::Outcome& tested,
                       const std::string& referenceDriver, const Reference& reference, const CompareOptions& options) {
  Finding finding;
  uint64_t withinSlack = 0, atEdges = 0, chaotic = 0, outliers = 0;
  const Slack none;
  for (size_t i = 0; i < workload.outputs.size(); ++i) {
    const Output& output = workload.outputs[i];
    const workload::Bytes &got = tested.outputs[i], &expected = reference.outcome.outputs[i];
    const Difference difference =
        compareOutput(output, got, expected, reference.slack.empty() ? none : reference.slack[i], options.tolerance);
    finding.compared += difference.compared;
    finding.excluded += difference.excluded;
    finding.largestUlps = std::max(finding.largestUlps, difference.largestUlps);
    withinSlack += difference.withinSlack;
    atEdges += difference.atEdges;
    chaotic += difference.chaotic;
    (difference.acceptable ? outliers : finding.differing) += difference.differing;
    if (!difference.acceptable) std::ranges::copy(explain(output, difference), std::back_inserter(finding.details));
    const size_t room = difference.acceptable ? 1 : kMostIllustrations;
    if (options.illustrate && output.width > 0 && difference.compared > 0 && finding.illustrations.size() < room) {
      finding.illustrations.push_back({output.name, referenceDriver, illustrate(output, got, expected, difference)});
    }
  }
  finding.excused = atEdges + outliers;
  if (finding.compared == 0) {
    finding.verdict = Verdict::Skipped;
    finding.summary = "it ran on both, but has no output to compare";
  } else if (finding.differing > 0) {
    finding.verdict = Verdict::Failed;
    finding.summary = "differs from " + referenceDriver;
  } else {
    finding.summary = fmt::format("{} values agree", finding.compared);
    if (finding.largestUlps > 0) finding.summary += fmt::format(", floats within {:g} ULPs", finding.largestUlps);
  }
  for (const auto& [count, what] : {std::pair{withinSlack, "only within the precision that Vulkan allows"},
                                    {atEdges, "pixels apart at edges"},
                                    {chaotic, "scattered differences where the shader is chaotic"},
                                    {outliers, "allowed outliers"},
                                    {finding.excluded, "undefined values excluded"}}) {
    if (count > 0) finding.summary += fmt::format("; {} {}", count, what);
  }
  return finding;
}

}  // namespace

Finding judge(const vk::Outcome& outcome, const std::string& driver) {
  if (outcome.status == Status::Skipped) return {Verdict::Skipped, fmt::format("{} lacks {}", driver, outcome.reason)};
  if (outcome.status == Status::Completed && outcome.failures.empty()) return {};
  Finding finding{Verdict::Failed, "on " + driver};
  if (outcome.status == Status::Broken) finding.summary += ": " + outcome.reason;
  addSome(finding.details, outcome.failures);
  std::vector<std::string> printed;
  std::istringstream log(outcome.log);
  for (std::string line; std::getline(log, line);) printed.push_back("| " + line);
  addSome(finding.details, printed);
  return finding;
}

Finding compareOutcomes(const workload::Workload& workload, Side tested, const std::string& referenceDriver,
                        const Reference& reference, const CompareOptions& options) {
  const bool completed = tested.outcome.status == Status::Completed && reference.outcome.status == Status::Completed;
  Finding finding = completed ? compareOutputs(workload, tested.outcome, referenceDriver, reference, options)
                              : Finding{Verdict::Skipped};
  for (const Side& side : {tested, Side{referenceDriver, reference.outcome}}) {
    const Finding own = judge(side.outcome, side.driver);
    if (own.verdict == Verdict::Passed) continue;
    if (own.verdict == Verdict::Failed) finding.verdict = Verdict::Failed;
    finding.summary +=
        (finding.summary.empty() ? "" : "; ") + std::string(completed ? "fails by itself " : "") + own.summary;
    std::ranges::copy(own.details, std::back_inserter(finding.details));
  }
  if (finding.verdict != Verdict::Failed || judge(tested.outcome, tested.driver).verdict != Verdict::Passed)
    return finding;
  for (const auto& [driver, reason] : workload.peerFaults) {
    if (referenceDriver.starts_with(driver))
      return {.verdict = Verdict::Skipped,
              .summary = fmt::format("a known fault of {}: {}", driver, reason),
              .differing = finding.differing};
  }
  return finding;
}

}  // namespace lanewise::compare
