#include <fmt/core.h>

#include "command/cli/suite.h"
#include "command/compare/hashes.h"

namespace lanewise::cli {
namespace {

class Hash : public Command {
 public:
  std::vector<Option> options() override {
    return suite_.options({{"-o,--output", &output_, "The list of hashes to write"},
                           {"--against", &against_, "A list of hashes, which each workload must match"}});
  }

  int run() override {
    if (!against_.empty()) expected_ = compare::parseHashes(shader::readFile(against_), against_);
    const UsableDriver driver = suite_.driver();
    suite_.forEach([&](const workload::Workload& workload) {
      const vk::Outcome outcome = suite_.run(workload, driver);
      Finding finding = compare::judge(outcome, driver.name);
      if (finding.verdict != Verdict::Passed) return finding;
      return check(workload.name, found_[workload.name] = compare::hashOutputs(workload, outcome));
    });
    if (!output_.empty() && !found_.empty()) writeFile(output_, compare::printHashes(found_));
    return suite_.finish();
  }

 private:
  Finding check(const std::string& name, uint64_t hash) const {
    const std::string summary = fmt::format("{:016x}", hash);
    if (against_.empty()) return {Verdict::Passed, summary};
    const auto listed = expected_.find(name);
    if (listed == expected_.end()) return {Verdict::Failed, summary, {fmt::format("{} does not list it", against_)}};
    if (listed->second != hash)
      return {Verdict::Failed, summary, {fmt::format("{} has {:016x}", against_, listed->second)}};
    return {Verdict::Passed, summary};
  }

  Suite suite_;
  std::string output_, against_;
  compare::Hashes expected_, found_;
};

const Registration<Hash> kHash("hash", "Hash each workload's outputs, to show that two runs give the same bits",
                               {{"tests --output hashes.txt", "Store a hash of each workload in the folder tests"},
                                {"tests --against hashes.txt", "Fail if any has changed"}});

}  // namespace
}  // namespace lanewise::cli
