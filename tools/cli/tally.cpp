#include "tools/cli/tally.h"

#include <fmt/core.h>

#include <sstream>

#include "tools/cli/command.h"

namespace lanewise::cli {
namespace {

constexpr size_t kMostLines = 10;

void addSome(std::vector<std::string>& details, const std::vector<std::string>& lines) {
  details.insert(details.end(), lines.begin(), lines.begin() + std::min(lines.size(), kMostLines));
  if (lines.size() > kMostLines) details.push_back(fmt::format("and {} more", lines.size() - kMostLines));
}

}  // namespace

Finding judge(const vk::Outcome& outcome, const std::string& driver) {
  using Status = vk::Outcome::Status;
  if (outcome.status == Status::Skipped) return {Verdict::Skipped, fmt::format("{} lacks {}", driver, outcome.reason)};
  if (outcome.status == Status::Completed && outcome.failures.empty()) return {};
  Finding finding{Verdict::Failed};
  if (outcome.status == Status::Broken) finding.summary = fmt::format("on {}: {}", driver, outcome.reason);
  addSome(finding.details, outcome.failures);
  std::vector<std::string> printed;
  std::istringstream log(outcome.log);
  for (std::string line; std::getline(log, line);) printed.push_back("| " + line);
  addSome(finding.details, printed);
  return finding;
}

void Tally::add(const std::string& name, const Finding& finding) {
  constexpr std::string_view kWords[] = {"passed", "FAILED", "skipped"};
  const auto index = static_cast<size_t>(finding.verdict);
  ++counts_[index];
  fmt::print("{:<8}{}{}{}\n", kWords[index], name, finding.summary.empty() ? "" : ": ", finding.summary);
  for (const std::string& detail : finding.details) fmt::print("        {}\n", detail);
  std::fflush(stdout);
}

int Tally::finish() const {
  const auto [passed, failed, skipped] = counts_;
  fmt::print("{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  return failed == 0 ? 0 : kExitFailed;
}

}  // namespace lanewise::cli
