#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "command/cli/command.h"
#include "command/programs/clients.h"
#include "command/vk/drivers.h"

namespace lanewise::cli {
namespace {

std::set<std::string> variables() {
  std::set<std::string> all;
  for (char** variable = environ; *variable != nullptr; ++variable) all.emplace(*variable);
  return all;
}

class Environment : public Command {
 public:
  std::vector<Option> options() override { return {}; }

  int run() override {
    const std::set<std::string> before = variables();
    vk::selectDriver(vk::resolveDriver("lanewise"));
    std::vector<std::string> anyProgram{""};
    programs::prepareClient(anyProgram);
    for (const std::string& variable : variables()) {
      if (!before.contains(variable)) fmt::print("{}\n", variable);
    }
    return 0;
  }
};

const Registration<Environment> kEnvironment("environment", "Print the variables that exec would change, as NAME=VALUE",
                                             {{">> \"$GITHUB_ENV\"", "Select Lanewise for the later steps of a job"}});

}  // namespace
}  // namespace lanewise::cli
