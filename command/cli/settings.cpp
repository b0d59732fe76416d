#include "runtime/exec/settings.h"

#include <fmt/core.h>

#include "command/cli/command.h"

namespace lanewise::cli {
namespace {

class Settings : public Command {
 public:
  std::vector<Option> options() override { return {}; }

  int run() override {
    fmt::print("{}", exec::settingsHelp());
    std::fflush(stdout);
    return exec::readSettings().warnings.empty() ? 0 : kExitFailed;
  }
};

const Registration<Settings> kSettings("settings", "List the LANEWISE_* variables, and check those that are set",
                                       {{"", "Print what each variable takes and does"},
                                        {">/dev/null", "Only warn of mistyped ones, and fail if there are any"}});

}  // namespace
}  // namespace lanewise::cli
